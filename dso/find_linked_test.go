package dso

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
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
	r := resolverFor(t, dso.Search{SymFS: "/"}, perfdata.Header{})
	testenv.AllocatesAtMost(t, 10<<20, func() {
		linked, err := r.LocateLinked(&dso.File{Path: filepath.Join(dir, "lib.so")})
		if err != nil || len(linked) != units {
			t.Errorf("found the files of %d units, want %d; error %v", len(linked), units, err)
		}
	})
}
