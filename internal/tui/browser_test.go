package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/annotate/listing"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

var defaultColumns = []report.Field{report.Children, report.Overhead, report.Comm, report.DSO, report.Symbol}

// A user works a browser on a simulated screen.
type user struct {
	testing.TB
	*Browser
	screen tcell.SimulationScreen
}

func readProfile(t testing.TB, path string, search dso.Search) (*profile.Profile, Options) {
	t.Helper()
	opts := Options{Report: report.Options{Columns: defaultColumns, Inline: true}, Stacks: true, Children: true, Listing: listing.Options{Source: true}}
	needs := Needs(opts.Report)
	needs.Search, needs.DWARFOnly = search, true
	p, err := profile.ReadFile(path, needs)
	if err == nil {
		opts.Annotator, err = annotate.New(p, annotate.Files{Search: search}, annotate.Options{Prefix: testenv.Fixture("src"), PrefixStrip: 99})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { opts.Annotator.Close() })
	return p, opts
}

func newUser(t testing.TB, p *profile.Profile, opts Options) *user {
	t.Helper()
	b, err := New(p, opts)
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t, b, tcell.NewSimulationScreen("UTF-8")}
	if err := u.screen.Init(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(u.screen.Fini)
	u.screen.SetSize(80, 24)
	u.draw(u.screen, false)
	return u
}

func browseFixture(t *testing.T, name string) *user {
	t.Helper()
	p, opts := readProfile(t, testenv.Fixture(name), dso.Search{SymFS: testenv.Fixture("bin"), Flat: true})
	return newUser(t, p, opts)
}

// browseStacks takes lines such as "30 main parse", with the callers first.
func browseStacks(t *testing.T, stacks ...string) *user {
	t.Helper()
	p := &profile.Profile{Header: &perfdata.Header{Events: []*perfdata.Event{{Name: "cycles"}}}}
	app, kernel := &dso.File{Name: "app"}, &dso.File{Name: "[kernel.kallsyms]", Kind: dso.Kernel}
	thread := &profile.Thread{Comm: "app", PID: 7, TID: 7}
	for _, stack := range stacks {
		words, s := strings.Fields(stack), profile.Sample{Thread: thread}
		if _, err := fmt.Sscan(words[0], &s.Count); err != nil {
			t.Fatal(err)
		}
		for _, name := range slices.Backward(words[1:]) {
			frame := profile.Frame{File: app, Mode: perfdata.ModeUser, Symbol: name}
			if strings.HasPrefix(name, "sys_") {
				frame.File, frame.Mode = kernel, perfdata.ModeKernel
			}
			s.Stack, p.Frames = append(s.Stack, profile.FrameID(len(p.Frames))), append(p.Frames, frame)
		}
		s.Frame, s.Period = s.Stack[0], s.Count
		p.Samples = append(p.Samples, s)
	}
	return newUser(t, p, Options{Report: report.Options{Columns: defaultColumns}, Stacks: true, Children: true})
}

func browseExample(t *testing.T) *user {
	t.Helper()
	return browseStacks(t, "50 main parse lex", "20 main parse parse lex", "20 main write flush sys_write", "10 main")
}

// keys presses keys, waits for each one's work, and draws.
func (u *user) keys(keys string) *user {
	for key := range strings.FieldsSeq(keys) {
		u.press(key)
		u.settle()
	}
	return u
}

func (u *user) settle() {
	for u.waiting != nil {
		(<-u.finished)()
	}
	if !u.done() {
		u.draw(u.screen, false)
	}
}

func (u *user) clickAt(x, y int) *user {
	u.handle(tcell.NewEventMouse(x, y, tcell.ButtonPrimary, 0))
	u.handle(tcell.NewEventMouse(x, y, tcell.ButtonNone, 0))
	u.settle()
	return u
}

// text returns the screen with runs of blanks as one, and with @ before a line that starts highlighted.
func (u *user) text() string {
	var lines []string
	width, height := u.screen.Size()
	for y := range height {
		var line strings.Builder
		for x := range width {
			cell, style, _ := u.screen.Get(x, y)
			if x == 0 && y > 0 && style == reverse {
				line.WriteString("@ ")
			}
			line.WriteString(cell)
		}
		lines = append(lines, strings.Join(strings.Fields(line.String()), " "))
	}
	return strings.Join(lines, "\n")
}

