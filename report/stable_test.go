package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/profile"
)

// rebuilt has a total period of 100.
var rebuilt = []hit{
	{comm: "bench-1a2b3c4d5", file: "/t/librbml-e8edd0fd.so", symbol: "_ZN3vec4push17h0123456789abcdefE", period: 30},
	{comm: "bench-1a2b3c4d5", file: "/t/librbml-e8edd0fd.so", symbol: "vec::push::hfedcba9876543210.llvm.7", period: 22},
	{comm: "bench-1a2b3c4d5", file: "/t/librbml-e8edd0fd.so", offset: 0x10, period: 10},
	{comm: "bench-1a2b3c4d5", file: "/t/librbml-e8edd0fd.so", symbol: "0x0000000000000020", period: 9},
	{comm: "bench-1a2b3c4d5", file: "/lib/libc.so.6", symbol: "memcpy@@GLIBC_2.14", period: 25},
	{comm: "bench-1a2b3c4d5", file: "/lib/libc.so.6", symbol: "free", period: 2},
	{comm: "bench-1a2b3c4d5", file: "/lib/libc.so.6", symbol: "malloc", period: 2},
}

// stableRows returns the lines of a stable report that follow its first two.
func stableRows(t *testing.T, p *profile.Profile, opts Options, layout StableOptions) []string {
	t.Helper()
	opts.Stable = true
	r, err := Build(p, opts)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := r.WriteStable(&out, layout); err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(out.String()), "\n")[2:]
}

func TestStableLayout(t *testing.T) {
	want := []string{
		"", "# Event: cycles", "# Overhead  Command  Shared Object  Symbol",
		" 25%  bench  libc.so  [.] memcpy",
		" 20%  bench  librbml.so  [.] [librbml.so]",
		" 50%  bench  librbml.so  [.] vec::push",
		"  5%  (smaller rows)",
	}
	for _, opts := range []Options{{}, {MinPercent: 2.1}, {Verbose: true}} {
		got := stableRows(t, newProfile(rebuilt, "cycles"), opts, StableOptions{Step: 5, Limit: 2.5})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%+v:\n%s", opts, diff)
		}
	}
}

func TestStableFiltersTakeEitherName(t *testing.T) {
	for _, filter := range []Filter{
		{DSOs: []string{"librbml.so"}},
		{DSOs: []string{"librbml-*.so"}},
		{DSOs: []string{"librbml-e8edd0fd.so"}},
		{DSOs: []string{"librbml-0123abcd.so"}}, // another build's
		{DSOs: []string{"/t/librbml.so"}, Comms: []string{"bench"}},
		{Symbols: []string{"vec::push", "[librbml.so]", "0x*"}, Comms: []string{"bench-1a2b3c4d5"}},
	} {
		opts := Options{Stable: true, Filter: filter, Columns: []Field{Overhead, Symbol}}
		p := newProfile(rebuilt, "cycles")
		got := stableRows(t, p, opts, StableOptions{Step: 0.5})
		want := []string{" 19.0%  [.] [librbml.so]", " 52.0%  [.] vec::push", "  0.0%  (smaller rows)"}
		if diff := cmp.Diff(want, got[len(got)-3:]); diff != "" {
			t.Errorf("%+v:\n%s", filter, diff)
		}
		if named := opts.ProfileOptions().Named; named != nil && !named(p.Frames[0].File) {
			t.Errorf("%+v: the file's symbols wouldn't be read", filter)
		}
	}
}

func TestStableTellsGoFromClones(t *testing.T) {
	p := newProfile([]hit{
		{file: "/go", symbol: "main.cold", period: 1},
		{file: "/go", symbol: "runtime.mallocgc", period: 1},
		{file: "/c", symbol: "main.cold", period: 1},
		{file: "/c", symbol: "main", period: 1},
	}, "cycles")
	for i := range p.Frames {
		p.Frames[i].Plain = true // as in a saved report
	}
	want := []string{" 50%  c  [.] main", " 25%  go  [.] main.cold", " 25%  go  [.] runtime.mallocgc", "  0%  (smaller rows)"}
	got := stableRows(t, p, Options{Columns: []Field{DSO, Symbol}}, StableOptions{Step: 1})
	if diff := cmp.Diff(want, got[3:]); diff != "" {
		t.Error(diff)
	}
}

func TestAcrossManglings(t *testing.T) {
	p := newProfile([]hit{
		{file: "/a", symbol: "_ZN5tally14Table$LT$K$GT$3add17hac6aabfbfea6ae7dE", period: 1},
		{file: "/a", symbol: "_RNvMCsiVvZcBy17IL_5tallyINtB2_5TableThjEE3addB2_", period: 1},
	}, "cycles")
	got := stableRows(t, p, Options{AcrossManglings: true, Columns: []Field{Symbol}}, StableOptions{Step: 1})
	if want := "100%  [.] tally::Table::add"; got[3] != want {
		t.Errorf("got %q, want %q", got[3], want)
	}
}
