package symbols

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/ulikunitz/xz"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A task does a piece of work, and returns what ends the life of its result.
type task func() (release func() error)

func nothing() error { return nil }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkCost sets each step of reading an ELF file beside debug/elf doing the same.
func BenchmarkCost(b *testing.B) {
	large := rustcDriverPath(b)
	w := newWorkshop(b)
	w.compile("gcc", "-static -Wl,--build-id program.c")
	w.miniDebugInfo()
	mini := filepath.Join(w.dir, "mini")

	compare(b, "open", 100, openOurs(large, parseOnly), openTheirs(large, func(*elf.File) {}))
	compare(b, "open-mini", 100, openOurs(mini, parseOnly), openTheirs(mini, func(*elf.File) {}))
	compare(b, "load-mini", 10, openOurs(mini, loadOnly), openTheirs(mini, func(f *elf.File) {
		inner := must(io.ReadAll(must(xz.NewReader(f.Section(".gnu_debugdata").Open()))))
		sortedSymbols(must(elf.NewFile(bytes.NewReader(inner))))
	}))

	ours, theirs := must(elffile.Parse(w.read("mini"))), must(elf.Open(mini))
	defer theirs.Close()
	readID := func(f *elf.File) { must(f.Section(".note.gnu.build-id").Data()) }
	compare(b, "id-of-file", 1000, step(func() { ours.BuildID() }), step(func() { readID(theirs) }))
	compare(b, "id-of-path", 100, step(func() { must(elffile.ReadBuildID(mini)) }), openTheirs(mini, readID))
	compare(b, "load", 1, openOurs(large, loadOnly), openTheirs(large, func(f *elf.File) { sortedSymbols(f) }))

	image := rustcDriver(b)
	table, symbols := loadELF(b, image, nil), sortedSymbols(oracleELF(b, image))
	b.Logf("%d symbols in %s", len(symbols), filepath.Base(large))
	compare(b, "lookup", 1000,
		step(func() { table.Lookup(table.ranges[rand.N(len(table.ranges))].start) }),
		step(func() { _, _ = slices.BinarySearchFunc(symbols, symbols[rand.N(len(symbols))], byValue) }))
}

func parseOnly(image []byte) { must(elffile.Parse(image)) }
func loadOnly(image []byte)  { must(FromELF(image, nil)) }

func step(work func()) task {
	return func() func() error {
		work()
		return nothing
	}
}

func openOurs(path string, work func([]byte)) task {
	return func() func() error {
		f := must(mmap.Open(path))
		work(f.Data)
		return f.Close
	}
}

func openTheirs(path string, work func(*elf.File)) task {
	return func() func() error {
		f := must(elf.Open(path))
		work(f)
		return f.Close
	}
}

func byValue(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) }

// sortedSymbols does the least that a lookup by address needs.
func sortedSymbols(f *elf.File) []elf.Symbol {
	symbols := must(f.Symbols())
	dynamic, _ := f.DynamicSymbols()
	symbols = append(symbols, dynamic...)
	slices.SortFunc(symbols, byValue)
	return symbols
}

// compare times two tasks. Resident memory comes in pages, so it is the mean of a batch.
func compare(b *testing.B, name string, batch int, ours, theirs task) {
	b.Helper()
	for i, work := range []task{ours, theirs} {
		b.Run(name+[]string{"/perfrep", "/debug-elf"}[i], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_ = work()()
			}
			if runtime.GOOS == "linux" {
				b.ReportMetric(residentGrowth(work, batch), "resident-B/op")
			}
		})
	}
}

// residentGrowth counts the heap, garbage included, and the mapped pages of files.
func residentGrowth(work task, batch int) float64 {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	debug.FreeOSMemory()
	before := residentBytes()
	for range batch {
		defer work()() //nolint:errcheck // the files are only read
	}
	return float64(max(residentBytes()-before, 0)) / float64(batch)
}

func residentBytes() int {
	_, line, _ := bytes.Cut(must(os.ReadFile("/proc/self/smaps_rollup")), []byte("Rss:"))
	var kilobytes int
	must(fmt.Sscan(string(line), &kilobytes))
	return kilobytes << 10
}
