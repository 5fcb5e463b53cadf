package symbols

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// rustcDriverPath finds the compiler's library, which has over 100,000 symbols.
func rustcDriverPath(t testing.TB) string {
	t.Helper()
	root := strings.TrimSpace(testenv.Run(t, "", "rustc", "--print", "sysroot"))
	paths, _ := filepath.Glob(filepath.Join(root, "lib", "librustc_driver-*.so"))
	if len(paths) == 0 {
		t.Skipf("no librustc_driver under %s", root)
	}
	return paths[0]
}

func rustcDriver(t testing.TB) []byte {
	t.Helper()
	f, err := mmap.Open(rustcDriverPath(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f.Data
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
