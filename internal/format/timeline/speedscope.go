package timeline

import (
	"fmt"
	"io"
	"iter"
	"slices"
)

// WriteSpeedscope writes the format of https://www.speedscope.app/file-format-schema.json.
//
// speedscope sums by frame, so a frame is a whole function, with the line on which it starts.
func WriteSpeedscope(w io.Writer, t *Timeline) error {
	j, tracks, declarations := newJSONWriter(w), t.tracks(), t.declarations()
	j.raw(`{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"perfrep","name":`)
	j.string(t.Title)
	j.raw(`,"activeProfileIndex":`)
	j.int(busiest(tracks))
	j.raw(`,"shared":{"frames":`)
	writeSeq(j, indexes(len(declarations)), func(i int) {
		f, declared := t.functions.Values[i], declarations[i]
		j.raw(`{"name":`)
		j.string(f.Name)
		if declared.source != noSource {
			j.raw(`,"file":`)
			j.string(t.sources.Values[declared.source])
		} else if f.DSO != "" {
			j.raw(`,"file":`)
			j.string(f.DSO)
		}
		if declared.line > 0 {
			j.raw(`,"line":`)
			j.int(declared.line)
		}
		j.raw("}")
	})
	j.raw(`},"profiles":`)
	writeArray(j, tracks, func(track track) { t.writeSampledProfile(j, &track) })
	j.raw("}\n")
	return j.out.Flush()
}

func (t *Timeline) writeSampledProfile(j *jsonWriter, track *track) {
	entries, unit := slices.Values(track.entries), "none"
	if track.isTime {
		entries, unit = track.withGaps(), "nanoseconds"
	}
	j.raw("\n" + `{"type":"sampled","name":`)
	j.string(fmt.Sprintf("%s %s/%d", track.name(), track.process(), track.TID))
	j.raw(`,"unit":"` + unit + `","samples":`)
	var functions []int
	writeSeq(j, entries, func(e entry) {
		functions = functions[:0]
		for node := e.stack; node != noStack; node = t.stacks.Values[node].caller {
			functions = append(functions, int(t.frames.Values[t.stacks.Values[node].frame].function))
		}
		slices.Reverse(functions)
		writeArray(j, functions, j.int)
	})
	j.raw(`,"weights":`)
	var total uint64
	writeSeq(j, entries, func(e entry) {
		j.uint(e.weight)
		total += e.weight
	})
	j.raw(`,"startValue":0,"endValue":`)
	j.uint(total)
	j.raw("}")
}

// withGaps gives the entries, and empty stacks that bring each to its time, since
// speedscope lays samples end to end. A gap of up to a period is put off: it is
// only the timer's jitter, and would cut every caller's box in two.
func (t *track) withGaps() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		now, period := t.start, uint64(0)
		for _, e := range t.entries {
			if !e.isWait {
				period = e.weight
			}
			if e.time > now && e.time-now > period {
				if !yield(entry{weight: e.time - now, stack: noStack}) {
					return
				}
				now = e.time
			}
			if !yield(e) {
				return
			}
			now += e.weight
		}
	}
}
