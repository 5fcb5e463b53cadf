package report

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A hit is one sample of a hand-built profile.
type hit struct {
	comm, file, symbol string
	period             uint64
	offset             dso.Offset
	event              int
}

func newProfile(hits []hit, events ...string) *profile.Profile {
	p := &profile.Profile{Header: &perfdata.Header{}, Comms: []string{"idle"}}
	for _, name := range events {
		p.Header.Events = append(p.Header.Events, &perfdata.Event{Name: name})
	}
	p.Files = []*dso.File{{Path: "/lib/libunused.so", Name: "libunused.so"}}
	files := map[string]*dso.File{"": nil}
	for _, h := range hits {
		if _, ok := files[h.file]; !ok {
			files[h.file] = &dso.File{Path: h.file, Name: path.Base(h.file)}
			p.Files = append(p.Files, files[h.file])
		}
		p.Samples = append(p.Samples, profile.Sample{
			Event: h.event, CPU: -1, Frame: profile.FrameID(len(p.Frames)), Count: 1, Period: h.period,
			Thread: &profile.Thread{Comm: h.comm, LastComm: h.comm, PID: 1, TID: int32(len(h.comm))},
		})
		p.Frames = append(p.Frames, profile.Frame{File: files[h.file], Mode: perfdata.ModeUser, Symbol: h.symbol, Offset: h.offset})
	}
	return p
}

// mixed has a total period of 100, so that periods read as percentages.
var mixed = []hit{
	{comm: "app", file: "/bin/app", symbol: "_ZN3vec4push17h0123456789abcdefE", period: 25},
	{comm: "app", file: "/bin/app", symbol: "_ZN3vec4push17hfedcba9876543210E", period: 15},
	{comm: "app", file: "/lib/libc.so", symbol: "memcpy", period: 30},
	{comm: "worker", file: "/lib/libc.so", symbol: "memcpy", period: 10},
	{comm: "worker", file: "/bin/app", symbol: "fa", period: 5},
	{comm: "worker", file: "/bin/app", offset: 0x20, period: 5},
	{comm: "worker", file: "/bin/app", offset: 0x10, period: 5},
	{comm: "worker", period: 5},
}

