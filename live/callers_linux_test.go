//go:build amd64 || arm64

package live_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/live"
	"github.com/perfrep/perfrep/unwind"
)

// TestCallersInBuiltPrograms has a program compare its stacks with
// runtime.Callers. Unlike a test binary, it is linked with .debug_frame.
func TestCallersInBuiltPrograms(t *testing.T) {
	testenv.NeedNative(t)
	for _, arch := range slices.Compact([]string{runtime.GOARCH, "arm64"}) {
		for _, ldflags := range []string{"", "-s -w"} {
			t.Run(arch+ldflags, func(t *testing.T) { // in turn, so that the second build finds the first's packages
				program := filepath.Join(t.TempDir(), "callers")
				command := []string{program}
				if arch != runtime.GOARCH {
					command = []string{testenv.Tool(t, "qemu-aarch64"), program}
				}
				testenv.Run(t, ".", "env", "CGO_ENABLED=0", "GOARCH="+arch, testenv.Tool(t, "go"), "build", "-buildvcs=false", "-ldflags="+ldflags, "-o", program, "./testdata/callers")
				file := must(elf.Open(program))
				defer file.Close()
				if hasCFI := file.Section(".debug_frame") != nil; hasCFI != (ldflags == "") {
					t.Fatalf("has .debug_frame: %v", hasCFI)
				}
				if out := testenv.Run(t, ".", command[0], command[1:]...); out != "ok\n" {
					t.Error(out)
				}
			})
		}
	}
}

func TestCallersLimit(t *testing.T) {
	p := open(t, 0, live.Options{MaxFrames: 2, Names: true})
	frames, end := p.Callers(nil)
	pc, _, _, _ := runtime.Caller(0)
	checkNames(t, frames, runtime.FuncForPC(pc).Name(), "testing.tRunner")
	if len(frames) != 2 || end != unwind.Limit || !frames[0].Plain || !strings.HasSuffix(frames[0].Path, filepath.Base(os.Args[0])) {
		t.Errorf("got %+v, ending with %v", frames, end)
	}
}

func TestCallersAllocatesNothing(t *testing.T) {
	p := open(t, 0, live.Options{})
	var frames []live.Frame
	if n := testing.AllocsPerRun(10, func() { frames, _ = p.Callers(frames[:0]) }); n != 0 || len(frames) < 4 {
		t.Errorf("a walk of %d frames allocates %v times", len(frames), n)
	}
}

func TestCallersOfAnotherProcess(t *testing.T) {
	c := start(t, compile(t, "child"), "deep", "1")
	if frames, end := c.open(t, live.Options{}).Callers(nil); len(frames) != 0 || end != unwind.Unsupported {
		t.Errorf("got %d frames, ending with %v", len(frames), end)
	}
}
