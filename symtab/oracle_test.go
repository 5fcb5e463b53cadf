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
	"github.com/perfrep/perfrep/internal/symtab"
)

// A probe is an instruction, and the calls that llvm-symbolizer finds there.
type probe struct {
	address uint64
	offset  dso.Offset
	want    []symtab.Call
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
	install(t, dir, "addresses", addresses)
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
			call := symtab.Call{Name: s.FunctionName, Inlined: depth < len(answer.Symbol)-1, File: s.FileName, Line: s.Line}
			if call != (symtab.Call{}) {
				probes[i].want = append(probes[i].want, call)
			}
		}
	}
	return probes
}

// agree allows for names that are qualified, which llvm-symbolizer's are not.
func agree(got, want symtab.Call) bool {
	if strings.HasSuffix(got.Name, "::"+want.Name) {
		want.Name = got.Name
	}
	want.Go = got.Go
	return got == want
}

func debugOf(t testing.TB, s dso.Search, program string) *symtab.Debug {
	t.Helper()
	if s.SymFS == "" {
		s.SymFS = "/" // there is no recording to vouch for the files
	}
	r, err := NewResolver(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	debug, err := r.Debug(&dso.File{Path: filepath.ToSlash(program)})
	if err != nil {
		t.Fatal(err)
	}
	return debug
}

func checkProbes(t *testing.T, debug *symtab.Debug, probes []probe) {
	t.Helper()
	var wrong, inlined int
	for _, p := range probes {
		got := debug.AppendCalls(nil, p.offset)
		if !slices.EqualFunc(got, p.want, agree) {
			if wrong++; wrong <= 3 {
				t.Errorf("%#x:\n got %v\nwant %v", p.address, got, p.want)
			}
		}
		var names []symtab.Call
		for _, c := range got[:max(len(got)-1, 0)] {
			names = append(names, symtab.Call{Name: c.Name, Inlined: true, Go: c.Go})
		}
		if short := debug.AppendInlined(nil, p.offset); !slices.Equal(short, names) {
			t.Fatalf("%#x: AppendInlined gives %v, AppendCalls %v", p.address, short, got)
		}
		inlined += min(len(names), 1)
	}
	if wrong > 0 || inlined == 0 {
		t.Errorf("of %d addresses, %d differ and %d have inlined calls", len(probes), wrong, inlined)
	}
}
