package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

type speedscopeFile struct {
	Shared struct {
		Frames []struct {
			Name, File string
			Line       int
		}
	}
	Profiles []struct {
		Name, Unit string
		Samples    [][]int
		Weights    []int
	}
}

func decodeJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return value
}

// each visits every sample, gaps included. A stack is as in folded stacks.
func (f speedscopeFile) each(visit func(profile, stack string, weight int)) {
	for _, p := range f.Profiles {
		for i, frames := range p.Samples {
			var names []string
			for _, frame := range frames {
				names = append(names, f.Shared.Frames[frame].Name)
			}
			visit(p.Name, strings.Join(names, ";"), p.Weights[i])
		}
	}
}

// textSelf returns the text report's period for each function, with a file's unnamed addresses as one.
func textSelf(t *testing.T, fixture string, args ...string) map[string]int {
	t.Helper()
	text := exportFixture(t, fixture, append(args, "--no-children", "--no-group", "-g", "none", "--unresolved", "dso", "-F", "period,sym")...)
	periods, _ := periodsByName(t, `^ *(\d+) +\[.\] (.*?) *$`, text)
	return periods
}

func TestTimelineHasTheReportsFigures(t *testing.T) {
	for _, c := range []struct{ fixture, args string }{
		{"callchains", ""},
		{"callchains", "--comms left,workers"},
		{"callchains", "--pid 15210"},
		{"callchains", "--tid 15212"},
		{"callchains", "--dsos workers-lld,libc.so.6"},
		{"callchains", "--symbols scramble,draw"},
		{"callchains", "--time 20%-50%"},
		{"callchains", "--max-stack 1"},
		{"callchains", "--hide-unresolved"},
		{"cpu", "--cpu 0"},
		{"cxx", "--names short"},
		{"rust-v0", "--no-demangle"},
		{"pipe", "--time 10%/2"},
		{"two-events", "--event " + faults},
		{"group-read", "--event cpu-clock"},
	} {
		t.Run(c.fixture+" "+c.args, func(t *testing.T) {
			args, got := strings.Fields(c.args+" --no-inline"), map[string]int{}
			file := decodeJSON[speedscopeFile](t, exportFixture(t, c.fixture, append(args, "--format", "speedscope")...))
			file.each(func(_, stack string, weight int) {
				if stack != "" {
					got[stack[strings.LastIndex(stack, ";")+1:]] += weight
				}
			})
			if diff := cmp.Diff(textSelf(t, c.fixture, args...), got); diff != "" {
				t.Errorf("(-text +speedscope):\n%s", diff)
			}
		})
	}
}

func TestTimelineHasTheFoldedStacks(t *testing.T) {
	for _, options := range []string{"", "--no-inline", "--max-stack 2", "--ignore-callees descend"} {
		args := strings.Fields(options + " --format")
		want, got := map[string]int{}, map[string]int{}
		for line := range strings.Lines(exportFixture(t, "callchains", append(args, "folded")...)) {
			stack, period, _ := strings.Cut(line[strings.Index(line, ";")+1:], " ")
			want[strings.ReplaceAll(stack, "_[i]", " (inlined)")] += decodeJSON[int](t, period)
		}
		decodeJSON[speedscopeFile](t, exportFixture(t, "callchains", append(args, "speedscope")...)).each(func(_, stack string, weight int) {
			got[stack] += weight
		})
		delete(got, "")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-folded +speedscope):\n%s", options, diff)
		}
	}
}

func TestSpeedscopeSplitsFunctionsByLine(t *testing.T) {
	want, _ := periodsByName(t, `^ *(\d+) +(scramble\.c:\d+) *$`, exportFixture(t, "c", "-F", "period,srcline"))
	got := map[string]int{}
	decodeJSON[speedscopeFile](t, exportFixture(t, "c", "--sort", "sym,srcline", "--format", "speedscope")).each(func(_, stack string, weight int) {
		if line := stack[strings.LastIndex(stack, " ")+1:]; strings.HasPrefix(line, "scramble.c:") {
			got[line] += weight
		}
	})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-text +speedscope):\n%s", diff)
	}
}

func TestTimelineIsTheSameEachTime(t *testing.T) {
	for _, format := range []string{"firefox", "speedscope"} {
		first := exportFixture(t, "threads", "--format", format)
		for range 3 {
			if exportFixture(t, "threads", "--format", format) != first {
				t.Errorf("%s differs", format)
			}
		}
	}
}

const millisecond = 1_000_000

