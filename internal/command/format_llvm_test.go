package command

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestLLVMProfileOfAnArchiveIsThatOfItsRecording(t *testing.T) {
	run := func(args ...string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		if status := Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, args); status != console.Done {
			t.Fatalf("%q ended with status %d: %s", args, status, &stderr)
		}
		return stdout.String()
	}
	recording, symfs := "--input="+testenv.Fixture("c.data"), "--symfs="+testenv.Fixture("bin")+",flat"
	archive := filepath.Join(t.TempDir(), "c.zip")
	run("archive", recording, symfs, "-o", archive)
	want := run(recording, symfs, "--format", "llvm")
	if got := run("-i", archive, "--format", "llvm"); got != want || !strings.HasPrefix(got, "step:") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
