package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// stackProfile reads samples of the form "PERIOD COMM FRAME...", outermost first. A
// frame is "file:symbol", with no symbol for an unnamed address and a last + if
// inlined. Each gets a Frame of its own, and each sample a Thread.
func stackProfile(samples ...string) *profile.Profile {
	p := &profile.Profile{Header: &perfdata.Header{Events: []*perfdata.Event{{Name: "cycles"}}}}
	files := map[string]*dso.File{"": nil}
	for _, text := range samples {
		s := profile.Sample{Thread: &profile.Thread{}, CPU: -1, Count: 1}
		_, _ = fmt.Sscan(text, &s.Period, &s.Thread.Comm)
		s.Thread.LastComm = s.Thread.Comm
		for _, word := range strings.Fields(text)[2:] {
			word, inlined := strings.CutSuffix(word, "+")
			file, symbol, _ := strings.Cut(word, ":")
			if _, ok := files[file]; !ok {
				files[file] = &dso.File{Name: file}
				p.Files = append(p.Files, files[file])
			}
			id := profile.FrameID(len(p.Frames))
			p.Frames = append(p.Frames, profile.Frame{File: files[file], Mode: perfdata.ModeUser, Symbol: symbol, Inlined: inlined, Offset: 16})
			s.Stack = slices.Insert(s.Stack, 0, id)
			if !inlined {
				s.Frame = id
			}
		}
		p.Samples = append(p.Samples, s)
	}
	return p
}

// nested has a total period of 100.
var nested = []string{
	"40 a app:main app:sort libc:qsort app:less",
	"30 a app:main app:sort libc:qsort libc:qsort",
	"20 a app:main app:sort app:swap+",
	"10 b libc: app:main",
}

func inclusive(keys ...Field) Options {
	columns := append([]Field{Children, Overhead}, keys...)
	return Options{Columns: columns, Sort: columns}
}

func TestChildren(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Options)
		keys   []Field
		want   []string
	}{
		"recursion counts once, and inlined code has no Self": {func(*Options) {}, []Field{Symbol}, []string{
			"100.00% 10.00% [.] main", "90.00% 20.00% [.] sort", "70.00% 30.00% [.] qsort", "40.00% 40.00% [.] less",
			"20.00% 0.00% [.] swap (inlined)", "10.00% 0.00% [.] 0x0000000000000010",
		}},
		"recursion follows the keys": {func(*Options) {}, []Field{DSO}, []string{"100.00% 70.00% app", "80.00% 30.00% libc"}},
		"a file keeps the cost of what it calls": {func(o *Options) { o.Filter.DSOs = []string{"libc"} }, []Field{Comm}, []string{
			"70.00% 30.00% a", "10.00% 0.00% b",
		}},
		"a symbol may be only a caller": {func(o *Options) { o.Filter.SymbolPart = "swap" }, []Field{Symbol}, []string{
			"20.00% 0.00% [.] swap (inlined)",
		}},
		"the limit looks at Children": {func(o *Options) { o.MinPercent = 80 }, []Field{Symbol}, []string{
			"100.00% 10.00% [.] main", "90.00% 20.00% [.] sort",
		}},
		"unresolved callers can be dropped": {func(o *Options) { o.DropUnresolved = true }, []Field{DSO}, []string{
			"100.00% 70.00% app", "70.00% 30.00% libc",
		}},
		"the outermost match takes its callees": {func(o *Options) { o.IgnoreCallees = regexp.MustCompile("sort$") }, []Field{Symbol}, []string{
			"100.00% 10.00% [.] main", "90.00% 90.00% [.] sort", "10.00% 0.00% [.] 0x0000000000000010",
		}},
		"each level of a hierarchy counts a sample once": {func(o *Options) { o.Levels = [][]Field{{Comm}, {DSO}} }, []Field{Comm, DSO}, []string{
			"90.00% 90.00% a", "90.00% 60.00% app", "70.00% 30.00% libc",
			"10.00% 10.00% b", "10.00% 10.00% app", "10.00% 0.00% libc",
		}},
		"a graph shows hidden files": {func(o *Options) {
			o.Filter.Symbols, o.Graph = []string{"qsort", "swap"}, Graph{Style: FoldedGraph, CalleeFirst: true, Value: Period}
		}, []Field{Symbol}, []string{
			"70.00% 30.00% [.] qsort", "40 qsort;sort;main", "30 qsort;qsort;sort;main",
			"20.00% 0.00% [.] swap (inlined)", "20 swap (inlined);sort;main",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			opts := inclusive(c.keys...)
			c.change(&opts)
			checkRows(t, stackProfile(nested...), opts, c.want...)
		})
	}
}

func TestSampleWithoutStackCountsForItsRow(t *testing.T) {
	p := stackProfile("1 a app:main app:f", "3 a app:f")
	p.Samples[1].Stack = nil
	opts := inclusive(Symbol)
	opts.Graph.Style = TreeGraph
	checkRows(t, p, opts, "100.00% 100.00% [.] f", "|", "--25.00%--main", "f", "", "25.00% 0.00% [.] main", "|", "---main", "f", "")
}

// randomStacks returns enough samples to be folded in parts, with many ties.
func randomStacks(n int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	samples := make([]string, n)
	for i := range samples {
		samples[i] = fmt.Sprintf("%d comm%d", 1+random.IntN(2), random.IntN(3))
		for range 1 + random.IntN(5) {
			samples[i] += fmt.Sprintf(" lib%d:f%d", random.IntN(2), random.IntN(1+random.IntN(8)))
		}
	}
	return samples
}

