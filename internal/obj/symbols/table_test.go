package symbols

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestEmptyTables(t *testing.T) {
	for _, table := range []*Table{nil, {}, New(nil)} {
		if _, ok := table.Lookup(7); ok || floor(table, 7) != 7 || table.Len() != 0 {
			t.Errorf("%+v is not empty", table)
		}
	}
}

func TestOuterSymbolCoversWhatInnerOnesLeave(t *testing.T) {
	outer, inner := Symbol{Name: "outer", Start: 100, End: 200}, Symbol{Name: "inner", Start: 120, End: 130}
	table := New([]Symbol{inner, outer})
	for _, c := range []struct {
		off, floor Offset
		want       Symbol
	}{{99, 99, Symbol{}}, {119, 100, outer}, {129, 120, inner}, {199, 130, outer}, {200, 200, Symbol{}}} {
		if got, _ := table.Lookup(c.off); got != c.want || floor(table, c.off) != c.floor {
			t.Errorf("at %d: got %v from %d, want %v from %d", c.off, got, floor(table, c.off), c.want, c.floor)
		}
	}
	if table.Len() != 2 {
		t.Errorf("Len is %d, want 2", table.Len())
	}
}

func TestSymbolsWithoutSizeGrow(t *testing.T) {
	table := New([]Symbol{{Name: "a", Start: 0x10, End: 0x10}, {Name: "b", Start: 0x5008, End: 0}})
	for _, want := range []Symbol{{Name: "a", Start: 0x10, End: 0x5008}, {Name: "b", Start: 0x5008, End: 0x7000}} {
		if got, _ := table.Lookup(want.Start); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestEndsOfTheAddressSpace(t *testing.T) {
	table := New([]Symbol{{Name: "bottom", Start: 0, End: 8}, {Name: "top", Start: math.MaxUint64 - 8, End: 0}, {Name: "empty", Start: math.MaxUint64, End: 0}})
	for off, want := range map[Offset]string{0: "bottom", 1 << 63: "", math.MaxUint64 - 1: "top", math.MaxUint64: ""} {
		wantNameAt(t, table, off, want)
	}
}

// randomSymbols returns overlapping symbols with distinct starts, in clusters
// that are spread over the given number of bits.
func randomSymbols(random *rand.Rand, count, spread int) []Symbol {
	clusters := [...]Offset{0, Offset(random.Uint64() >> (64 - spread)), Offset(random.Uint64() >> (64 - spread))}
	taken := map[Offset]bool{}
	var symbols []Symbol
	for len(symbols) < count {
		start := clusters[random.IntN(len(clusters))] + Offset(random.IntN(40*count))
		if !taken[start] {
			taken[start] = true
			symbols = append(symbols, Symbol{Name: strconv.Itoa(len(symbols)), Start: start, End: start + 1 + Offset(random.IntN(1<<random.IntN(10)))})
		}
	}
	return symbols
}

func innermostByScan(symbols []Symbol, off Offset) (best Symbol) {
	for _, s := range symbols {
		if s.Start <= off && off < s.End && s.Start >= best.Start {
			best = s
		}
	}
	return best
}

func TestTableMatchesALinearScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for spread := 1; spread < 64; spread++ {
		symbols := randomSymbols(random, 1+random.IntN(4*minRadixSort), spread)
		table := New(symbols)
		for _, s := range symbols {
			for _, off := range []Offset{s.Start - 1, s.Start, s.End - 1, s.End} {
				got, _ := table.Lookup(off)
				floored, _ := table.Lookup(floor(table, off))
				if want := innermostByScan(symbols, off); got != want || floored != want {
					t.Fatalf("%d bits, at %#x: got %v, and %v at its span's start; want %v", spread, off, got, floored, want)
				}
			}
		}
	}
}

func TestEarlierAliasWinsATieInALargeTable(t *testing.T) {
	var symbols []Symbol
	for _, name := range []string{"a", "b"} {
		for i := Offset(5000); i > 0; i-- {
			symbols = append(symbols, Symbol{Name: name, Start: i * 9, End: i*9 + 9})
		}
	}
	table := New(symbols)
	for _, s := range symbols {
		wantNameAt(t, table, s.Start, "a")
	}
}

func TestSpanDoesNotAllocate(t *testing.T) {
	table := New([]Symbol{{Name: "a", Start: 10, End: 20}})
	if n := testing.AllocsPerRun(10, func() { table.Span(15) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func floor(t *Table, off Offset) Offset {
	start, _ := t.Span(off)
	return start
}
