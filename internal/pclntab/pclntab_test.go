package pclntab

import (
	"debug/gosym"
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/testenv"
)

// The tables of whole programs are tested through package symtab. This one, of
// Go 1.15, comes with the Go distribution.
func TestOldestFormatMatchesGosym(t *testing.T) {
	root := strings.TrimSpace(testenv.Run(t, "", "go", "env", "GOROOT"))
	data := []byte(testenv.Run(t, "", "gzip", "-dc", filepath.Join(root, "src/debug/gosym/testdata/pcln115.gz")))
	want, err := gosym.NewTable(nil, gosym.NewLineTable(data, 0))
	if err != nil {
		t.Fatal(err)
	}
	table := parse(data, binary.LittleEndian)
	if table == nil || table.Len() != len(want.Funcs) {
		t.Fatalf("want a table of %d functions", len(want.Funcs))
	}
	for i, fn := range want.Funcs {
		name, entry, size := string(table.Name(i)), uint64(table.Entry(i)), table.Size(i)
		const maxPadding = 128
		if name != strings.ReplaceAll(fn.Name, "·", ".") || entry != fn.Entry || size == 0 || fn.End-entry-size > maxPadding {
			t.Errorf("got %s at %#x, size %d; want %s from %#x to %#x", name, entry, size, fn.Name, fn.Entry, fn.End)
		}
	}
}
