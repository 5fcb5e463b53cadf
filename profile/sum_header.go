package profile

import (
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// A headerSum is the header of a [Sum].
type headerSum struct {
	common  *perfdata.Header // nil before the first
	events  []*perfdata.Event
	indexes map[eventKey]int
	// groups holds each event's group, or the zero value unless all its recordings agree.
	groups []perfdata.Group
}

// An eventKey is an event's name, and how many before it in its recording have the same.
type eventKey struct {
	name   string
	repeat int
}

func newHeaderSum() headerSum { return headerSum{indexes: map[eventKey]int{}} }

// add returns the total's index for each of h's events.
func (s *headerSum) add(h *perfdata.Header) []int {
	s.keepCommon(h)
	indexes, repeats := make([]int, len(h.Events)), map[string]int{}
	for i, event := range h.Events {
		indexes[i] = s.addEvent(eventKey{event.Name, repeats[event.Name]}, event)
		repeats[event.Name]++
	}
	known := len(s.groups)
	s.groups = append(s.groups, make([]perfdata.Group, len(s.events)-known)...)
	for i, group := range groupOfEach(h, indexes) {
		if index := indexes[i]; index >= known {
			s.groups[index] = group
		} else if s.groups[index] != group {
			s.groups[index] = perfdata.Group{}
		}
	}
	return indexes
}

func (s *headerSum) addEvent(key eventKey, event *perfdata.Event) int {
	index, known := s.indexes[key]
	if !known {
		index = len(s.events)
		s.indexes[key], s.events = index, append(s.events, new(*event))
	}
	total := s.events[index]
	total.IDs = nil
	total.SampleFields |= event.SampleFields
	total.UserStack = max(total.UserStack, event.UserStack)
	if total.Period != event.Period || (total.Flags^event.Flags)&perfdata.FlagFreq != 0 {
		total.Period, total.Flags = 0, total.Flags&^perfdata.FlagFreq
	}
	return index
}

// groupOfEach returns the group of each of h's events, with its leader's index
// in the total. Events that aren't neighbours in the total have none.
func groupOfEach(h *perfdata.Header, indexes []int) []perfdata.Group {
	groups, next := make([]perfdata.Group, len(indexes)), 0
	for _, g := range h.Groups {
		if g.Leader < next || g.Size < 1 || g.Size > len(indexes)-g.Leader {
			continue
		}
		next = g.Leader + g.Size
		if !isRun(indexes[g.Leader:next]) {
			continue
		}
		for i := g.Leader; i < next; i++ {
			groups[i] = perfdata.Group{Name: g.Name, Leader: indexes[g.Leader], Size: g.Size}
		}
	}
	return groups
}

func isRun(indexes []int) bool {
	for i, index := range indexes {
		if index != indexes[0]+i {
			return false
		}
	}
	return true
}

// keepCommon forgets the facts that h contradicts. Times belong to one recording, so none is kept.
func (s *headerSum) keepCommon(h *perfdata.Header) {
	first := s.common == nil
	if first {
		s.common = &perfdata.Header{Cmdline: h.Cmdline, PMUs: h.PMUs}
	}
	c := s.common
	agree(&c.Hostname, h.Hostname, first)
	agree(&c.OSRelease, h.OSRelease, first)
	agree(&c.PerfVersion, h.PerfVersion, first)
	agree(&c.Arch, h.Arch, first)
	agree(&c.CPUDesc, h.CPUDesc, first)
	agree(&c.CPUID, h.CPUID, first)
	agree(&c.CPUsOnline, h.CPUsOnline, first)
	agree(&c.CPUsPresent, h.CPUsPresent, first)
	agree(&c.MemoryKB, h.MemoryKB, first)
	if !slices.Equal(c.Cmdline, h.Cmdline) {
		c.Cmdline = nil
	}
	if !slices.Equal(c.PMUs, h.PMUs) {
		c.PMUs = nil
	}
}

func agree[T comparable](common *T, value T, first bool) {
	if first {
		*common = value
	} else if *common != value {
		*common = *new(T)
	}
}

func (s *headerSum) header() *perfdata.Header {
	h := s.common
	if h == nil {
		return new(perfdata.Header)
	}
	h.Events = s.events
	for i, g := range s.groups {
		differs := func(other perfdata.Group) bool { return other != g }
		if g.Leader == i && g.Size > 0 && g.Size <= len(s.groups)-i && !slices.ContainsFunc(s.groups[i:i+g.Size], differs) {
			h.Groups = append(h.Groups, g)
		}
	}
	return h
}
