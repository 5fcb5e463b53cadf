package report

import (
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/profile"
)

// An origin is what all the frames of a sample have in common.
type origin struct {
	sampled *profile.Thread
	event   int
	cpu     int32
	labels  int32 // an index in the profile's label sets
}

func originOf(s *profile.Sample) origin { return origin{s.Thread, s.Event, s.CPU, s.Labels} }

// An entry is part of a row: some weight of one frame, from one origin.
type entry struct {
	origin int32 // an index in [nameTable.origins]
	frame  profile.FrameID
	Weight
	// level is the depth of the row that Children counts for. It can't be summed
	// up a hierarchy, since one stack may hold several rows of the same parent.
	level        int32
	longestChain uint32 // in the row's call graph
	links        linkRange
}

func (e *entry) weightAt(depth int) Weight {
	if int(e.level) == depth {
		return e.Weight
	}
	return Weight{Samples: e.Samples, Period: e.Period}
}

// originNumbering is an [intern.Table] of samples' origins. A thread mostly keeps
// its event and CPU, which spares it the slower look-up by the whole origin.
type originNumbering struct {
	intern.Table[origin]
	threads intern.Table[*profile.Thread]
	latest  []int32 // by thread
}

func (n *originNumbering) of(o origin) int32 {
	thread := n.threads.Number(o.sampled)
	if int(thread) == len(n.latest) {
		n.latest = append(n.latest, n.Number(o))
	} else if n.Values[n.latest[thread]] != o {
		n.latest[thread] = n.Number(o)
	}
	return n.latest[thread]
}

// plainEntries makes an entry of each sample, for a report that ignores stacks.
func plainEntries(samples []profile.Sample) ([]entry, []origin) {
	var origins originNumbering
	entries := make([]entry, len(samples))
	for i := range samples {
		s := &samples[i]
		entries[i] = entry{origin: origins.of(originOf(s)), frame: s.Frame, Weight: Weight{Samples: s.Count, Period: s.Period}}
	}
	return entries, origins.Values
}

// eventEntries is what one event brings to a table.
type eventEntries struct {
	all, shown Weight
	entries    []int32 // those shown
}

// splitByEvent adds each entry to its event's total, and lists those that the filter shows.
func (m *rowMaker) splitByEvent() []eventEntries {
	events := make([]eventEntries, len(m.profile.Header.Events))
	if len(events) == 1 {
		events[0].entries = make([]int32, 0, len(m.entries))
	}
	for i := range m.entries {
		e := &m.entries[i]
		if m.drops(e.frame) {
			continue
		}
		origin := &m.origins[e.origin]
		event, weight := &events[origin.event], Weight{Samples: e.Samples, Period: e.Period}
		event.all.add(weight)
		if origin.shown && m.frames[e.frame].shown {
			event.shown.add(weight)
			event.entries = append(event.entries, int32(i))
		}
	}
	return events
}

// drops reports whether a frame is left out of the totals and the stacks.
func (nt *nameTable) drops(f profile.FrameID) bool {
	return nt.options.DropUnresolved && nt.profile.Frames[f].Symbol == ""
}
