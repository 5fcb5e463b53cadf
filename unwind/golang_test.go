package unwind

import (
	"path/filepath"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// The rules from Go's own tables must be those of the .debug_frame that its linker writes.
func TestGoWithoutCFIHasTheSameRules(t *testing.T) {
	for _, arch := range []string{"amd64", "arm64"} {
		dir := t.TempDir()
		testenv.WriteFile(t, dir, "main.go", []byte("package main\nfunc main() {}\n"))
		testenv.Run(t, dir, "env", "GOOS=linux", "GOARCH="+arch, "CGO_ENABLED=0", "go", "build", "-o", "prog", "main.go")
		full, bare := openTable(t, filepath.Join(dir, "prog")), openTable(t, filepath.Join(dir, "prog"))
		bare.frames = cfi.New(new(elffile.File), nil)
		var m cfi.Machine
		var compared int
		for pc := full.golang().Entry(0); full.isGoCode(pc); pc += 52 {
			off, _ := full.file.Loads.Offset(pc)
			want, got := full.rule(&m, off, false), bare.rule(&m, off, false)
			if _, described := full.frames.Find(pc); !described || want.method != byOffsets || want.offset < 0 {
				continue
			}
			if compared++; got != want {
				t.Fatalf("%s: in %s at %#x the rule is %+v, want %+v", arch, full.goFunction(pc), pc, got, want)
			}
		}
		if compared < 5000 {
			t.Errorf("%s: only %d rules were compared", arch, compared)
		}
	}
}
