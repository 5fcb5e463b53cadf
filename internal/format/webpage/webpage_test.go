package webpage

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A sample is a stack by its names, outermost first. A name that ends in + is inlined.
type sample struct {
	origin int32
	period uint64
	names  []string
}

func pageOf(samples ...sample) *Page {
	s := &report.Stacks{
		Events:  []report.Event{{Name: "cycles"}},
		Origins: []report.Origin{{Comm: "server", TID: 1}, {Comm: "server", TID: 2}, {Comm: "shell", TID: 3}},
	}
	s.Labels = make([][]report.Label, len(s.Origins))
	var known []string
	for _, sample := range samples {
		stack := report.Stack{Origin: sample.origin, Weight: report.Weight{Samples: 1, Period: sample.period}}
		for _, name := range sample.names {
			if !slices.Contains(known, name) {
				plain, inlined := strings.CutSuffix(name, "+")
				known = append(known, name)
				s.Frames = append(s.Frames, report.Frame{Location: report.Location{Name: plain, Inlined: inlined}, DSO: "app"})
			}
			stack.Frames = append(stack.Frames, int32(slices.Index(known, name)))
		}
		s.Samples = append(s.Samples, stack)
		s.Events[0].Total.Period += sample.period
	}
	return &Page{Title: "perf.data", Stacks: s}
}

// smallPage has recursion, an inlined leaf, and a function with two callers.
func smallPage() *Page {
	return pageOf(
		sample{0, 40, []string{"main", "walk", "walk", "alloc"}},
		sample{0, 20, []string{"main", "walk", "hash+"}},
		sample{1, 30, []string{"main", "parse", "alloc"}},
		sample{2, 10, []string{"idle"}},
	)
}

func TestSameBytesEachTime(t *testing.T) {
	if !bytes.Equal(render(t, smallPage()), render(t, smallPage())) {
		t.Error("two pages of one profile differ")
	}
}

func TestInBrowser(t *testing.T) {
	b := startBrowser(t)
	b.run("zoom", testZoom)
	b.run("keys", testKeys)
	b.run("search", testSearch)
	b.run("table", testTable)
	b.run("calls", testCalls)
	b.run("threads", testThreads)
	b.run("long names", testLongNames)
	b.run("awkward names", testAwkwardNames)
	b.run("extremes", testExtremes)
	b.run("recordings", testRecordings)
}

func testZoom(b browser) {
	b.open(smallPage())
	wantTip := func(depth int, across float64, name, figures string) {
		b.t.Helper()
		x, y := b.box(depth, across)
		b.do(chromedp.MouseEvent("mouseMoved", x, y))
		b.want("#tip:not([hidden]) > :not(.file)", figures, name)
	}
	wantTip(2, 0.1, "walk", "60.00% · 2 samples · period 60")
	b.do(chromedp.MouseClickXY(b.box(2, 0.8)))
	b.want("#chosen", "parse")
	wantTip(2, 0.1, "parse", "30.00% · 1 sample · period 30")
	b.click("#reset")
	wantTip(3, 0.5, "hash (inlined)", "20.00% · 1 sample · period 20")
	b.click("#back")
	wantTip(3, 0.5, "alloc", "30.00% · 1 sample · period 30")
	b.click("#invert")
	wantTip(1, 0.1, "alloc", "70.00% · 2 samples · period 70")
	wantTip(2, 0.5, "parse", "30.00% · 1 sample · period 30")
}

func testKeys(b browser) {
	b.open(smallPage())
	b.shortcut("/")
	b.press(kb.Tab + kb.ArrowDown + kb.ArrowDown + kb.ArrowRight + kb.Enter)
	b.want("#status", "30.00% · 1 sample · period 30 · parse")
	b.want("#back:enabled", "Back")
	b.press(kb.Backspace)
	b.want("#status", "100.00% · 4 samples · period 100 · all")
	b.shortcut("f")
	b.press(strings.Repeat(kb.Tab, 5) + kb.Home + kb.ArrowDown)
	b.want("#chosen", "walk")
	b.press(kb.Escape)
	b.want("#calls:not([hidden])")
}

func testSearch(b browser) {
	b.open(smallPage())
	for query, want := range map[string]string{"walk": "60", "walk|alloc": "90", "^i": "10", "Walk": "0", "(": "0"} {
		b.set("#search", "value", query)
		b.want("#matched", want+".00% matched")
	}
	b.set("#search", "value", "walk|idle")
	if walk, idle, parse := b.color(2, 0.5), b.color(1, 0.99), b.color(2, 0.88); walk != idle || walk == parse {
		b.t.Errorf("the matches are painted %s and %s, and another box %s", walk, idle, parse)
	}
}

func testTable(b browser) {
	b.open(smallPage())
	b.want("#rows .row", "70.00% 70.00% alloc app", "20.00% 60.00% walk app", "10.00% 10.00% idle app",
		"– 90.00% main app", "– 30.00% parse app", "– 20.00% hash app")
	b.click("[data-key=total]")
	b.want("#rows .own", "main", "alloc", "walk", "parse", "hash", "idle")
	b.click("[data-key=name]")
	b.click("[data-key=name]")
	b.want("#rows .own", "walk", "parse", "main", "idle", "hash", "alloc")
	b.shortcut("f")
	b.press("al")
	b.want("#rows .own", "walk", "alloc")
}

