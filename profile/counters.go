package profile

import (
	"maps"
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
}

type counterKey struct {
	id  uint64
	tid int32
}

func readsCounters(events []*perfdata.Event) bool {
	return slices.ContainsFunc(events, func(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleRead != 0 })
}

// gain records a reading and returns its increase.
func (v counterValues) gain(c perfdata.Counter, tid int32) uint64 {
	key := counterKey{id: c.ID}
	if v.perThread {
		key.tid = tid
	}
	before := v.last[key]
	v.last[key] = c.Value
	if c.Value < before { // the counter began anew, as for a reused tid
		return c.Value
	}
	return c.Value - before
}

// advance records a chunk's readings. It returns the earlier values of the
// counters that the chunk reads, from which a worker can do the same alone. A
// counter belongs to one buffer, so its readings are in order in the file.
func (v *counterValues) advance(chunk *perfdata.Chunk, events []*perfdata.Event) (before counterValues, err error) {
	if v.last == nil {
		v.last = map[counterKey]uint64{}
		v.perThread = slices.ContainsFunc(events, func(e *perfdata.Event) bool {
			return e.SampleFields&perfdata.SampleRead != 0 && e.Flags&perfdata.FlagInherit != 0
		})
	}
	cursor, err := chunk.Cursor()
	if err != nil {
		return before, err
	}
	read := counterValues{map[counterKey]uint64{}, v.perThread}
	for s := new(perfdata.Sample); cursor.Next(s); {
		if cursor.Expand(s) {
			for _, c := range s.Counters {
				read.gain(c, s.TID)
			}
		}
	}
	before = counterValues{make(map[counterKey]uint64, len(read.last)), v.perThread}
	for key := range read.last {
		before.last[key] = v.last[key]
	}
	maps.Copy(v.last, read.last)
	return before, nil
}
