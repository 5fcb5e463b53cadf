package timeline

import (
	"cmp"
	"slices"
	"strconv"
)

// A track is what a viewer shows as a thread. Its weights have one unit.
type track struct {
	Thread
	event   string // empty if all tracks have the same
	isTime  bool   // the weights are nanoseconds
	entries []entry
	start   uint64 // the time that is shown as 0
}

func (t *track) name() string {
	if t.event == "" {
		return t.Comm
	}
	return t.Comm + " (" + t.event + ")"
}

// process returns the process ID, after the host's name if there are several.
func (t *track) process() string {
	if t.Host == "" {
		return strconv.Itoa(int(t.PID))
	}
	return t.Host + ":" + strconv.Itoa(int(t.PID))
}

// tracks returns one for each thread and event. Waits join the thread's first
// clock, and get a track of their own if it has none.
func (t *Timeline) tracks() (tracks []track) {
	for i := range t.threads {
		th := &t.threads[i]
		waits := th.waits
		for i, entries := range th.samples {
			if len(entries) == 0 {
				continue
			}
			if t.Events[i].IsClock && len(waits) > 0 {
				entries, waits = slices.Concat(entries, waits), nil
			}
			tracks = append(tracks, track{th.Thread, t.Events[i].Name, t.Events[i].IsClock, entries, 0})
		}
		if len(waits) > 0 {
			tracks = append(tracks, track{th.Thread, waitsOnly, true, waits, 0})
		}
	}
	events := map[string]bool{}
	for _, track := range tracks {
		slices.SortStableFunc(track.entries, func(a, b entry) int { return cmp.Compare(a.time, b.time) })
		events[track.event] = true
	}
	if delete(events, waitsOnly); len(events) == 1 {
		for i := range tracks {
			if events[tracks[i].event] {
				tracks[i].event = ""
			}
		}
	}
	slices.SortStableFunc(tracks, func(a, b track) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.PID, b.PID), cmp.Compare(a.TID, b.TID))
	})
	alignHosts(tracks)
	return tracks
}

// waitsOnly stands for the event in the name of a track without samples.
const waitsOnly = "waits"

// end returns when a wait was over.
func (e entry) end() uint64 { return e.time + e.weight }

// alignHosts starts each host's tracks at its first entry, since their clocks are unrelated.
func alignHosts(tracks []track) {
	starts := map[string]uint64{}
	for _, track := range tracks {
		if start, known := starts[track.Host]; !known || track.entries[0].time < start {
			starts[track.Host] = track.entries[0].time
		}
	}
	for i := range tracks {
		if tracks[i].start = starts[tracks[i].Host]; len(starts) == 1 {
			tracks[i].Host = ""
		}
	}
}

// busiest returns the index of the track with most samples, which a viewer should open first.
func busiest(tracks []track) (index int) {
	most := 0
	for i, track := range tracks {
		count := 0
		for _, e := range track.entries {
			if !e.isWait {
				count++
			}
		}
		if count > most {
			index, most = i, count
		}
	}
	return index
}
