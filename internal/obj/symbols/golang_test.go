package symbols

import (
	"debug/elf"
	"debug/gosym"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A goBuild is one way to build testdata/go.
type goBuild struct{ env, flags, linkFlags string }

var goBuilds = map[string]goBuild{
	"plain":      {env: "CGO_ENABLED=0"},
	"PIE":        {env: "CGO_ENABLED=0", flags: "-buildmode=pie"},
	"cgo":        {env: "CGO_ENABLED=1"},
	"cgo PIE":    {env: "CGO_ENABLED=1", flags: "-buildmode=pie"},
	"lld":        {env: "CGO_ENABLED=1", flags: "-buildmode=pie", linkFlags: "-extldflags=-fuse-ld=lld"},
	"c-shared":   {env: "CGO_ENABLED=1", flags: "-buildmode=c-shared"},
	"big 32-bit": {env: "CGO_ENABLED=0 GOARCH=mips"},
}

func newGoWorkshop(t testing.TB) workshop {
	t.Helper()
	w := workshop{t, t.TempDir()}
	if err := os.CopyFS(w.dir, os.DirFS("testdata/go")); err != nil {
		t.Fatal(err)
	}
	return w
}

func (b goBuild) run(w workshop, tool, linkFlag string) []byte {
	w.t.Helper()
	args := "GO111MODULE=off GOOS=linux GOROOT= GOFLAGS=-tags= CC=gcc " + b.env + " " + tool + " build " + b.flags
	words := append(strings.Fields(args), "-ldflags="+b.linkFlags+" -w "+linkFlag, "-o", "out", ".")
	testenv.Run(w.t, w.dir, "env", words...)
	return w.read("out")
}

// TestStrippedGoHasTheNamesOfItsTwin also tries the go commands of other
// releases that $PERFREP_OTHER_GO lists.
func TestStrippedGoHasTheNamesOfItsTwin(t *testing.T) {
	for _, tool := range append([]string{"go"}, filepath.SplitList(os.Getenv("PERFREP_OTHER_GO"))...) {
		for name, build := range goBuilds {
			t.Run(tool+"/"+name, func(t *testing.T) {
				t.Parallel()
				testenv.Tool(t, "gcc")
				testenv.Tool(t, "ld.lld")
				w := newGoWorkshop(t)
				twin := build.run(w, tool, "")
				checkGoNames(t, loadELF(t, twin, nil), twin, true)
				checkGoNames(t, loadELF(t, build.run(w, tool, "-s"), nil), twin, tool == "go")
			})
		}
	}
}

func TestGoStrippedInOtherWays(t *testing.T) {
	w := newGoWorkshop(t)
	twin := goBuilds["cgo"].run(w, "go", "")
	w.run("strip", "out -o stripped")
	w.run("llvm-objcopy", "--strip-sections out bare")
	for _, image := range [][]byte{w.read("stripped"), w.read("bare")} {
		checkGoNames(t, loadELF(t, image, nil), twin, true)
	}
}

// checkGoNames compares table with the .symtab of twin. Unless exact is set,
// it allows for old releases, whose tables tell less of a name.
func checkGoNames(t *testing.T, table *Table, twin []byte, exact bool) {
	t.Helper()
	f := oracleELF(t, twin)
	symbols, _ := f.Symbols()
	text, etext := oracleSymbol(t, f, "runtime.text").Value, oracleSymbol(t, f, "runtime.etext").Value
	var checked, withoutSuffix int
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Section == elf.SHN_UNDEF || s.Size == 0 {
			continue
		}
		start := oracleOffset(t, f, s.Value)
		got, _ := table.Lookup(start + Offset(s.Size) - 1)
		if s.Value < text || s.Value >= etext {
			if got.Go || strings.HasPrefix(got.Name, "runtime.") {
				t.Errorf("the C function %s is taken for %+v", s.Name, got)
			}
			continue
		}
		if got.Name+".abi0" == s.Name {
			withoutSuffix++
			got.Name = s.Name
		}
		if strings.HasPrefix(s.Name, "go:") || !exact && strings.Contains(got.Name, "[...]") { // go: marks the linker's own labels
			continue
		}
		if want := (Symbol{Name: s.Name, Start: start, End: start + Offset(s.Size), Go: true}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		checked++
	}
	// Only the few wrappers by which assembly calls Go may lack their suffix.
	if checked < 500 || exact && withoutSuffix > 40 {
		t.Errorf("checked %d functions, of which %d lack .abi0", checked, withoutSuffix)
	}
	t.Logf("%d functions, %d without .abi0", checked, withoutSuffix)
	wantNameAt(t, table, oracleOffset(t, f, oracleSymbol(t, f, "main.cold").Value), "main.cold")
}

func TestGoFunctionsMatchGosym(t *testing.T) {
	image := goBuilds["plain"].run(newGoWorkshop(t), "go", "-s")
	f, table := oracleELF(t, image), loadELF(t, image, nil)
	data, err := f.Section(".gopclntab").Data()
	if err != nil {
		t.Fatal(err)
	}
	want, err := gosym.NewTable(nil, gosym.NewLineTable(data, f.Section(".text").Addr))
	if err != nil || len(want.Funcs) == 0 {
		t.Fatalf("gosym found no functions: %v", err)
	}
	for _, fn := range want.Funcs {
		got, _ := table.Lookup(oracleOffset(t, f, fn.Entry))
		if strings.TrimSuffix(got.Name, ".abi0") != strings.ReplaceAll(fn.Name, "·", ".") {
			t.Errorf("got %q, want %q", got.Name, fn.Name)
		}
	}
}

func TestDamagedGoTable(t *testing.T) {
	image := goBuilds["plain"].run(newGoWorkshop(t), "go", "-s")
	f := oracleELF(t, image)
	table, module := f.Section(".gopclntab"), f.Section(".go.module")
	index := table.Offset + f.ByteOrder.Uint64(image[table.Offset+64:])
	for _, start := range []uint64{table.Offset, index, module.Offset + 128} {
		for i := start; i < start+72; i++ {
			original := image[i]
			for _, image[i] = range []byte{0, 0xff} {
				checkConsistent(t, image)
			}
			image[i] = original
		}
	}
	// A table whose extent is not the runtime's would give wrong names.
	moved := slices.Clone(image)
	moved[module.Offset+21*8+1]++
	if _, err := FromELF(moved, nil); err == nil {
		t.Error("a table that disagrees with the module's data was used")
	}
}
