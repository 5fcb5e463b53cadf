package archive

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

func TestUnitsShareTheirObjectFile(t *testing.T) {
	const units, enumerators = 100, 40000 // for about 300 KB of .debug_info.dwo
	var text strings.Builder
	for i := range enumerators {
		fmt.Fprintf(&text, "e%d,", i)
	}
	dir := t.TempDir()
	code := "enum e {" + text.String() + "}; __attribute__((used)) static int f(enum e x) { return x; }"
	if err := os.WriteFile(filepath.Join(dir, "a.c"), []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "gcc", "-c", "-g", "-gsplit-dwarf", "a.c")
	testenv.Run(t, dir, "objcopy", "--compress-debug-sections=zlib", "a.dwo")
	testenv.Run(t, dir, "gcc", append([]string{"-shared", "-o", "lib.so"}, slices.Repeat([]string{"a.o"}, units)...)...)
	testenv.AllocatesAtMost(t, 10<<20, func() {
		if linked := linkedTo(t, filepath.Join(dir, "lib.so")); len(linked) != units {
			t.Errorf("found the files of %d units, want %d", len(linked), units)
		}
	})
}

// linkedTo returns the files that a program's DWARF refers to.
func linkedTo(t *testing.T, program string) []LinkedImage {
	t.Helper()
	survey := must(NewSurvey(&profile.Profile{Header: new(perfdata.Header)}, dso.Search{SymFS: "/"}))(t)
	t.Cleanup(func() { _ = survey.Close() })
	found := survey.Find([]*dso.File{{Path: program}})
	if survey.AddDWARF(found); found[0].Err != nil {
		t.Fatal(found[0].Err)
	}
	return found[0].Linked
}

func TestLocatedListsAreAtTheRecordedAddresses(t *testing.T) {
	const text, module, kaslrShift = 0xffffffff81000000, 0xffffffffc0100000, 0x2a00000
	kallsyms := func(text uint64) []byte {
		return fmt.Appendf(nil, "%016x T _text\n%016x t f\n%016x t g\t[my_mod]\n", text, text+0x100, uint64(module))
	}
	list := testenv.WriteFile(t, t.TempDir(), "kallsyms", kallsyms(text))
	p := &profile.Profile{Header: new(perfdata.Header), Files: []*dso.File{
		{Kind: dso.Kernel, Path: "[kernel.kallsyms]", Anchor: "_text", AnchorAddress: text + kaslrShift},
		{Kind: dso.Module, Path: "/absent/my-mod.ko", Name: "[my_mod]", Base: module, Size: 0x4000},
	}}
	survey := must(NewSurvey(p, dso.Search{Kallsyms: list, CacheDir: t.TempDir()}))(t)
	defer survey.Close()
	var joined []byte
	for _, found := range survey.Find(p.Files) {
		if found.Err != nil || found.Kallsyms.Path != list {
			t.Fatalf("got %+v", found)
		}
		joined = append(joined, found.Kallsyms.Data...)
	}
	if want := kallsyms(text + kaslrShift); !bytes.Equal(joined, want) {
		t.Errorf("got\n%swant\n%s", joined, want)
	}
}
