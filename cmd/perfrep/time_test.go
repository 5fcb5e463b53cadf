package main

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// serialThenParallel writes a recording in which "serial" runs alone for a second from 100 s on,
// and then three threads named "pool" run together for another. Each is sampled every 250 ms.
func serialThenParallel(t *testing.T, change func(*perfdata.Event)) string {
	t.Helper()
	const period = 250e6
	event := &perfdata.Event{
		Name: "cpu-clock", Type: 1, IDs: []uint64{1}, Flags: perfdata.FlagSampleIDAll | perfdata.FlagContextSwitch,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SamplePeriod | perfdata.SampleCallchain,
	}
	if change != nil {
		change(event)
	}
	var data bytes.Buffer
	w, err := perfdata.NewWriter(&data, &perfdata.Header{Arch: "x86_64", Pipe: true, Events: []*perfdata.Event{event}})
	if err != nil {
		t.Fatal(err)
	}
	for tid, name := range []string{1: "serial", "pool", "pool", "pool"} {
		if name == "" {
			continue
		}
		tid, start := int32(tid), 100e9+uint64(min(tid-1, 1))*1e9
		at := func(offset uint64) perfdata.Moment { return perfdata.Moment{Time: start + offset} }
		writeSwitch := func(offset uint64, out bool) {
			if event.Flags&perfdata.FlagContextSwitch != 0 {
				err = errors.Join(err, w.Write(&perfdata.Switch{Moment: at(offset), PID: 1, TID: tid, Out: out}))
			}
		}
		err = errors.Join(err, w.Write(&perfdata.Comm{PID: 1, TID: tid, Name: name}))
		writeSwitch(0, false)
		for i := range uint64(4) {
			ip := perfdata.Address(0x1000 * min(tid, 2))
			err = errors.Join(err, w.Write(&perfdata.Sample{
				Moment: at(i*period + 1000), PID: 1, TID: tid, Mode: perfdata.ModeUser, Period: period,
				IP: ip, Callchain: []perfdata.Address{perfdata.ContextUser, ip, 0x9000},
			}))
		}
		writeSwitch(1e9, true)
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return saveExport(t, data.String())
}

func TestReportsByTime(t *testing.T) {
	path := serialThenParallel(t, nil)
	for options, want := range map[string]string{
		"--latency -s comm":                                       "50.00% 75.00% pool 50.00% 25.00% serial",
		"--latency -s comm --parallelism 2-3":                     "50.00% 75.00% pool",
		"--latency -s comm --parallelism 1 --percentage relative": "100.00% 100.00% serial",
		"--latency -H -s parallelism,comm":                        "50.00% 75.00% 3 50.00% 75.00% pool 50.00% 25.00% 1 50.00% 25.00% serial",
		"--latency -s comm --time +0.5,+1.1":                      "66.67% 40.00% serial 33.33% 60.00% pool",
		"--latency -s comm --stable":                              "50% 75% pool 50% 25% serial 0% 0% (smaller rows)",
		"--latency -s comm --format csv":                          "cpu-clock,25.0000,4,1000000000,4000000000,50.0000,serial",
		"--latency -s comm --format markdown":                     "| 50.00% | 25.00% | `serial` |",
		"--latency -s comm --format json":                         `"period": 1000000000, "latency": 50 }`,
		"--latency --format folded":                               "1000000000 serial;",
		"-s latency,comm":                                         "50.00% pool 50.00% serial",
		"--children -F latency_children,latency,sym":              "100.00% 0.00% [.] 0x0000000000009000 50.00% 50.00% [.] 0x0000000000001000",
		"-F time,sample --time-quantum 1s":                        "100.000000 4 101.000000 12",
		"-F time,sample --time-quantum 1000 --ns --time ,+0":      "100.000001000 1",
		"-F time,sample --time-quantum 500ms --time +1.5,":        "101.500000 6",
		"--header --time +1.5,":                                   "# wall time : 2.000 s # CPU time : 4.000 s # threads running : 2.00 on average, 3 at most",
	} {
		text := reportText(t, append([]string{"-i", path, "--no-children", "-g", "none"}, strings.Fields(options)...)...)
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("%s lacks %q:\n%s", options, want, text)
		}
	}
}