func text(t *testing.T, p *profile.Profile, opts Options, layout TextOptions) string {
	t.Helper()
	r, err := Build(p, opts)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := r.WriteText(&out, layout); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// checkRows compares a report without its headings or padding.
func checkRows(t *testing.T, p *profile.Profile, opts Options, want ...string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(text(t, p, opts, TextOptions{Quiet: true})) {
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func by(keys ...Field) []Field { return append([]Field{Overhead}, keys...) }

func TestRows(t *testing.T) {
	for name, c := range map[string]struct {
		opts Options
		want []string
	}{
		"instances merge, and ties go by the keys": {Options{}, []string{
			"40.00% app app [.] vec::push",
			"30.00% app libc.so [.] memcpy",
			"10.00% worker libc.so [.] memcpy",
			"5.00% worker app [.] fa",
			"5.00% worker app [.] 0x0000000000000010",
			"5.00% worker app [.] 0x0000000000000020",
			"5.00% worker [unknown] [.] 0000000000000000",
		}},
		"raw names stay apart": {Options{Columns: by(Symbol), Names: demangle.Raw, MinPercent: 15}, []string{
			"40.00% [.] memcpy", "25.00% [.] _ZN3vec4push17h0123456789abcdefE", "15.00% [.] _ZN3vec4push17hfedcba9876543210E",
		}},
		"full names stay apart": {Options{Columns: by(Symbol), Names: demangle.Full, MinPercent: 25}, []string{
			"40.00% [.] memcpy", "25.00% [.] vec::push::h0123456789abcdef",
		}},
		"a filter judges each sample": {Options{Columns: by(Comm), Filter: Filter{DSOs: []string{"libc.so"}}}, []string{
			"30.00% app", "10.00% worker",
		}},
		"one item pins its key": {Options{Filter: Filter{DSOs: []string{"/lib/libc.so"}}, Relative: true}, []string{
			"# dso: /lib/libc.so", "75.00% app [.] memcpy", "25.00% worker [.] memcpy",
		}},
		"the last key is never removed": {Options{Columns: by(Comm), Filter: Filter{Comms: []string{"app"}}}, []string{
			"# comm: app", "70.00% app",
		}},
		"a glob pins nothing": {Options{Columns: by(Comm, DSO), Filter: Filter{DSOs: []string{"lib?.*"}}}, []string{
			"30.00% app libc.so", "10.00% worker libc.so",
		}},
		"brackets are not a glob": {Options{Columns: by(Comm), Filter: Filter{DSOs: []string{"[unknown]"}}}, []string{"5.00% worker"}},
		"a mapped file with no samples": {Options{Filter: Filter{DSOs: []string{"libunused.so"}}, Relative: true}, []string{
			"# dso: libunused.so",
		}},
		"symbols by shown, raw and hex-like names": {
			Options{Columns: by(Symbol), Filter: Filter{Symbols: []string{"fa", "_ZN3vec4push17hfedcba9876543210E", "unsampled"}}},
			[]string{"15.00% [.] vec::push", "5.00% [.] fa"},
		},
		"part of a symbol":   {Options{Columns: by(DSO), Filter: Filter{SymbolPart: "c::p"}}, []string{"40.00% app"}},
		"a thread":           {Options{Columns: by(Thread), Filter: Filter{TIDs: []int32{6, 99}}}, []string{"30.00% 6:worker"}},
		"unresolved dropped": {Options{Columns: by(DSO), DropUnresolved: true}, []string{"52.94% app", "47.06% libc.so"}},
		"keys before figures": {Options{Sort: []Field{Comm, Samples}, Columns: []Field{Period, DSO}}, []string{
			"40 app app 2", "30 libc.so app 1", "15 app worker 3", "10 libc.so worker 1", "5 [unknown] worker 1",
		}},
		"no keys": {Options{Columns: []Field{Overhead, Samples}}, []string{"100.00% 8"}},
		"hierarchy": {Options{Columns: by(Comm, DSO), Levels: [][]Field{{Comm}}, MinPercent: 20}, []string{
			"70.00% app", "40.00% app", "30.00% libc.so", "30.00% worker", "no entry >= 20.00%",
		}},
	} {
		t.Run(name, func(t *testing.T) { checkRows(t, newProfile(mixed, "cycles"), c.opts, c.want...) })
	}
}

func TestKernelAddressesComeFirst(t *testing.T) {
	p := newProfile([]hit{{period: 1, offset: 1}, {period: 1, offset: 0xffffffff81000000}}, "cycles")
	checkRows(t, p, Options{Columns: []Field{Symbol}}, "[.] 0xffffffff81000000", "[.] 0x0000000000000001")
}

func TestANameWithAWildcardIsNoGlob(t *testing.T) {
	p := newProfile([]hit{{comm: "a", symbol: "operator*", period: 1}, {comm: "a", symbol: "operator+", period: 3}}, "cycles")
	checkRows(t, p, Options{Columns: by(Comm, Symbol), Filter: Filter{Symbols: []string{"operator*"}}}, "# symbol: operator*", "25.00% a")
}

func TestGroups(t *testing.T) {
	p := newProfile([]hit{
		{comm: "x", period: 1, event: 1}, {comm: "y", period: 1, event: 1},
		{comm: "y", period: 6, event: 2}, {comm: "z", period: 2, event: 2},
	}, "dummy", "a", "b")
	apart := []string{"50.00% x", "50.00% y", "", "", "75.00% y", "25.00% z"}
	together := []string{"50.00% 75.00% y", "50.00% 0.00% x", "0.00% 25.00% z"}
	checkRows(t, p, Options{Columns: by(Comm)}, apart...)
	checkRows(t, p, Options{Columns: by(Comm), Grouping: GroupAll}, together...)

	p.Header.Groups = []perfdata.Group{{Leader: 1, Size: 2}, {Leader: 2, Size: 1000}}
	checkRows(t, p, Options{Columns: by(Comm)}, together...)
	checkRows(t, p, Options{Columns: by(Comm), MinPercent: 10}, together[:2]...)
	checkRows(t, p, Options{Columns: by(Comm), Grouping: GroupNone}, apart...)
	const heading = "# Samples: 4  of events 'anon group { a, b }'\n# Event count (approx.): 10\n"
	if got := text(t, p, Options{}, TextOptions{}); !strings.Contains(got, heading) {
		t.Errorf("no %q in:\n%s", heading, got)
	}
}

func TestFiltersThatNameNothing(t *testing.T) {
	for want, filter := range map[string]Filter{
		`no DSO in the recording matches "libcc.so"; the nearest are "libc.so", `:  {DSOs: []string{"app", "libcc.so"}},
		`no DSO in the recording matches "/bin/ap"; the nearest are "/bin/app", `:  {DSOs: []string{"/bin/ap"}},
		`no command in the recording matches "wroker"; the nearest are "worker", `: {Comms: []string{"idle", "wroker"}},
		`no sampled symbol matches "push"; the nearest are "vec::push", `:          {Symbols: []string{"push"}},
		`no sampled symbol matches "*mmecpy*"; the nearest are "memcpy", `:         {SymbolPart: "mmecpy"},
		`no sampled process has the ID 7 or 8`:                                     {PIDs: []int32{7, 8}},
	} {
		if _, err := Build(newProfile(mixed, "cycles"), Options{Filter: filter}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", filter, err, want)
		}
	}
}

func TestNoSamples(t *testing.T) {
	for _, hits := range [][]hit{nil, {{comm: "unresolved", period: 1}}} {
		if _, err := Build(newProfile(hits, "cycles"), Options{DropUnresolved: true}); !errors.Is(err, ErrNoSamples) {
			t.Errorf("%v: got %v", hits, err)
		}
	}
}

func TestProfileOptionsAskForTheLeast(t *testing.T) {
	app, libc := &dso.File{Name: "app", Path: "/bin/app"}, &dso.File{Name: "libc.so", Path: "/lib/libc.so"}
	type needs struct{ App, Libc, Unmapped, ByThread, ByCPU bool }
	for _, c := range []struct {
		opts Options
		want needs
	}{
		{Options{}, needs{App: true, Libc: true, Unmapped: true}},
		{Options{Columns: by(DSO, CPU)}, needs{ByCPU: true}},
		{Options{Sort: by(Process)}, needs{ByThread: true}},
		{Options{Filter: Filter{DSOs: []string{"/bin/*"}, TIDs: []int32{1}}}, needs{App: true, ByThread: true}},
		{Options{Columns: by(DSO), Filter: Filter{DSOs: []string{"libc.so"}, SymbolPart: "x"}}, needs{Libc: true}},
		{Options{Columns: by(DSO), Filter: Filter{DSOs: []string{"app"}}, DropUnresolved: true}, needs{App: true, Libc: true, Unmapped: true}},
	} {
		asked := c.opts.ProfileOptions()
		named := func(f *dso.File) bool { return asked.Named == nil || asked.Named(f) }
		if got := (needs{named(app), named(libc), named(nil), asked.ByThread, asked.ByCPU}); got != c.want {
			t.Errorf("%+v: got %+v, want %+v", c.opts, got, c.want)
		}
	}
}

// manyHits returns samples with many equal periods, as real profiles have.
func manyHits(n, symbols int) []hit {
	random := rand.New(rand.NewPCG(1, 2))
	hits := make([]hit, n)
	for i := range hits {
		symbol := random.IntN(symbols)
		hits[i] = hit{
			comm:   fmt.Sprint("thread-", random.IntN(3)),
			file:   fmt.Sprintf("/lib/lib%d.so", symbol%5),
			symbol: fmt.Sprintf("compiler::middle::query::plumbing::run_%d", symbol),
			period: 250_000 * uint64(1+random.ExpFloat64()*3),
		}
	}
	return hits
}

func TestRowsAgreeWithAPlainMapAndSort(t *testing.T) {
	hits := manyHits(5000, 700)
	periods := make(map[string]uint64)
	for _, h := range hits {
		periods[h.comm+" "+path.Base(h.file)+" [.] "+h.symbol] += h.period
	}
	var want []string
	for keys := range periods {
		want = append(want, keys)
	}
	slices.Sort(want)
	slices.SortStableFunc(want, func(a, b string) int { return int(periods[b]) - int(periods[a]) })
	for i, keys := range want {
		want[i] = fmt.Sprint(periods[keys], " ", keys)
	}
	for range 3 {
		checkRows(t, newProfile(hits, "cycles"), Options{Columns: []Field{Period, Comm, DSO, Symbol}}, want...)
		rand.Shuffle(len(hits), func(i, j int) { hits[i], hits[j] = hits[j], hits[i] })
	}
}

func BenchmarkBuildAndWrite(b *testing.B) {
	const symbols = 15_000
	p := newProfile(manyHits(40_000, symbols), "cycles")
	// Share frames and threads among samples, as profile.Read does.
	var frames intern.Table[profile.Frame]
	threads := make(map[string]*profile.Thread)
	for i := range p.Samples {
		s := &p.Samples[i]
		if threads[s.Thread.Comm] == nil {
			threads[s.Thread.Comm] = s.Thread
		}
		s.Thread, s.Frame = threads[s.Thread.Comm], profile.FrameID(frames.Number(p.Frames[s.Frame]))
	}
	p.Frames = frames.Values
	b.ReportAllocs()
	for b.Loop() {
		r, err := Build(p, Options{})
		if err == nil {
			err = r.WriteText(io.Discard, TextOptions{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func TestGoNameKeepsWhatLooksLikeASuffix(t *testing.T) {
	for plain, want := range map[bool]string{false: "cache", true: "cache.cold"} {
		if got := (&Options{}).locate(&profile.Frame{Symbol: "cache.cold", Plain: plain}).Name; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