// sees checks that the screen has some lines, one after the other.
func (u *user) sees(lines ...string) *user {
	u.Helper()
	if want := strings.Join(lines, "\n"); !strings.Contains(u.text(), want) {
		u.Fatalf("the screen lacks\n%s\nIt is:\n%s", want, u.text())
	}
	return u
}

func (u *user) lacks(text string) *user {
	u.Helper()
	if strings.Contains(u.text(), text) {
		u.Fatalf("the screen has %q:\n%s", text, u.text())
	}
	return u
}

func TestCalleesAndCallersUnfold(t *testing.T) {
	u := browseExample(t).sees("@ + 100.00% 10.00% app app [.] main", "+ 70.00% 70.00% app app [.] lex")
	u.keys("Enter").sees("[.] main", "+ 70.00% -> parse", "+ 20.00% -> write")
	u.keys("Enter e").sees("- 70.00% -> parse", "50.00% -> lex", "- 20.00% -> parse", "-> lex", "- 20.00% -> write", "-> flush", "-> sys_write")
	u.keys("Down Down Left").sees("@ + 70.00% -> parse")
	u.keys("C Down i e").sees("[.] lex", "- 70.00% <- parse", "50.00% <- main", "- 20.00% <- parse", "<- main")
	u.keys("C Down Enter").sees("[.] parse", "50.00% <- main", "+ 20.00% <- parse")
	u.keys("E End").sees("@ 20.00% <- main")
}

func TestChildrenSwitchOff(t *testing.T) {
	u := browseExample(t).keys("c").sees("Overhead Command").lacks("parse")
	u.keys("Enter").sees("- 70.00% app app [.] lex", "+ 70.00% <- parse")
}

func TestSearchAndZoom(t *testing.T) {
	u := browseExample(t).keys("/ w r").sees("[.] write").sees("[k] sys_write").lacks("main")
	u.keys("Enter k").sees("20 of 100 samples of cycles | file [kernel.kallsyms] | /wr").lacks("[.] write")
	u.keys("F").sees("100.00% 100.00% app [kernel.kallsyms] [k] sys_write")
	u.keys("F Esc Esc").sees("main").lacks("file ")
	u.keys("Home t").sees("thread 7:app").keys("t").lacks("thread")
	u.keys("j k").sees("@ + 100.00%").lacks("file ")
	u.keys("/ z z Enter").sees("No samples match").keys("Enter a d t End e f Down Esc Esc q")
}

func TestFlameGraph(t *testing.T) {
	u := browseExample(t).keys("f")
	u.sees("|parse " + strings.Repeat("-", 56-len("|parse ")) + "|write " + strings.Repeat("-", 16-len("|write ")) + "\n")
	u.keys("Down Down Right").sees("20.00% write in app")
	u.keys("Enter").lacks("parse").keys("Esc / l e x Enter n").sees("50.00% lex in app").sees("*lex")
	u.keys("i Down").sees("70.00% lex in app")
	u.keys("K").sees("20.00% all").keys("q").sees("file [kernel.kallsyms]").lacks("[.] main")
}

func TestMouse(t *testing.T) {
	u := browseExample(t).clickAt(5, 4).sees("@ + 70.00% 0.00% app app [.] parse")
	u.clickAt(5, 4).sees("50.00% -> lex")
	u.keys("f").clickAt(60, 3).sees("20.00% write in app").clickAt(60, 3).lacks("parse")
}

func TestEvents(t *testing.T) {
	browseFixture(t, "two-events.data").sees("cpu-clock").sees("(1 of 2)").keys("Tab").sees("page-faults").keys("Backtab").sees("(1 of 2)")
}

func TestNamesStayText(t *testing.T) {
	u := browseStacks(t, "1 a\x1b[2J\u202e 漢字\x9b")
	u.warnings = []string{"bad \x1b]0;title\a"}
	for _, keys := range []string{"E", "f Down", "q w"} {
		if u.keys(keys).sees(`\x1b`); strings.ContainsAny(u.text(), "\x1b\a\u202e\u009b") {
			t.Errorf("after %s: %q", keys, u.text())
		}
	}
}