func TestCPUTimeIsEstimatedWithoutSwitches(t *testing.T) {
	for want, change := range map[string]func(*perfdata.Event){
		"4.000 s, estimated": func(e *perfdata.Event) { e.Flags = perfdata.FlagSampleIDAll },
		"2.000 s, estimated": func(e *perfdata.Event) { e.Type, e.Period, e.Flags = 0, 8, perfdata.FlagSampleIDAll|perfdata.FlagFreq },
		"unknown":            func(e *perfdata.Event) { e.Config, e.Flags = 2, perfdata.FlagSampleIDAll },
	} {
		if text := reportText(t, "--header", "-i", serialThenParallel(t, change)); !strings.Contains(text, "# CPU time : "+want) {
			t.Errorf("the CPU time isn't %s:\n%s", want, text)
		}
	}
}

func TestTimeKeysWorkInEveryFormat(t *testing.T) {
	path := serialThenParallel(t, nil)
	for key, want := range map[string]string{"time": "101.700000", "parallelism": "3"} {
		args := []string{"-i", path, "--sort", key}
		for _, format := range formatNames(t) {
			if output := unpacked(t, format, reportText(t, append(args, "--format", format)...)); !strings.Contains(output, want) {
				t.Errorf("--sort %s --format %s lacks %q", key, format, want)
			}
		}
		for _, format := range []string{"json", "text"} {
			saved := saveExport(t, reportText(t, append(args, "--latency", "--header", "-n", "--format", format)...))
			if verdict, _, _ := runWith(t, nil, "diff", "--sort", key, "--all", saved, path); !strings.Contains(verdict, " "+want) {
				t.Errorf("diff --sort %s of %s lacks %q:\n%s", key, format, want, verdict)
			}
		}
	}
}

func TestTimeKeyAgreesWithPerf(t *testing.T) {
	in := keyCases(t)["cgroup"]
	for _, options := range []string{"--time-quantum 70us", "--time-quantum 100us --ns"} {
		args := append([]string{"report", "--stdio", "-f", "-q", "-g", "none", "-i", in.Path, "--symfs", in.SymFS, "-F", "period,time"}, strings.Fields(options)...)
		want, _ := periodsByName(t, periodAndKey, testenv.Run(t, "", "perf", args...))
		got, _ := periodsByName(t, periodAndKey, reportText(t, args...))
		if diff := cmp.Diff(want, got); diff != "" || len(got) < 3 {
			t.Errorf("%s gives %v, -perf +perfrep:\n%s", options, slices.Sorted(maps.Keys(got)), diff)
		}
	}
}

func TestTimeErrors(t *testing.T) {
	whole := serialThenParallel(t, nil)
	untimed := serialThenParallel(t, func(e *perfdata.Event) { e.SampleFields &^= perfdata.SampleTime })
	unswitched := serialThenParallel(t, func(e *perfdata.Event) { e.Flags &^= perfdata.FlagContextSwitch })
	for _, c := range []struct{ path, options, want string }{
		{untimed, "-s time", "--timestamp"},
		{untimed, "--latency", "--timestamp"},
		{unswitched, "--latency", "--switch-events"},
		{unswitched, "-s parallelism", "--switch-events"},
		{unswitched, "--parallelism 1", "--switch-events"},
		{whole, "--wall --latency", "not for waits"},
		{whole, "--parallelism 2", "--sort parallelism"},
		{whole, "--parallelism 0", "from 1 up"},
		{whole, "--time-quantum 0", "above 0"},
		{whole, "--time 0.5,1", "say --time +0.5,+1"},
		{untimed, "--time +1,", "--timestamp"},
		{whole, "--tui --latency", "no latency"},
		{whole, "--time +1,2", "+START,+STOP"},
		{whole, "--time +2,+1", "the earlier first"},
	} {
		_, message, status := runWith(t, nil, append([]string{"-i", c.path}, strings.Fields(c.options)...)...)
		if status != console.NoResult || !strings.Contains(message, c.want) {
			t.Errorf("%s: status %d and %q, want an error with %q", c.options, status, message, c.want)
		}
	}
}
