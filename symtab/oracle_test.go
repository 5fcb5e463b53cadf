package symtab

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A probe is an instruction, and the calls that llvm-symbolizer finds there.
type probe struct {
	address uint64
	offset  dso.Offset
	want    []Frame
}

// spread returns about n probes, evenly spaced over a program's .text.
func spread(t testing.TB, program string, n uint64) []probe {
	t.Helper()
	f, err := elf.Open(program)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	text := f.Section(".text")
	var probes []probe
	for at := uint64(0); at < text.Size; at += 1 + text.Size/n {
		probes = append(probes, probe{address: text.Addr + at, offset: dso.Offset(text.Offset + at)})
	}
	return probes
}

// symbolize fills in what llvm-symbolizer says. It is given a copy without
// symbols, since it would name outer functions after them.
func symbolize(t *testing.T, program string, probes []probe) []probe {
	t.Helper()
	dir := t.TempDir()
	testenv.Run(t, dir, "objcopy", "--strip-all", "--keep-section=.debug*", "--keep-section=.zdebug*", program, "bare")
	var addresses []byte
	for _, p := range probes {
		addresses = fmt.Appendf(addresses, "%#x\n", p.address)
	}
	testenv.WriteFile(t, dir, "addresses", addresses)
	out := testenv.Run(t, dir, "llvm-symbolizer", "--obj=bare", "--no-demangle", "--output-style=JSON", "@addresses")
	var answers []struct {
		Symbol []struct {
			FunctionName, FileName string
			Line                   int
		}
	}
	if err := json.Unmarshal([]byte(out), &answers); err != nil || len(answers) != len(probes) {
		t.Fatalf("llvm-symbolizer gave %d answers for %d addresses: %v", len(answers), len(probes), err)
	}
	for i, answer := range answers {
		for depth, s := range answer.Symbol {
			call := Frame{Symbol: s.FunctionName, Inlined: depth < len(answer.Symbol)-1, Source: s.FileName, Line: s.Line}
			probes[i].want = append(probes[i].want, call)
		}
	}
	return probes
}

// agree allows for names that are qualified, which llvm-symbolizer's are not.
func agree(got, want Frame) bool {
	if strings.HasSuffix(got.Symbol, "::"+want.Symbol) {
		want.Symbol = got.Symbol
	}
	want.Plain = got.Plain
	return got == want
}

func newLoader(t testing.TB, s dso.Search) *Loader {
	t.Helper()
	loader, err := NewLoader(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = loader.Close() })
	return loader
}

// debugOf returns the table of a program, with its DWARF loaded.
func debugOf(t testing.TB, s dso.Search, program string) *Table {
	t.Helper()
	if s.SymFS == "" {
		s.SymFS = "/" // there is no recording to vouch for the files
	}
	table := newLoader(t, s).Table(&dso.File{Path: filepath.ToSlash(program)})
	if err := table.LoadDWARF(); err != nil {
		t.Fatal(err)
	}
	return table
}

// dwarfFrames returns the frames that the DWARF alone gives, without the symbol table.
func dwarfFrames(table *Table, off dso.Offset) []Frame {
	frames := withoutSymbols(table).AppendFrames(nil, off, FunctionName|InlinedCalls|SourceLines)
	frames[len(frames)-1].SpanStart = 0
	return frames
}

func withoutSymbols(table *Table) *Table {
	alone := &Table{loader: table.loader}
	alone.debugOnce.Do(func() { alone.debug.Store(table.debug.Load()) })
	return alone
}

func checkProbes(t *testing.T, debug *Table, probes []probe) {
	t.Helper()
	var wrong, inlined int
	for _, p := range probes {
		got := dwarfFrames(debug, p.offset)
		if !slices.EqualFunc(got, p.want, agree) {
			if wrong++; wrong <= 3 {
				t.Errorf("%#x:\n got %v\nwant %v", p.address, got, p.want)
			}
		}
		var names []Frame
		for _, c := range got[:len(got)-1] {
			names = append(names, Frame{Symbol: c.Symbol, Inlined: true, Plain: c.Plain})
		}
		if short := withoutSymbols(debug).AppendFrames(nil, p.offset, InlinedCalls); !slices.Equal(short[:len(short)-1], names) {
			t.Fatalf("%#x: without lines the frames are %v, with them %v", p.address, short, got)
		}
		inlined += min(len(names), 1)
	}
	if wrong > 0 || inlined == 0 {
		t.Errorf("of %d addresses, %d differ and %d have inlined calls", len(probes), wrong, inlined)
	}
}