func testCalls(b browser) {
	b.open(smallPage())
	b.click("#rows .row")
	b.want("#callers .row", "40.00% walk", "30.00% parse")
	b.want("#callees .row")
	b.click("#callers .row")
	b.want("#callers .row", "60.00% main", "40.00% walk")
	b.want("#callees .row", "40.00% walk", "40.00% alloc", "20.00% hash")
}

func testThreads(b browser) {
	b.open(smallPage())
	b.want("#thread option", "All (3 threads)", "server (90.00%)", "shell (10.00%)", "server 1 (60.00%)", "server 2 (30.00%)", "shell 3 (10.00%)")
	b.set("#thread", "selectedIndex", 1)
	b.want("#total", "3 samples · period 90 · 90.00% of the event")
	b.set("#thread", "selectedIndex", 4)
	b.want("#rows .own", "alloc", "main", "parse")
}

func testLongNames(b browser) {
	var samples []sample
	var shown, own []string
	for i, c := range []struct{ full, scope, own string }{
		{"std::vector<std::pair<int, a::B>, std::allocator<int> >::push_back", "std::vector::", "push_back"},
		{"std::operator<< <std::char_traits<char> >", "std::", "operator<<"},
		{"(anonymous namespace)::Less<int>::operator()", "{anon}::", "Less::operator()"},
		{"<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop", "alloc::vec::Vec::", "drop"},
		{"core::ptr::drop_in_place::<fn() -> u8>", "core::ptr::", "drop_in_place"},
		{"index::main::{{closure}}", "index::", "main::{{closure}}"},
		{"net/http.(*conn).serve.func1", "net/http.(*conn).", "serve.func1"},
		{"slices.Sort[go.shape.[]int,go.shape.int]", "slices.", "Sort"},
		{"copy_page.isra.0", "", "copy_page.isra.0"},
		{"JS:*run /app/main.js:3", "", "JS:*run /app/main.js:3"},
	} {
		samples = append(samples, sample{0, uint64(100 - i), []string{c.full}})
		shown, own = append(shown, c.scope+c.own), append(own, c.own)
	}
	b.open(pageOf(samples...))
	b.want("#rows .name", shown...)
	b.want("#rows .own", own...)
}

func testAwkwardNames(b browser) {
	const name = "</script></title><!-- <img src=x> \"'`&amp; {{data}} é\\ \x1b[1m\xff\u202e"
	const shown = "</script></title><!-- <img src=x> \"'`&amp; {{data}} é" + `\ \x1b[1m\xff\xe2\x80\xae`
	p := pageOf(sample{0, 1, []string{"main", name}})
	p.Title, p.Facts, p.Warnings = name, []Fact{{name, name}}, []string{name + "\nmore"}
	p.Stacks.Events[0].Name, p.Stacks.Origins[0].Comm, p.Stacks.Frames[1].DSO = name, name, name
	b.open(p)
	b.click("#rows .row")
	for _, selector := range []string{"h1", "dt", "dd", "#event option", "#chosen", "#rows .row:first-child .file"} {
		b.want(selector, shown)
	}
	b.want("title", shown+" · perfrep")
	b.want("#warnings pre", shown+"\nmore")
	b.want("[label=Commands] option", shown+" (100.00%)")
	b.want("img")
	b.set("#search", "value", `\ \x1b[1m`)
	b.want("#matched", "100.00% matched")
}

func testExtremes(b browser) {
	b.open(pageOf())
	b.want("#total", "0 samples · period 0")

	samples := []sample{{0, 1 << 50, slices.Repeat([]string{"deep"}, 5000)}}
	for i := range 1000 {
		samples = append(samples, sample{0, uint64(1000 - i), []string{"deep", fmt.Sprint("f", i)}})
	}
	b.open(pageOf(samples...))
	b.want("#total", "1,001 samples · period 1,125,899,907,343,124")
	b.click("#rows .row")
	b.want("#callees .note", "901 more")
	b.press(kb.End)
	b.want("#rows [aria-selected=true] .own", "f999")
	if rows := len(b.texts("#rows .row")); rows > 50 {
		b.t.Errorf("%d rows are elements", rows)
	}
}

// testRecordings compares each event's total with the one that perf reported.
func testRecordings(b browser) {
	for _, name := range []string{"callchains", "two-events"} {
		perf, err := os.ReadFile(testenv.Fixture(name + ".report"))
		if err != nil {
			b.t.Fatal(err)
		}
		totals := regexp.MustCompile(`Event count \(approx.\): (\d+)`).FindAllSubmatch(perf, -1)
		b.open(&Page{Stacks: readStacks(b.t, testenv.Fixture(name+".data"))})
		if events := b.texts("#event option"); len(events) != len(totals) {
			b.t.Fatalf("%s: the events are %q; perf has %d", name, events, len(totals))
		}
		for i, total := range totals {
			b.set("#event", "selectedIndex", i)
			if got := b.texts("#total")[0]; !strings.HasSuffix(strings.ReplaceAll(got, ",", ""), "period "+string(total[1])) {
				b.t.Errorf("%s, event %d: %q; perf has %s", name, i, got, total[1])
			}
		}
	}
}

func readStacks(t *testing.T, path string) *report.Stacks {
	t.Helper()
	recording, err := perfdata.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer recording.Close()
	var opts report.Options
	p, err := profile.Read(recording, opts.StackProfileOptions())
	if err != nil {
		t.Fatal(err)
	}
	stacks, err := report.BuildStacks(p, opts)
	if err != nil {
		t.Fatal(err)
	}
	return stacks
}
