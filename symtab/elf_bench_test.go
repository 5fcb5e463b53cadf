package symtab

import (
	"bytes"
	"cmp"
	"debug/elf"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/mmap"
	"github.com/perfrep/perfrep/internal/testenv"
)

// rustcDriver maps the compiler's library, which has over 100,000 symbols.
func rustcDriver(t testing.TB) []byte {
	t.Helper()
	root := strings.TrimSpace(testenv.Run(t, "", "rustc", "--print", "sysroot"))
	paths, _ := filepath.Glob(filepath.Join(root, "lib", "librustc_driver-*.so"))
	if len(paths) == 0 {
		t.Skipf("no librustc_driver under %s", root)
	}
	f, err := mmap.Open(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f.Data
}

func BenchmarkLoadELF(b *testing.B) {
	small := func(t testing.TB) []byte { return newWorkshop(t).compile("gcc", "program.c") }
	for name, image := range map[string]func(testing.TB) []byte{"large": rustcDriver, "small": small} {
		b.Run(name+"/symtab", func(b *testing.B) {
			image := image(b)
			b.ReportAllocs()
			for b.Loop() {
				loadELF(b, image, nil)
			}
		})
		b.Run(name+"/debug-elf", func(b *testing.B) {
			image := image(b)
			b.ReportAllocs()
			for b.Loop() {
				f, err := elf.NewFile(bytes.NewReader(image))
				if err != nil {
					b.Fatal(err)
				}
				full, _ := f.Symbols()
				dynamic, _ := f.DynamicSymbols()
				slices.SortFunc(append(full, dynamic...), func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
			}
		})
	}
}

// BenchmarkFind takes offsets from all over a large library, the worst case for the cache.
func BenchmarkFind(b *testing.B) {
	table := loadELF(b, rustcDriver(b), nil)
	var offsets [1 << 16]Offset
	for i := range offsets {
		r := table.ranges[rand.N(len(table.ranges))]
		offsets[i] = r.start + Offset(rand.N(r.size))
	}
	b.Run("Span", func(b *testing.B) {
		b.ReportAllocs()
		for i := uint16(0); b.Loop(); i++ {
			table.Span(offsets[i])
		}
	})
	b.Run("Lookup", func(b *testing.B) {
		b.ReportAllocs()
		for i := uint16(0); b.Loop(); i++ {
			table.Lookup(offsets[i])
		}
	})
}