func TestChildrenAgreeWithCounting(t *testing.T) {
	p := stackProfile(randomStacks(2 * minPart)...)
	want := map[string]uint64{}
	for _, s := range p.Samples {
		rows := map[string]bool{}
		for _, id := range s.Stack {
			f := p.Frames[id]
			rows[f.File.Name], rows[f.File.Name+s.Thread.Comm], rows[f.File.Name+s.Thread.Comm+f.Symbol] = true, true, true
		}
		for row := range rows {
			want[row] += s.Period
		}
	}
	opts := inclusive()
	opts.Levels = [][]Field{{DSO}, {Comm}, {Symbol}}
	r, err := Build(p, opts)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]uint64{}
	var path []string
	for _, row := range r.Tables[0].Rows {
		path = append(path[:row.Depth], row.DSO+row.Comm)
		if row.Symbol != nil {
			path[row.Depth] = row.Symbol.Name
		}
		got[strings.Join(path, "")] = row.Weights[0].Children
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestGraphsIgnoreTheProfilesOrder(t *testing.T) {
	samples := randomStacks(minPart)
	p := stackProfile(samples...)
	slices.Sort(samples)
	other := stackProfile(samples...)
	for _, style := range []GraphStyle{TreeGraph, FractalGraph, FoldedGraph} {
		opts := inclusive(Comm, Symbol)
		opts.Graph = Graph{Style: style, Value: Samples}
		if text(t, p, opts, TextOptions{}) != text(t, other, opts, TextOptions{}) {
			t.Errorf("style %d depends on the order of samples and frames", style)
		}
	}
}

func TestUnnamedCallers(t *testing.T) {
	p := stackProfile("50 a :garbage libc: libc:start gone: app:f", "50 a : bare: app:f")
	p.Unnamed = map[*dso.File]error{p.Files[0]: dso.ErrStripped, p.Files[1]: fs.ErrNotExist, p.Files[3]: dso.ErrStripped}
	r, err := Build(p, inclusive(DSO, Symbol))
	if err != nil {
		t.Fatal(err)
	}
	if want := []UnnamedFile{{p.Files[1], "gone", 12.5}}; !slices.Equal(r.Unnamed, want) {
		t.Errorf("got %v, want only the missing file's one frame in eight", r.Unnamed)
	}
}

func TestSourceKeys(t *testing.T) {
	p := stackProfile("4 a app:f", "3 a app:g", "2 a app:h", "1 a app:")
	p.Frames[0].Source, p.Frames[0].Line = "/src/a.c", 7
	p.Frames[1].Source, p.Frames[1].Line = "/lib/a.c", 7
	p.Frames[2].Address = 27
	checkRows(t, p, Options{Columns: by(SourceLine)}, "70.00% a.c:7", "20.00% h+11", "10.00% app[10]")
	checkRows(t, p, Options{Columns: by(SourceFile), FullSourcePath: true}, "40.00% /src/a.c", "30.00%", "30.00% /lib/a.c")
}

func TestGraphKeys(t *testing.T) {
	p := stackProfile("2 a app:f", "1 a app:f")
	p.Frames[0].Address, p.Frames[1].Address = 20, 27
	opts := Options{Columns: by(Symbol), Graph: Graph{Style: FoldedGraph, Key: GraphByAddress, Value: Period}}
	checkRows(t, p, opts, "100.00% [.] f", "2 f +4", "1 f +11")
	opts.Graph.Key = GraphByLine
	checkRows(t, p, opts, "100.00% [.] f", "3 f ??:0")
}

func TestLongGraphsArriveWholeOrFail(t *testing.T) {
	const chains = 40
	name := strings.Repeat("x", pieceSize/3)
	var samples []string
	lines := []string{"   100.00%  a\n"}
	for period := chains; period > 0; period-- {
		samples = append(samples, fmt.Sprintf("%d a app:%s app:f%d", period, name, period))
		lines = append(lines, fmt.Sprintf("%d %s;f%d\n", period, name, period))
	}
	want := strings.Join(lines, "")
	r, err := Build(stackProfile(samples...), Options{Columns: by(Comm), Graph: Graph{Style: FoldedGraph, Value: Period}})
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := r.WriteText(&got, TextOptions{Quiet: true}); err != nil || got.String() != want {
		t.Errorf("got %d bytes and error %v, want %d bytes", got.Len(), err, len(want))
	}
	reader, writer := io.Pipe()
	reader.Close()
	if err := r.WriteText(writer, TextOptions{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writing to a closed pipe gave %v", err)
	}
}

func TestStacksAreAskedForOnlyWhenShown(t *testing.T) {
	if needs := (Options{Inline: true, Graph: Graph{Key: GraphByAddress}}).ProfileOptions(); needs.Stacks || needs.Inline || needs.ByAddress || needs.ByLine {
		t.Errorf("a flat report asks for %+v", needs)
	}
	opts := inclusive(Symbol)
	opts.Filter.DSOs = []string{"app"}
	if needs := opts.ProfileOptions(); !needs.Stacks || needs.Named(&dso.File{Name: "libc"}) {
		t.Error("Children needs stacks, but no names of hidden files")
	}
	opts.Graph.Style = TreeGraph
	if opts.ProfileOptions().Named != nil {
		t.Error("a graph needs the names of all files")
	}
}

func BenchmarkGraphs(b *testing.B) {
	p := stackProfile(randomStacks(50_000)...)
	thread := p.Samples[0].Thread
	for i := range p.Samples {
		p.Samples[i].Thread = thread
	}
	opts := inclusive(Symbol)
	opts.Graph = Graph{Style: TreeGraph, MinPercent: 0.5}
	for b.Loop() {
		r, err := Build(p, opts)
		if err == nil {
			err = r.WriteText(io.Discard, TextOptions{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
