package profile_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// withPeriods returns samples a millisecond apart, from an hour after boot.
func withPeriods(periods ...[]uint64) (records []perfdata.Record) {
	for i, period := range slices.Concat(periods...) {
		records = append(records, sample(3600e9+uint64(i)*1e6, 7, 0x1010, period))
	}
	return records
}

func times(n int, periods ...uint64) []uint64 { return slices.Repeat(periods, n) }

func headerOf(e perfdata.Event) *perfdata.Header {
	h := newHeader()
	e.IDs, e.Flags, e.SampleFields = h.Events[0].IDs, e.Flags|h.Events[0].Flags, e.SampleFields|h.Events[0].SampleFields
	h.Events[0] = &e
	return h
}

var (
	clockEvent  = perfdata.Event{Name: "cpu-clock", Type: 1, Period: 4000, Flags: perfdata.FlagFreq}
	cyclesEvent = perfdata.Event{Name: "cycles", Period: 4000, Flags: perfdata.FlagFreq}
	divisions   = []division{usual, {1, 1, 0, true}, {3, 500, 1 << 20, false}, {8, 1, 1 << 20, false}}
)

func TestWhichPeriodsAreOutliers(t *testing.T) {
	faults := perfdata.Event{Name: "page-faults", Type: 1, Config: 2, Period: 99, Flags: perfdata.FlagFreq}
	runtime := perfdata.Event{Name: "sched:sched_stat_runtime", Type: 2, Period: 1}
	sleep := perfdata.Event{Name: "sched:sched_stat_sleep", Type: 2, Period: 1}
	for name, c := range map[string]struct {
		event    perfdata.Event
		periods  []uint64
		outliers int
	}{
		"one sample":              {cyclesEvent, []uint64{1 << 20}, 0},
		"the first leap":          {cyclesEvent, []uint64{1, 1, 1, 1, 300_000}, 0},
		"a slow start":            {cyclesEvent, append(times(90, 1), 300_000), 0},
		"a late burst":            {faults, append(times(500, 1), 2000), 0},
		"a whole tick":            {runtime, append(times(500, 900, 3000), 4e6), 0},
		"an overshoot":            {perfdata.Event{Name: runtime.Name, Type: 2, Period: 99, Flags: perfdata.FlagFreq}, []uint64{1, 402952, 4950469383}, 0},
		"a long sleep":            {sleep, append(times(500, 1e5), 600e9), 0},
		"many that are large":     {cyclesEvent, append(times(500, 1000), times(4, 1e6)...), 0},
		"alone and impossible":    {cyclesEvent, []uint64{1 << 40}, 1},
		"a clock":                 {clockEvent, []uint64{250_000, 250_000 | 1<<24, 250_000}, 1},
		"a fixed period":          {perfdata.Event{Name: "cycles", Period: 1000}, []uint64{1000, 66536}, 1},
		"more than a CPU can do":  {cyclesEvent, []uint64{1, 1, 9, 5000, 1e6, 1 << 28}, 1},
		"longer than the uptime":  {sleep, append(times(500, 1e5), 1<<48), 1},
		"two, of which the first": {clockEvent, append(times(50, 250_000), 1<<40, 1<<40), 1},
	} {
		if p := profileOf(t, headerOf(c.event), profile.Options{}, withPeriods(c.periods)...); len(p.Outliers) != c.outliers {
			t.Errorf("%s: want %d outliers, got %q", name, c.outliers, p.Outliers)
		}
	}
}

func TestCounterReadingsAsOutliers(t *testing.T) {
	event := clockEvent
	event.SampleFields, event.ReadFields = perfdata.SampleRead, perfdata.ReadID
	event.Flags |= perfdata.FlagExcludeKernel
	for name, c := range map[string]struct {
		change   func(readings []uint64)
		outliers int
	}{
		"a long system call": {func(r []uint64) { r[199] += 200e6 }, 0},
		"a byte set":         {func(r []uint64) { r[100] |= 1 << 40 }, 1},
	} {
		readings, records := make([]uint64, 200), withPeriods(times(200, 250_000))
		for i := range readings {
			readings[i] = uint64(i+1) * 250_000
		}
		c.change(readings)
		for i, r := range records {
			r.(*perfdata.Sample).Counters = []perfdata.Counter{{ID: 1, Value: readings[i]}}
		}
		if p := profileOf(t, headerOf(event), profile.Options{}, records...); len(p.Outliers) != c.outliers {
			t.Errorf("%s: want %d outliers, got %q", name, c.outliers, p.Outliers)
		}
	}
}

