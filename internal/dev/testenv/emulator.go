package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
)

// NeedNative ensures that the kernel can start programs of the test's own
// architecture, such as the test itself. Under go test -exec qemu-aarch64 it
// can't, unless binfmt_misc has qemu registered.
func NeedNative(t testing.TB) {
	t.Helper()
	if err := startSelf(); err != nil {
		unavailable(t, fmt.Errorf("the test can't start itself, as under an emulator without binfmt_misc: %w", err))
	}
}

var startSelf = sync.OnceValue(func() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return exec.Command(self, "-test.list=^$").Run()
})
