package pclntab

import (
	"debug/gosym"
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// FuzzTable starts from a table of one function in each format. The search for
// a table in a file is fuzzed through package symtab.
func FuzzTable(f *testing.F) {
	// In 32-bit words: the header, the index, a record, a name, and stack depths.
	rest := []uint32{0, 12, 32, 0, 0, 0, 0, 1, 0, 0, 0, 0, flagAssembly | 1<<24, 0, 'f', 2<<8 | 32<<16}
	for _, head := range [][]uint32{
		{0xfffffffb, 0x04010000, 1},
		{0xfffffffa, 0x04010000, 1, 0, 92, 0, 0, 96, 36},
		{0xfffffff0, 0x04010000, 1, 0, 0, 96, 0, 0, 100, 40},
		{0xfffffff1, 0x04010000, 1, 0, 0, 96, 0, 0, 100, 40},
	} {
		seed, _ := binary.Append(nil, binary.LittleEndian, append(head, rest...))
		if parse(seed, binary.LittleEndian) == nil {
			f.Errorf("the seed for %#x is no table", head[0])
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		table := parse(data, binary.LittleEndian)
		if table == nil || !table.isOrdered() {
			return
		}
		table.twoABIs = table.format >= go118
		for i := range table.Len() {
			if size := table.Size(i); size > uint64(table.Entry(i+1)-table.Entry(i)) {
				t.Errorf("%s has size %d, and so overlaps the next function", table.Name(i), size)
			}
			table.Name(i)
			table.FrameSize(table.Entry(i))
			if call, ok := table.CallAt(table.Entry(i)); ok {
				call.Place()
			}
		}
	})
}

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
