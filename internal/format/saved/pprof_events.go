package saved

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/perfrep/perfrep/report"
)

// A pprofEvent says how to get an event's weight from a sample's values.
type pprofEvent struct {
	name         string
	value, count int    // indexes in the values
	scale        uint64 // the period of one unit of the value
	perSample    uint64 // what to divide the count by; 0 if the number of samples is unknown
}

func (e pprofEvent) weigh(values []int64) (w report.Weight) {
	var overflow uint64
	if overflow, w.Period = bits.Mul64(uint64(values[e.value]), e.scale); overflow != 0 {
		w.Period = math.MaxUint64
	}
	if e.perSample > 0 {
		w.Samples = uint64(values[e.count]) / e.perSample
	}
	return w
}

var timeUnits = map[string]time.Duration{
	"nanoseconds": time.Nanosecond, "microseconds": time.Microsecond, "milliseconds": time.Millisecond, "seconds": time.Second,
}

// newPprofEvent returns the event of the value at an index, without counts.
func newPprofEvent(t *pprof.ValueType, index int) pprofEvent {
	e := pprofEvent{name: t.Type, value: index, count: index, scale: 1}
	if unit, isTime := timeUnits[t.Unit]; isTime && t.Type == "cpu" {
		e.name, e.scale = "cpu-clock", uint64(unit)
	}
	return e
}

// pprofEvents returns a profile's events, and why their samples can't be counted, if so.
func pprofEvents(p *pprof.Profile) (events []pprofEvent, uncounted error) {
	if isExport(p) {
		return exportedEvents(p)
	}
	types := p.SampleType
	count := slices.IndexFunc(types, countsSamples)
	switch {
	case count >= 0 && len(types) == 2: // as in Go's CPU profiles
		e := newPprofEvent(types[1-count], 1-count)
		e.count, e.perSample = count, 1
		return []pprofEvent{e}, nil
	case count >= 0 && len(types) == 1:
		e := pprofEvent{scale: 1}
		if p.Period > 0 && p.PeriodType.Type != "samples" {
			e = newPprofEvent(p.PeriodType, 0)
			e.scale = e.weigh([]int64{p.Period}).Period
		}
		e.perSample = 1
		return []pprofEvent{e}, nil
	case len(types) == 1 && types[0].Type == p.PeriodType.Type && types[0].Unit == p.PeriodType.Unit && p.Period > 1 &&
		!slices.ContainsFunc(p.Sample, func(s *pprof.Sample) bool { return s.Value[0]%p.Period != 0 }):
		e := newPprofEvent(types[0], 0)
		e.perSample = uint64(p.Period)
		return []pprofEvent{e}, nil
	}
	for i, t := range types {
		events = append(events, newPprofEvent(t, i))
	}
	return events, fmt.Errorf("it doesn't say how many samples its values of %.60q come from: give a CPU profile, such as go test -cpuprofile writes", types[0].Type)
}

func countsSamples(t *pprof.ValueType) bool { return t.Type == "samples" && t.Unit == "count" }

// isExport reports whether perfrep wrote a profile.
func isExport(p *pprof.Profile) bool {
	return p.Period == 1 && p.DefaultSampleType == p.SampleType[0].Type && hasComms(p)
}

// exportedModifiers is the end of a name such as cycles:u, whose colon an export replaces.
var exportedModifiers = pattern(`_([ukhIGHpPSDWebRX]+/?)$`)

// exportedEvents has only sums of periods to go by, as with folded stacks, unless a
// last sample type counts the first event's samples.
func exportedEvents(p *pprof.Profile) (events []pprofEvent, uncounted error) {
	amounts := make([]uint64, len(p.Sample))
	types, last := p.SampleType, len(p.SampleType)-1
	counted := last > 0 && countsSamples(types[last])
	if counted {
		types = types[:last]
	}
	for i, t := range types {
		e := pprofEvent{name: exportedModifiers().ReplaceAllString(t.Type, ":$1"), value: i, count: i, scale: 1}
		for j, s := range p.Sample {
			amounts[j] = uint64(s.Value[i])
		}
		if i == 0 && counted {
			e.count, e.perSample = last, 1
		} else if period, fixed := samplePeriod(amounts); fixed {
			e.perSample = period
		} else if uncounted == nil {
			uncounted = fmt.Errorf("its values of %.60q look like periods that vary, which hide the number of samples: save the run with --format json", e.name)
		}
		events = append(events, e)
	}
	return events, uncounted
}