func TestOutlierIsNamedHoweverTheWorkIsDivided(t *testing.T) {
	mapping, start, search := buildCaller(t)
	records := append([]perfdata.Record{mapping, &perfdata.Comm{Moment: at(1), PID: 1, TID: 1, Name: "app"}}, withPeriods(times(400, 250_000))...)
	records[200] = sample(records[200].When().Time, 1, start["spin"], 900e6)
	records = append(records, sample(3601e9, 7, 0x1010, 250_000))
	path := t.TempDir() + "/perf.data"
	writeFile(t, path, headerOf(clockEvent), records)
	want := fmt.Sprintf("[one sample of cpu-clock has a period of 900000000, 90.00%% of the total, where the rest average 250000, "+
		"and may be damaged: time 3600.198000000, thread 1 (app), address %#x (spin) in p]", uint64(start["spin"]))
	for _, d := range divisions {
		for _, stacks := range []bool{false, true} {
			if got := fmt.Sprint(d.read(t, path, profile.Options{Search: search, Stacks: stacks}).Outliers); got != want {
				t.Errorf("%+v:\n got %s\nwant %s", d, got, want)
			}
		}
	}
}

func TestSoundRecordingsHaveNoOutliers(t *testing.T) {
	check := func(t *testing.T, dir string) {
		paths, _ := filepath.Glob(filepath.Join(dir, "*.data"))
		if len(paths) == 0 {
			t.Fatal("no recordings in", dir)
		}
		for _, path := range paths {
			r, err := perfdata.Open(path)
			must(t, err)
			p, err := profile.Read(r, profile.Options{Named: func(*dso.File) bool { return false }})
			must(t, err)
			must(t, r.Close())
			if len(p.Outliers) > 0 {
				t.Errorf("%s: %q", path, p.Outliers)
			}
		}
	}
	t.Run("fixtures", func(t *testing.T) { check(t, testenv.Fixture("")) })
	t.Run("corpus", func(t *testing.T) { check(t, testenv.Corpus(t)) })
}

func totalPeriod(p *profile.Profile, event int) (sum uint64) {
	for _, s := range p.Samples {
		if s.Event == event {
			sum += s.Period
		}
	}
	return sum
}

func TestPeriodsPast64BitsGiveWayToCounts(t *testing.T) {
	h := headerOf(clockEvent)
	h.Events[0].SampleFields |= perfdata.SampleIdentifier
	other := *h.Events[0]
	other.Name, other.IDs = "task-clock", []uint64{2}
	h.Events = append(h.Events, &other)
	for name, c := range map[string]struct {
		first, second []uint64
		want          [2]uint64
		blamed        string
	}{
		"it just fits":    {[]uint64{math.MaxUint64 - 8, 2}, []uint64{5}, [2]uint64{math.MaxUint64 - 6, 5}, ""},
		"in one function": {times(300, 1<<60), []uint64{5}, [2]uint64{300, 5}, "cpu-clock"},
		"only together":   {[]uint64{1 << 63}, times(3, 1<<62), [2]uint64{1 << 63, 3}, "task-clock"},
	} {
		records := withPeriods(c.first, c.second)
		for _, r := range records[len(c.first):] {
			r.(*perfdata.Sample).Event = 1
		}
		path := t.TempDir() + "/perf.data"
		writeFile(t, path, h, records)
		for _, d := range divisions {
			for _, stacks := range []bool{false, true} {
				p := d.readDamaged(t, path, profile.Options{Stacks: stacks})
				got := [2]uint64{totalPeriod(p, 0), totalPeriod(p, 1)}
				if got != c.want || len(p.Damage) != min(len(c.blamed), 1) || !strings.Contains(fmt.Sprint(p.Damage), c.blamed) {
					t.Errorf("%s, %+v: totals %d, want %d; damage %q", name, d, got, c.want, p.Damage)
				}
			}
		}
	}
}
