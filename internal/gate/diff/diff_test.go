package diff

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// stacks is a run's samples by their stacks, such as "app:main;libc.so:memcpy".
type stacks map[string]uint64

func (s stacks) with(changes stacks) stacks {
	changed := maps.Clone(s)
	maps.Copy(changed, changes)
	return changed
}

// recording returns a run whose samples are a millisecond each. It starts at a second, and waits for some milliseconds.
func (s stacks) recording(withStacks bool, second, waits uint64) *saved.Input {
	p := &profile.Profile{Header: &perfdata.Header{Events: []*perfdata.Event{{Name: "cpu-clock"}}}}
	thread := &profile.Thread{Comm: "app"}
	for stack, count := range s {
		sample := profile.Sample{Thread: thread, Count: count, Period: count * 1e6}
		for frame := range strings.SplitSeq(stack, ";") {
			name, symbol, _ := strings.Cut(frame, ":")
			file := &dso.File{Name: name, Path: "/" + name}
			sample.Frame = profile.FrameID(len(p.Frames))
			p.Files, p.Frames = append(p.Files, file), append(p.Frames, profile.Frame{File: file, Symbol: symbol, Mode: perfdata.ModeUser})
			if withStacks {
				sample.Stack = append([]profile.FrameID{sample.Frame}, sample.Stack...)
			}
		}
		if count > 0 {
			p.Samples, p.Stats.Duration = append(p.Samples, sample), p.Stats.Duration+time.Duration(sample.Period)
		}
	}
	p.Header.FirstSample, p.Header.LastSample = second*1e9, second*1e9+1
	p.Stats.Duration += time.Duration(waits * 1e6)
	return &saved.Input{Profile: p}
}

// A trial is five runs a side, recorded in turns unless it says otherwise.
type trial struct {
	base, head      stacks
	headWaits       uint64
	flat, baseFirst bool
	Options
}