func TestAnnotation(t *testing.T) {
	u := browseFixture(t, "callchains.data").keys("c a").sees("step | workers").sees(annotate.SkidNote)
	v := u.top().(*annotationView)
	hottest := slices.MaxFunc(v.Instructions, func(a, b annotate.Instruction) int { return int(a.Costs.Of(0).Samples) - int(b.Costs.Of(0).Samples) })
	atHottest := fmt.Sprintf("@ %.2f %x:", 100*float64(hottest.Costs.Of(0).Period)/float64(v.Total.Of(0).Period), hottest.Address)
	u.sees(atHottest).keys("Tab").lacks(atHottest).keys("Home H").sees(atHottest)
	u.keys("#").sees(fmt.Sprintf("@ %d %x:", hottest.Costs.Of(0).Samples, hottest.Address)).keys("#")
	u.keys("S").sees("workers.c").lacks(fmt.Sprintf("%x:", hottest.Address)).keys("Enter").sees(atHottest)

	jump := slices.IndexFunc(v.Instructions, func(in annotate.Instruction) bool {
		return in.Destination != nil && in.Destination.Function == v.Function
	})
	v.goTo(v.rowOf[jump])
	u.keys("Enter").sees(fmt.Sprintf(" %x:", v.Instructions[jump].Destination.Address))
	if got := v.Instructions[v.instruction()].Address; got != v.Instructions[jump].Destination.Address {
		t.Errorf("the jump led to %x", got)
	}
	if u.keys("Esc"); v.instruction() != jump {
		t.Errorf("Esc led to instruction %d, not %d", v.instruction(), jump)
	}
	u.keys("q c / m a i n Enter a").sees("main | workers").keys("Home / c a l l Enter Enter")
	if callee := u.top().(*annotationView); len(u.views) != 3 || callee.Name == "main" {
		t.Errorf("the call wasn't followed:\n%s", u.text())
	}
}

func TestAnnotationCountsJumps(t *testing.T) {
	u := browseFixture(t, "callchains.data").keys("c a").lacks("taken")
	v, p := u.top().(*annotationView), u.sums.Profile
	if Needs(u.options.Report).Branches != profile.CountBranches {
		t.Error("the browser doesn't ask for branches to be counted")
	}
	jump := slices.IndexFunc(v.Instructions, func(in annotate.Instruction) bool {
		return in.Destination != nil && in.Destination.Function == v.Function
	})
	file, thread := v.Function.File, p.Samples[0].Thread
	at := v.Function.Start + dso.Offset(v.Instructions[jump].Address-v.Instructions[0].Address)
	next := at + dso.Offset(len(v.Instructions[jump].Bytes))
	p.Branches = []profile.BranchCount{{Thread: thread, FromFile: file, From: at, Taken: 30, Mispredicted: 2}}
	p.Blocks = []profile.BlockCount{
		{Thread: thread, File: file, First: at, Last: at, Count: 30},
		{Thread: thread, File: file, First: at, Last: next, Count: 10},
	}
	u = newUser(t, p, u.options)
	u.screen.SetSize(120, 24)
	u.keys("c a / t a k e n Enter").sees("# taken 30 (75.0%), mispredicted 2")
	if got := u.top().(*annotationView).instruction(); got != jump {
		t.Errorf("the counts are on instruction %d, not %d", got, jump)
	}
}

func TestFiguresThatAreNotSummedAreRefused(t *testing.T) {
	kernelShare, _ := report.FieldNamed("overhead_sys")
	opts := Options{Report: report.Options{Columns: []report.Field{report.Overhead, kernelShare, report.Symbol}}}
	if _, err := New(browseExample(t).sums.Profile, opts); err == nil || !strings.Contains(err.Error(), "overhead_sys") {
		t.Errorf("got error %v", err)
	}
}

func TestAnyKeyAtAnySize(t *testing.T) {
	keys := strings.Fields("Enter Down Right e PgDn End Left > E i c Up d t T K F Tab Esc PgUp Home < n N H S s p # v + C")
	for _, size := range [][2]int{{1, 1}, {5, 3}, {80, 24}} {
		u := browseFixture(t, "callchains.data")
		u.screen.SetSize(size[0], size[1])
		for _, view := range []string{"", "f", "a", "?"} {
			for _, key := range keys {
				if len(u.views) == 1 {
					u.keys(view)
				}
				u.keys(key).clickAt(0, 1)
			}
			u.views = u.views[:1]
		}
		if !u.keys("q").done() {
			t.Error("q didn't quit")
		}
	}
}

func TestHelpFits(t *testing.T) {
	for line := range strings.Lines(helpLines[0]) {
		if len(strings.TrimSpace(line)) > 78 {
			t.Errorf("too long: %s", line)
		}
	}
	browseExample(t).keys("?").sees("Invert").keys("End").sees("hottest").keys("q").sees("[.] main")
}
