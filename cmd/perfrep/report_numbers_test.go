package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/reportcmd"
	"github.com/perfrep/perfrep/perfdata"
)

// clockRecording writes 200 samples of cpu-clock from 1 s to 2 s, and then more records.
func clockRecording(t *testing.T, more ...perfdata.Record) string {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	w, err := perfdata.NewWriter(f, &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{
		Name: "cpu-clock", Type: 1, IDs: []uint64{1}, Period: 5e6, Flags: perfdata.FlagSampleIDAll,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime | perfdata.SamplePeriod,
	}}})
	if err != nil {
		t.Fatal(err)
	}
	for i := range uint64(200) {
		err = errors.Join(err, w.Write(clockSample(1e9+i*1e9/199, 1, 5e6)))
	}
	for _, record := range more {
		err = errors.Join(err, w.Write(record))
	}
	if err := errors.Join(err, w.Close(), f.Close()); err != nil {
		t.Fatal(err)
	}
	return f.Name()
}

func clockSample(time uint64, tid int32, period uint64) perfdata.Record {
	return &perfdata.Sample{Moment: perfdata.Moment{Time: time}, Mode: perfdata.ModeUser, PID: tid, TID: tid, IP: 0x1000, Period: period}
}

// expectWarning returns the standard output.
func expectWarning(t *testing.T, want console.Status, warning string, args ...string) string {
	t.Helper()
	stdout, stderr, got := runWith(t, nil, args...)
	if got != want || strings.Count(stderr, warning) != 1 {
		t.Errorf("%q: want console.Status %d and %q once, got %d and:\n%s", args, want, warning, got, stderr)
	}
	return stdout
}

// formatNames lists the values of the report's --format but llvm, which needs a binary and takes no keys.
func formatNames(t *testing.T) []string {
	t.Helper()
	for o := range reportcmd.New().Describe().Options() {
		if o.Name == "format" && len(o.Choices) > 0 {
			return slices.DeleteFunc(slices.Clone(o.Choices), func(name string) bool { return name == "llvm" })
		}
	}
	t.Fatal("--format has no choices")
	return nil
}

func TestOutsizePeriodIsNeverSilent(t *testing.T) {
	sound, odd := clockRecording(t), clockRecording(t, clockSample(2e9, 2, 9e9))
	const warning = "one sample of cpu-clock has a period of 9000000000, 90.00% of the total"
	for _, format := range formatNames(t) {
		expectWarning(t, console.Done, warning, "-q", "-i", odd, "--format", format)
	}
	expectWarning(t, console.Done, odd+": "+warning, "-i", sound, "-i", odd)
	for _, sides := range [][]string{{sound, odd}, {odd, sound}, {"--budget", "*=100", odd}} {
		if text := expectWarning(t, console.Damaged, warning, append([]string{"diff"}, sides...)...); !strings.Contains(text, warning) {
			t.Errorf("the verdict doesn't tell of it:\n%s", text)
		}
	}
}

func TestSumsPast64BitsAreDamage(t *testing.T) {
	giant := clockSample(2e9, 2, 1<<63)
	half, whole := clockRecording(t, giant), clockRecording(t, giant, giant)
	for want, inputs := range map[string][]string{
		"99.01% :1 0.99% :2": {"-i", whole},
		"99.50% :1 0.50% :2": {"-i", half, "-i", clockRecording(t, giant)},
	} {
		text := expectWarning(t, console.Damaged, "past 64 bits", append(inputs, "-q", "-s", "comm")...)
		if strings.Join(strings.Fields(text), " ") != want {
			t.Errorf("the shares aren't those of the counts:\n%s", text)
		}
	}
	expectWarning(t, console.Damaged, "past 64 bits", "diff", half, whole)

	saved := strings.ReplaceAll(reportText(t, "-i", half, "-s", "comm", "--format", "json"), "1000000000", "10000000000000000000")
	expectWarning(t, console.NoResult, "more than 64 bits", "diff", "-s", "comm", half, saveExport(t, saved))
}

func TestPprofTotalKeepsItsSign(t *testing.T) {
	p, err := pprof.ParseData([]byte(reportText(t, "--format", "pprof", "-i", clockRecording(t, clockSample(2e9, 2, 3<<62)))))
	if err != nil {
		t.Fatal(err)
	}
	var total int64
	for _, s := range p.Sample {
		total += s.Value[0]
	}
	if total != (3<<62+1e9)/2 || len(p.Comments) != 1 {
		t.Errorf("the total is %d, with the comments %q", total, p.Comments)
	}
}

func TestLossIsToldOnceWithItsShare(t *testing.T) {
	inBuffer, atEnd := &perfdata.Lost{Count: 40}, &perfdata.Lost{Count: 50, Samples: true}
	old, both := clockRecording(t, inBuffer, inBuffer), clockRecording(t, inBuffer, atEnd, &perfdata.Lost{Count: 999, Samples: true, Filtered: true})
	expectWarning(t, console.Done, "28.57% of the samples were lost", "-i", old)
	expectWarning(t, console.Done, "20.00% of the samples were lost", "-i", both)
	expectWarning(t, console.Done, "(130 lost, 400 kept)", "-i", old, "-i", both)
	expectWarning(t, console.Done, both+": 20.00% of the samples were lost", "diff", clockRecording(t), both)
}

func TestThrottlingIsToldWithItsShareOfTime(t *testing.T) {
	throttle := func(stream, millisecond uint64, ended bool) perfdata.Record {
		return &perfdata.Throttle{Moment: perfdata.Moment{Time: millisecond * 1e6}, Stream: stream, Ended: ended}
	}
	path := clockRecording(t,
		throttle(1, 1100, false), throttle(2, 1102, false), throttle(1, 1104, true), throttle(2, 1105, true), // 5 ms together
		throttle(1, 1200, false), throttle(1, 1900, true), // the thread slept: one tick
		throttle(3, 1950, true), throttle(2, 1960, false))
	expectWarning(t, console.Done, "throttled sampling 4 times, for 1.50% of the time", "-i", path)
	expectWarning(t, console.Done, "throttled sampling 4 times, for 0.75% of the time", "-i", path, "-i", clockRecording(t))
	expectWarning(t, console.Done, "throttled sampling once:", "diff", clockRecording(t), clockRecording(t, throttle(1, 1100, false)))
}