func (tr trial) compare(t *testing.T) *Result {
	t.Helper()
	var runs Runs
	for i := range uint64(5) {
		baseAt, headAt := 2*i+1, 2*i+2
		if tr.baseFirst {
			baseAt, headAt = i+1, i+6
		}
		runs.Add(Base, fmt.Sprint("b", i), tr.base.recording(!tr.flat, baseAt, 10+i))
		runs.Add(Head, fmt.Sprint("h", i), tr.head.recording(!tr.flat, headAt, 14-i+tr.headWaits))
	}
	tr.Thresholds = verdict.Defaults
	r, err := Compare(&runs, tr.Options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

var program = stacks{
	"app:main;app:read": 2000, "app:main;app:plan": 2000, "app:main;app:emit": 1500, "app:main;app:emit;libc.so:memcpy": 500,
	"app:main;libfoo.so:foo": 1000, "app:main;libfoo.so:foo;libc.so:memcpy": 100, "app:main;libfoo.so:bar": 900,
}

func TestFirstLine(t *testing.T) {
	inLibrary := Options{Report: report.Options{Filter: report.Filter{DSOs: []string{"libfoo.so"}}}}
	copiesMore := program.with(stacks{"app:main;libfoo.so:foo;libc.so:memcpy": 2100})
	slower, twice := stacks{}, stacks{}
	for stack, count := range program {
		slower[stack], twice[stack] = count*11/10, 2*count
	}
	for name, c := range map[string]struct {
		trial
		verdict Verdict
		start   string
	}{
		"a slower function": {
			trial{head: program.with(stacks{"app:main;app:plan": 2400}), baseFirst: true},
			Regression, "Regression: plan costs 20.0% more, or 400 ms (5.0% of the total)",
		},
		"a busier caller": {
			trial{head: copiesMore},
			Regression, "Regression: foo spends 2.00 s more in memcpy (25.0% of the total); the total is up 25.0%; wall time is up 25.0%, from 8.01 s to 10.0 s.",
		},
		"a library's callee": {
			trial{head: copiesMore, Options: inLibrary},
			Regression, "Regression: foo spends 2.00 s more in memcpy (100% of the filtered total)",
		},
		"a library's callee, without stacks": {
			trial{head: copiesMore, flat: true, Options: inLibrary},
			Pass, "No regression within the filter, but one outside it: memcpy costs 333% more",
		},
		"the harness's callee": {
			trial{head: program.with(stacks{"app:main;app:emit;libc.so:memcpy": 2500}), Options: inLibrary},
			Pass, "No regression within the filter, but one outside it: emit spends 2.00 s more in memcpy",
		},
		"all slower":             {trial{head: slower}, Regression, "Regression: the total is up 10.0%, and no function stands out"},
		"a sleep":                {trial{head: program, headWaits: 800}, Regression, "Regression: wall time is up 10.0%, from 8.01 s to 8.81 s."},
		"a sleep, with a filter": {trial{head: program, headWaits: 800, Options: inLibrary}, Regression, "Regression: wall time is up 10.0%"},
		"a sleep, beside a busier harness": {
			trial{head: program.with(stacks{"app:main;app:read": 9000}), headWaits: 800, Options: inLibrary}, Regression, "Regression: wall time",
		},
		"a sleep, not in turns": {trial{head: program, headWaits: 800, baseFirst: true}, Pass, "No regression found."},
		"a sleep, not paired":   {trial{head: program, headWaits: 800, Options: Options{Pairing: Unpaired}}, Pass, "No regression found."},
		"only sleeps":           {trial{base: stacks{}, head: stacks{"app:main": 1}, headWaits: 800, Options: Options{Pairing: Paired}}, Regression, "Regression: wall time"},
		"a split": {
			trial{head: program.with(stacks{"app:main;app:plan": 500, "app:main;app:plan;app:walk": 1500})},
			Pass, "No regression: cost moved from plan to walk.",
		},
		"a split, and slower": {
			trial{head: program.with(stacks{"app:main;app:plan": 500, "app:main;app:plan;app:walk": 2100})},
			Regression, "Regression: walk took cost from plan, and adds 600 ms to it (7.5% of the total)",
		},
		"a new wrapper, with children": {
			trial{head: program.with(stacks{"app:main;app:read": 0, "app:main;app:wrap;app:read": 2000}), Options: Options{Children: true}},
			Pass, "No regression found.",
		},
		"a new function, with children": {
			trial{head: program.with(stacks{"app:main;app:read;app:sum": 400}), Options: Options{Children: true}},
			Regression, "Regression: sum is new and costs 400 ms",
		},
		"more rounds in a fixed time": {trial{head: twice, Options: Options{FixedTime: true}}, Pass, "No regression found in any share."},
		"a larger share of a fixed time": {
			trial{head: program.with(stacks{"app:main;app:plan": 4000}), Options: Options{FixedTime: true}},
			Regression, "Regression: plan costs 99.9% more",
		},
	} {
		if c.base == nil {
			c.base = program
		}
		r := c.compare(t)
		text := r.Text(false)
		if r.Verdict() != c.verdict || !strings.HasPrefix(text, c.start) || strings.Contains(text, "improved") {
			t.Errorf("%s: want %s and %q, got:\n%s", name, c.verdict, c.start, text)
		}
	}
}

func TestOneRunASideAdmitsWhatItCannotShow(t *testing.T) {
	var runs Runs
	runs.Add(Base, "b", program.recording(true, 1, 0))
	runs.Add(Head, "h", program.recording(true, 2, 0))
	r, err := Compare(&runs, Options{Thresholds: verdict.Defaults})
	if want := "No regression found; these runs could only have shown +"; err != nil || !strings.HasPrefix(r.Text(false), want) {
		t.Errorf("got %v, %v", r, err)
	}
	runs.Add(Head, "h2", program.recording(true, 3, 0))
	if _, err := Compare(&runs, Options{Thresholds: verdict.Defaults, Pairing: Paired}); err == nil || !strings.Contains(err.Error(), "as many runs") {
		t.Errorf("unequal sides were paired: %v", err)
	}
}

func TestFullNamesTellOverloadsApart(t *testing.T) {
	base := program.with(stacks{"app:main;app:_ZN1a1fEi": 1000, "app:main;app:_ZN1a1fEd.isra.0": 1000})
	head := program.with(stacks{"app:main;app:_ZN1a1fEi": 1000, "app:main;app:_ZN1a1fEd": 1500})
	for style, want := range map[demangle.Style]string{demangle.Default: "a::f costs 25.0% more", demangle.Full: "a::f(double) costs 50.0% more"} {
		if text := (trial{base: base, head: head, Options: Options{Report: report.Options{Names: style}}}).compare(t).Text(false); !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestLongNamesDoNotStretchMarkdown(t *testing.T) {
	name := "store::Table<" + strings.Repeat("std::pair<int, std::vector<char>>, ", 20) + "int>::insert"
	markdown := trial{base: program, head: program.with(stacks{"app:main;app:" + name: 900})}.compare(t).Markdown(false)
	for line := range strings.Lines(markdown) {
		if line[0] == '|' && len(line) > 160 {
			t.Errorf("too long: %s", line)
		}
	}
	for _, want := range []string{"Regression: `store::Table<…>::insert` is new", "`store::Table<…>::insert [1]`", "1. `" + name + "`"} {
		if !strings.Contains(markdown, want) {
			t.Errorf("no %q in:\n%s", want, markdown)
		}
	}
}

func TestAbbreviate(t *testing.T) {
	for name, want := range map[string]string{
		"short<int>":                        "short<int>",
		"map<pair<first, second>, v>::at":   "map<pair<…>, v>::at",
		"f(long long, unsigned char) const": "f(…) const",
		"outer::inner::thing::operator<":    "…r::thing::operator<",
		"ünïcödé::ünïcödé::ünïcödé::f":      "…ünïcödé::ünïcödé::f",
	} {
		if got := abbreviate(name, 20); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestSequentialComparisonEnds(t *testing.T) {
	for want, head := range map[string]stacks{
		"Regression: plan":                   program.with(stacks{"app:main;app:plan": 3000}),
		"No regression: ":                    program,
		"No regression found in 9 s; these ": program.with(stacks{"app:main;libfoo.so:bar": 942}), // at the threshold
	} {
		s := Sequential{Options: Options{Thresholds: verdict.Defaults}}
		var r *Result
		var err error
		for i := uint64(1); r == nil && err == nil; i++ {
			s.Add(Base, "b", program.recording(true, i, i%2))
			s.Add(Head, "h", head.recording(true, i, i%3))
			if r, err = s.Look(); r == nil && i == 100 {
				r, err = s.LastLook(9 * time.Second)
			}
		}
		if err != nil || !strings.HasPrefix(r.Text(false), want) {
			t.Errorf("want %q, got %v and:\n%s", want, err, r.Text(false))
		}
	}
}