// saveWaits writes a recording in which the thread "app" runs for 2 ms, is blocked for 700,
// runs for 1, is preempted for 5 and runs for 1. From 100 ms on, the thread "idler" waits for 50.
func saveWaits(t *testing.T, host string, fields perfdata.SampleField) string {
	t.Helper()
	const software, start = 1, 1000 * millisecond
	var data bytes.Buffer
	w, err := perfdata.NewWriter(&data, &perfdata.Header{Arch: "x86_64", Hostname: host, Pipe: true, Events: []*perfdata.Event{{
		Name: "cpu-clock", Type: software, IDs: []uint64{1}, Flags: perfdata.FlagSampleIDAll | perfdata.FlagContextSwitch,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SamplePeriod | fields,
	}}})
	if err != nil {
		t.Fatal(err)
	}
	at := func(ms uint64) perfdata.Moment { return perfdata.Moment{Time: start + ms*millisecond} }
	sample := func(ms uint64) perfdata.Record {
		return &perfdata.Sample{Moment: at(ms), Mode: perfdata.ModeUser, PID: 7, TID: 7, IP: 0x1000, Period: millisecond}
	}
	for _, record := range []perfdata.Record{
		&perfdata.Comm{Moment: at(0), PID: 7, TID: 7, Name: "app"},
		&perfdata.Comm{Moment: at(0), PID: 7, TID: 8, Name: "idler"},
		sample(0), sample(1),
		&perfdata.Switch{Moment: at(2), PID: 7, TID: 7, Out: true},
		&perfdata.Switch{Moment: at(100), PID: 7, TID: 8, Out: true, CPU: 1},
		&perfdata.Switch{Moment: at(150), PID: 7, TID: 8, CPU: 1},
		&perfdata.Switch{Moment: at(702), PID: 7, TID: 7},
		sample(702),
		&perfdata.Switch{Moment: at(703), PID: 7, TID: 7, Out: true, Preempted: true},
		&perfdata.Switch{Moment: at(708), PID: 7, TID: 7},
		sample(708),
	} {
		if err := w.Write(record); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return saveExport(t, data.String())
}

func TestTimelinePutsWaitsAtTheirTimes(t *testing.T) {
	path := saveWaits(t, "a", perfdata.SampleTime|perfdata.SampleCPU)
	const app, idler = "app 7/7", "idler (waits) 7/8"
	for options, want := range map[string]map[string]string{
		"": {
			app:   "[unknown]=1 [unknown]=1 [blocked]=700 [unknown]=1 [preempted]=5 [unknown]=1",
			idler: "=100 [blocked]=50",
		},
		"--time 1.125,1.7025":      {app: "[blocked]=577 [unknown]=1", idler: "[blocked]=25"},
		"--off-cpu --tid 7":        {"app (waits) 7/7": "[blocked]=700 =1 [preempted]=5"},
		"--wall --state preempted": {"app (waits) 7/7": "[preempted]=5"},
		"--tid 8":                  {idler: "[blocked]=50"},
		"--cpu 1":                  {idler: "[blocked]=50"},
		"--event cpu-clock":        {app: "[unknown]=1 [unknown]=1 =700 [unknown]=1 =5 [unknown]=1"},
		"--tid 8 -i " + saveWaits(t, "b", perfdata.SampleTime): {"idler (waits) a:7/8": "[blocked]=50", "idler (waits) b:7/8": "[blocked]=50"},
	} {
		got := map[string]string{}
		text := reportText(t, append([]string{"-i", path, "--format", "speedscope"}, strings.Fields(options)...)...)
		decodeJSON[speedscopeFile](t, text).each(func(profile, stack string, weight int) {
			got[profile] = strings.TrimSpace(fmt.Sprintf("%s %s=%v", got[profile], stack, float64(weight)/millisecond))
		})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", options, diff)
		}
	}
}

func runForStatus(args ...string) (console.Status, string) {
	var stdout, stderr strings.Builder
	return command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, args), stderr.String()
}

func TestTimelineNeedsTimes(t *testing.T) {
	status, message := runForStatus("-i", saveWaits(t, "a", 0), "--format", "firefox")
	if status != console.NoResult || !strings.Contains(message, "perf record -T") {
		t.Errorf("status %d: %s", status, message)
	}
}

func TestTimelineWarnsAndFailsAsTheReportDoes(t *testing.T) {
	for _, options := range []string{
		"", "--strict", "--quiet", "--comms none", "--dsos workers,none", "--event none", "--cpu 0", "--time 1,2",
		"-i " + testenv.Fixture("c.data"),
	} {
		args := slices.Concat([]string{"-i", testenv.Fixture("cpu.data"), "--symfs=" + testenv.Fixture("bin") + ",flat"}, strings.Fields(options))
		wantStatus, want := runForStatus(args...)
		if status, got := runForStatus(append(args, "--format", "firefox")...); status != wantStatus || got != want {
			t.Errorf("%s: got status %d and\n%s\nwant %d and\n%s", options, status, got, wantStatus, want)
		}
	}
}
