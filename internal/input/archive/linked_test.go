package archive

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/symtab"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// inlinedIn returns the inlined calls in the first pages of a file.
func inlinedIn(t *testing.T, r *symtab.Loader, f *dso.File) (calls []symtab.Frame) {
	t.Helper()
	table := r.Table(f)
	for off := range dso.Offset(1 << 14) {
		frames := table.AppendFrames(nil, off, symtab.InlinedCalls)
		calls = append(calls, frames[:len(frames)-1]...)
	}
	return calls
}

func TestArchiveGivesTheSameInlinedCalls(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the compilers here do not make ELF files")
	}
	const gxx = "g++ -O2 -g -Wl,--build-id main.cc other.cc -o prog "
	const packed = " -gsplit-dwarf -gdwarf-4; dwp -e prog; rm prog-main.dwo prog-other.dwo"
	for name, commands := range map[string]string{
		"dwz":            gxx + "; cp prog twin; dwz -m common prog twin",
		"dwz sup":        gxx + "; cp prog twin; dwz --dwarf-5 -m common prog twin",
		"dwo":            gxx + "-gsplit-dwarf",
		"dwp":            gxx + packed,
		"dwp without ID": gxx + "-Wl,--build-id=none" + packed,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "symtab/testdata/inline"))); err != nil {
				t.Fatal(err)
			}
			for command := range strings.SplitSeq(commands, ";") {
				words := strings.Fields(command)
				testenv.Run(t, dir, words[0], words[1:]...)
			}
			program, header := &dso.File{Path: filepath.Join(dir, "prog")}, new(perfdata.Header)
			survey := must(NewSurvey(&profile.Profile{Header: header}, dso.Search{SymFS: "/"}))(t)
			defer survey.Close()
			want, found := inlinedIn(t, survey.Loader, program), survey.Find([]*dso.File{program})
			survey.AddDWARF(found)
			var out bytes.Buffer
			must(Write(&out, []Part{{"data", bytes.NewReader(must(os.ReadFile(testenv.Fixture("c.data")))(t))}}, header, found))(t)
			if err := os.RemoveAll(dir); err != nil {
				t.Fatal(err)
			}

			a := must(Open(bytes.NewReader(out.Bytes()), int64(out.Len())))(t)
			tree := must(a.NewTree(t.TempDir(), dso.Search{}))(t)
			tree.Unpack(program, DWARF)
			r := must(symtab.NewLoader(tree.Search))(t)
			defer r.Close()
			if got := inlinedIn(t, r, program); len(want) == 0 || len(found[0].Linked) == 0 || !slices.Equal(got, want) {
				t.Errorf("with %d linked files the archive gives\n%v\nwant\n%v", len(found[0].Linked), got, want)
			}
		})
	}
}
