package webpage_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/format/webpage"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A sample is a stack by its names, outermost first. A name that ends in + is inlined.
type sample struct {
	origin int32
	period uint64
	names  []string
}

func pageOf(samples ...sample) *webpage.Page {
	app := &dso.File{Name: "app"}
	p := &profile.Profile{Header: &perfdata.Header{Events: []*perfdata.Event{{Name: "cycles"}}}, Files: []*dso.File{app}}
	threads := []*profile.Thread{{Comm: "server", TID: 1}, {Comm: "server", TID: 2}, {Comm: "shell", TID: 3}}
	var known []string
	for _, sample := range samples {
		s := profile.Sample{Thread: threads[sample.origin], Count: 1, Period: sample.period}
		for _, name := range sample.names {
			plain, inlined := strings.CutSuffix(name, "+")
			if !slices.Contains(known, name) {
				known = append(known, name)
				p.Frames = append(p.Frames, profile.Frame{File: app, Mode: perfdata.ModeUser, Symbol: plain, Plain: true, Inlined: inlined})
			}
			id := profile.FrameID(slices.Index(known, name))
			if s.Stack = append(s.Stack, id); !inlined {
				s.Frame = id
			}
		}
		slices.Reverse(s.Stack)
		p.Samples = append(p.Samples, s)
	}
	return &webpage.Page{Title: "perf.data", Profile: p}
}

// smallPage has recursion, an inlined leaf, and a function with two callers.
func smallPage() *webpage.Page {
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
	b.run("inverting", testInverting)
	b.run("strip", testStrip)
	b.run("instances", testInstances)
	b.run("address", testAddress)
	b.run("narrow", testNarrow)
	b.run("recordings", testRecordings)
	b.run("spans", testSpans)
	b.run("waits", testWaits)
	b.run("filters", testFilters)
	b.run("code", testCode)
	b.run("no stacks", testNoStacks)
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
	b.travel(func() { b.click("#back") })
	wantTip(3, 0.5, "alloc", "30.00% · 1 sample · period 30")
	b.click("#reset")
	b.click("#invert")
	wantTip(1, 0.1, "alloc", "70.00% · 2 samples · period 70")
	wantTip(2, 0.5, "parse", "30.00% · 1 sample · period 30")
}

func testKeys(b browser) {
	b.open(smallPage())
	b.shortcut("/")
	b.press("al" + kb.Enter)
	b.want("#chosen", "alloc")
	b.press(kb.Enter)
	b.want("#status", "60.00% · 2 samples · period 60 · walk")
	b.press(kb.Escape)
	b.wantFocus("flame")
	b.press(kb.ArrowRight + kb.Enter)
	b.want("#chosen", "parse")
	b.shortcut("f")
	b.press(kb.Enter + kb.Home)
	b.want("#chosen", "alloc")
	b.travel(func() { b.press(kb.Backspace) })
	b.want("#chosen", "parse")
	b.press(kb.Tab + kb.Tab + kb.Enter) // the caller, main
	b.wantFocus("callees")
	evaluate[bool](b, `document.getElementById("close").focus(), true`)
	b.press(kb.Enter)
	b.want("#details:not([hidden])")
	b.wantFocus("table")
}

func testSearch(b browser) {
	b.open(smallPage())
	matches := func(shares map[string]string) {
		for query, want := range shares {
			b.set("#search", "value", query)
			b.want("#matched", want)
		}
	}
	const none = "0.00% matched"
	matches(map[string]string{"walk ": "60.00% matched", "hash (inlined)": "20.00% matched", "walk|alloc": none, "[idle]": none, "idle()": none, "Walk": none, "(": "20.00% matched"})
	b.click("#searchPattern")
	matches(map[string]string{"walk|alloc": "90.00% matched", "^i": "10.00% matched", "(": "not a regular expression"})
	b.set("#search", "value", "walk|idle")
	if walk, idle, parse := b.color(2, 0.5), b.color(1, 0.99), b.color(2, 0.88); walk != idle || walk == parse {
		b.t.Errorf("the matches are painted %s and %s, and another box %s", walk, idle, parse)
	}
}

func testTable(b browser) {
	b.open(smallPage())
	b.want("#rows .row", "70.00% 70.00% alloc app", "20.00% 60.00% walk app", "10.00% 10.00% idle app",
		"– 90.00% main app", "– 30.00% parse app", "– 20.00% hash (inlined) app")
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
	b.want("#callees .row", "40.00% alloc", "40.00% walk", "20.00% hash (inlined)")
}

