package profile

import (
	"cmp"
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// counterValues holds the last reading of each counter. A sample that carries
// readings (perf record -e '{a,b}:S') stands for one sample of each counter's
// event, whose period is what that counter gained since its last reading.
type counterValues struct {
	last map[counterKey]uint64
	// perThread is set for inherited events, where each thread counts for itself under one ID.
	perThread bool
	// history takes the place of last where the readings are not in order. It is
	// complete and sorted before any worker sees it.
	history map[counterKey][]reading
}

// A reading is a counter's value in one sample.
type reading struct {
	perfdata.Moment
	value uint64
}

func compareReadings(a, b reading) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.value, b.value), cmp.Compare(a.Position, b.Position))
}

type counterKey struct {
	id  uint64
	tid int32
}

func readsCounters(events []*perfdata.Event) bool {
	return slices.ContainsFunc(events, func(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleRead != 0 })
}

func (v counterValues) key(c perfdata.Counter, s *perfdata.Sample) counterKey {
	if v.perThread {
		return counterKey{c.ID, s.TID}
	}
	return counterKey{id: c.ID}
}

// gain records a sample's reading and returns its increase.
func (v counterValues) gain(c perfdata.Counter, s *perfdata.Sample) uint64 {
	key := v.key(c, s)
	var before uint64
	if v.history == nil {
		before, v.last[key] = v.last[key], c.Value
	} else if i, _ := slices.BinarySearchFunc(v.history[key], reading{s.Moment, c.Value}, compareReadings); i > 0 {
		before = v.history[key][i-1].value
	}
	if c.Value < before { // the counter began anew, as for a reused tid
		return c.Value
	}
	return c.Value - before
}

// advance records a chunk's readings. It returns the earlier values of the
// counters that the chunk reads, from which a worker can do the same alone. A
// counter belongs to one buffer, so its readings are in order in the file, unless
// that was written backward.
func (v *counterValues) advance(chunk *perfdata.Chunk, events []*perfdata.Event) (before counterValues, err error) {
	if v.last == nil {
		v.last = map[counterKey]uint64{}
		v.perThread = slices.ContainsFunc(events, func(e *perfdata.Event) bool {
			return e.SampleFields&perfdata.SampleRead != 0 && e.Flags&perfdata.FlagInherit != 0
		})
		if writesBackward(events) {
			v.history = map[counterKey][]reading{}
		}
	}
	cursor, err := chunk.Cursor()
	if err != nil {
		return before, err
	}
	before = counterValues{map[counterKey]uint64{}, v.perThread, v.history}
	for s := new(perfdata.Sample); cursor.Next(s); {
		if !cursor.Expand(s) {
			continue
		}
		for _, c := range s.Counters {
			key := v.key(c, s)
			if v.history != nil {
				v.history[key] = append(v.history[key], reading{s.Moment, c.Value})
				continue
			}
			if _, seen := before.last[key]; !seen {
				before.last[key] = v.last[key]
			}
			v.last[key] = c.Value
		}
	}
	return before, nil
}

// sortHistory is for the end of the input.
func (v *counterValues) sortHistory() {
	for _, readings := range v.history {
		slices.SortFunc(readings, compareReadings)
	}
}

func writesBackward(events []*perfdata.Event) bool {
	return slices.ContainsFunc(events, func(e *perfdata.Event) bool { return e.Flags&perfdata.FlagWriteBackward != 0 })
}