func testThreads(b browser) {
	b.open(smallPage())
	b.want("#thread option", "All (3 threads)", "server (90.00%)", "shell (10.00%)", "server 1 (60.00%)", "server 2 (30.00%)", "shell 3 (10.00%)")
	b.set("#thread", "selectedIndex", 1)
	b.want("#total", "3 samples · period 90 · 90.00% of the event")
	b.set("#thread", "selectedIndex", 4)
	b.want("#rows .own", "alloc", "main", "parse")
	b.click("#rows .row")
	b.set("#thread", "selectedIndex", 3)
	b.want("#callers .row", "40.00% walk")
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
	p.Title, p.Facts, p.Warnings = name, []webpage.Fact{{Name: name, Value: name}}, []string{name + "\nmore"}
	p.Profile.Header.Events[0].Name, p.Profile.Samples[0].Thread.Comm, p.Profile.Files[0].Name, p.Filters = name, name, name, []string{name}
	b.open(p)
	b.click("#rows .row")
	for _, selector := range []string{"h1", "dt", "dd", "#event option", "#chosen", ".filters code", "#rows .row:first-child .file"} {
		b.want(selector, shown)
	}
	b.want("title", shown+" · perfrep")
	b.want("#warnings pre", shown+"\nmore")
	b.want("[label^=Commands] option", shown+" (100.00%)")
	b.want("img")
	b.set("#search", "value", `\ \x1b[1m`)
	b.want("#matched", "100.00% matched")
}

func testExtremes(b browser) {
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

func testInverting(b browser) {
	b.open(smallPage())
	b.click("#invert")
	b.do(chromedp.MouseClickXY(b.box(1, 0.8)))
	b.want("#status", "20.00% · 1 sample · period 20 · walk") // its Self, with what was inlined
	b.click("#invert")
	b.want("#status", "20.00% · 1 sample · period 20 · all that ends in walk")
	b.click("#reset")
	b.do(chromedp.MouseClickXY(b.box(2, 0.8)))
	b.click("#invert")
	b.want("#status", "30.00% · 1 sample · period 30 · all under parse")
	b.click("#invert")
	b.want("#status", "30.00% · 1 sample · period 30 · parse")
}

func testStrip(b browser) {
	samples := []sample{{0, 4000, []string{"main"}}}
	for i := range 4000 {
		samples = append(samples, sample{0, 1, []string{fmt.Sprintf("f%04d", i)}})
	}
	b.open(pageOf(samples...))
	b.do(chromedp.MouseClickXY(b.box(1, 0.9)), chromedp.MouseEvent("mouseMoved", 0, 0))
	x, y := b.box(1, 0.99)
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
	if tip := b.texts("#tip code"); len(tip) != 1 || !regexp.MustCompile(`^3,\d+ small calls$`).MatchString(tip[0]) {
		b.t.Errorf("the opened strip ends in %q", tip)
	}
}

func testInstances(b browser) {
	const long = "core::ptr::drop_in_place<std::sync::Arc<std::sync::Mutex<std::collections::HashMap<u64, alloc::vec::Vec<Option<%s>>>>>>"
	var samples []sample
	for _, name := range []string{fmt.Sprintf(long, "Tree"), "core::ptr::drop_in_place<z::Apple>", fmt.Sprintf(long, "Leaf"), "core::ptr::drop_in_place<a::Zebra>"} {
		samples = append(samples, sample{0, 1, []string{name}})
	}
	b.open(pageOf(samples...))
	b.click("[data-key=name]")
	b.want("#rows .own", "drop_in_place<Apple>", "drop_in_place<Arc<Mut…u64, Vec<Option<Leaf>>>>>>", "drop_in_place<Arc<Mut…u64, Vec<Option<Tree>>>>>>", "drop_in_place<Zebra>")
}

func testAddress(b browser) {
	b.open(smallPage())
	view := func() string {
		return strings.Join(b.texts("#total, #matched, #status, #chosen, #rows, [aria-pressed=true]"), "|")
	}
	b.set("#thread", "selectedIndex", 1)
	b.set("#search", "value", "p")
	before := view()
	b.click("#invert")
	b.do(chromedp.MouseClickXY(b.box(1, 0.1)))
	after := view()
	for _, step := range []struct{ distance, want string }{{"-2", before}, {"2", after}} {
		if b.travel(func() { evaluate[bool](b, `history.go(%s), true`, step.distance) }); view() != step.want || before == after {
			b.t.Errorf("after %s steps the view is\n%s, want\n%s", step.distance, view(), step.want)
		}
	}
	address := evaluate[string](b, `location.href`)
	if b.visit(address); view() != after {
		b.t.Errorf("%s shows\n%s, want\n%s", address, view(), after)
	}
	b.visit(address + "&zoom=x_y&function=99&span=a&event=none&sort=self2&comm=&inverted=")
	b.want("#status", "70.00% · 2 samples · period 70 · all that ends in alloc")
}

func testNarrow(b browser) {
	b.do(chromedp.EmulateViewport(800, 600))
	defer b.do(chromedp.EmulateViewport(1280, 720))
	p := pageOf(sample{0, 1, []string{"main", strings.Repeat("std::vector<int>::", 200) + "at"}})
	p.Title = strings.Repeat("folder/", 20)
	b.open(p)
	b.click("#rows .row")
	outside := evaluate[[]string](b, `[...document.querySelectorAll("h1, button, #flame, #table, #callers, #chosen")].filter(e => {
		const box = e.getBoundingClientRect();
		return box.right > innerWidth || box.bottom > innerHeight || e.matches("h1") && e.scrollWidth > e.clientWidth || e.id === "chosen" && box.height > 50;
	}).map(e => e.id || e.tagName)`)
	if len(outside) > 0 {
		b.t.Errorf("%q don't fit", outside)
	}
}
