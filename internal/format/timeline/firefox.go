package timeline

import (
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/perfrep/perfrep/internal/number/intern"
)

// Version 60 of the processed format is the first in which threads share their
// tables. The profiler upgrades it as it loads, as it does every earlier version.
//
// The categories are in the order of [Category]. The profiler can hide the one
// called Idle, and needs a grey one as its default. "symbolicated" keeps it from
// asking a symbol server for names.
const firefoxMeta = `"version":31,"preprocessedProfileVersion":60,"startTime":0,"processType":0,"stackwalk":1,` +
	`"symbolicated":true,"symbolicationNotSupported":true,"usesOnlyOneStackType":true,"sourceCodeIsNotOnSearchfox":true,` +
	`"sampleUnits":{"time":"ms","eventDelay":"ms","threadCPUDelta":"ns"},` +
	`"categories":[{"name":"User","color":"yellow","subcategories":["Other"]},` +
	`{"name":"Kernel","color":"orange","subcategories":["Other"]},` +
	`{"name":"Idle","color":"transparent","subcategories":["Other"]},` +
	`{"name":"Other","color":"grey","subcategories":["Other"]}],` +
	`"markerSchema":[{"name":"Wait","display":["marker-chart","marker-table","timeline-overview"],"fields":[]}]`

// The profiler's numbers.
const (
	otherCategory   = "3"
	libraryResource = "1"
	intervalPhase   = "1"
)

// WriteFirefox writes the Firefox Profiler's processed profile format, which
// docs-developer/CHANGELOG-formats.md describes in its repository.
func WriteFirefox(w io.Writer, t *Timeline) error {
	tracks := t.tracks()
	f := &firefoxWriter{jsonWriter: newJSONWriter(w), Timeline: t, processes: map[string]string{}, tidUses: map[int32]int{}}
	for _, track := range tracks {
		if _, named := f.processes[track.process()]; !named || track.TID == track.PID {
			f.processes[track.process()] = track.Comm
		}
	}
	f.raw(`{"meta":{` + firefoxMeta + `,"product":`)
	f.string(t.Title)
	f.raw(`,"interval":`)
	f.milliseconds(interval(tracks))
	f.raw(`,"initialSelectedThreads":[`)
	f.int(busiest(tracks))
	f.raw(`]},"threads":`)
	writeSeq(f.jsonWriter, indexes(len(tracks)), func(i int) {
		f.writeThread(&tracks[i], i == 0 || tracks[i-1].Thread != tracks[i].Thread)
	})
	f.raw(",\n" + `"shared":{`)
	f.writeStacks()
	f.writeFunctions()
	f.raw(`"stringArray":`)
	writeArray(f.jsonWriter, f.strings.Values, f.string)
	f.raw(`},"libs":`)
	writeArray(f.jsonWriter, f.libraries.Values, f.writeLibrary)
	f.raw("}\n")
	return f.out.Flush()
}

type firefoxWriter struct {
	*jsonWriter
	*Timeline
	start              uint64            // of the track that is being written
	processes          map[string]string // their names
	tidUses            map[int32]int
	strings, libraries intern.Table[string]
}

// interval returns the usual time between the samples of a running thread,
// which is how wide the profiler draws one.
func interval(tracks []track) uint64 {
	const enough = 1000
	var gaps []uint64
	for _, track := range tracks {
		for i := 1; i < len(track.entries) && len(gaps) < enough; i++ {
			if a, b := track.entries[i-1], track.entries[i]; !a.isWait && !b.isWait && a.time < b.time {
				gaps = append(gaps, b.time-a.time)
			}
		}
	}
	if len(gaps) == 0 {
		return 1e6
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// column writes a member of one of the profiler's tables, which have an array for each column.
func column[T any](f *firefoxWriter, name string, rows iter.Seq[T], write func(T)) {
	f.raw(`"` + name + `":`)
	writeSeq(f.jsonWriter, rows, write)
	f.raw(",")
}

// endTable writes the columns that have one value throughout, as pairs of a name and JSON, and the length.
func (f *firefoxWriter) endTable(length int, constants ...string) {
	for pair := range slices.Chunk(constants, 2) {
		column(f, pair[0], indexes(length), func(int) { f.raw(pair[1]) })
	}
	f.raw(`"length":` + strconv.Itoa(length) + "},")
}

func (f *firefoxWriter) stringIndex(s string) { f.index(f.strings.Number(s)) }

func (f *firefoxWriter) time(t uint64) { f.milliseconds(t - f.start) }

func (f *firefoxWriter) writeThread(t *track, isThreadsFirst bool) {
	f.start = t.start
	f.raw("\n{")
	f.writeSamples(t)
	f.writeMarkers(t)
	f.raw(`"name":`)
	f.string(t.name())
	f.raw(`,"processName":`)
	f.string(f.processes[t.process()])
	f.raw(`,"pid":`)
	f.string(t.process())
	f.raw(`,"tid":`)
	if f.tidUses[t.TID]++; f.tidUses[t.TID] == 1 {
		f.int(int(t.TID))
	} else { // it must be unique
		f.string(strconv.Itoa(int(t.TID)) + "." + strconv.Itoa(f.tidUses[t.TID]))
	}
	f.raw(`,"isMainThread":`)
	f.value(t.TID == t.PID && isThreadsFirst)
	f.raw(`,"registerTime":`)
	f.time(t.entries[0].time)
	f.raw(`,"unregisterTime":null,"processType":"default","processStartupTime":0,"processShutdownTime":null,"pausedRanges":[]}`)
}

func (f *firefoxWriter) writeSamples(t *track) {
	samples, length := t.withWaitsHalved(), 0
	f.raw(`"samples":{`)
	column(f, "stack", samples, func(e entry) {
		f.index(e.stack)
		length++
	})
	column(f, "time", samples, func(e entry) { f.time(e.time) })
	if t.isTime {
		column(f, "weight", samples, func(e entry) { f.milliseconds(e.weight) })
		column(f, "threadCPUDelta", samples, func(e entry) {
			if e.isWait {
				e.weight = 0
			}
			f.uint(e.weight)
		})
		f.raw(`"weightType":"tracing-ms",`)
	} else {
		column(f, "weight", samples, func(e entry) { f.uint(e.weight) })
		f.raw(`"weightType":"samples",`)
	}
	f.endTable(length)
}

// withWaitsHalved makes a sample of each end of a wait. The profiler's graph
// draws a sample halfway to its neighbours, so one would cover half of the wait.
func (t *track) withWaitsHalved() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for i, e := range t.entries {
			if e.isWait {
				end := e.end()
				if i+1 < len(t.entries) {
					end = min(end, t.entries[i+1].time) // times must not go back
				}
				half := e.weight / 2
				if !yield(entry{time: e.time, weight: half, stack: e.stack, isWait: true}) {
					return
				}
				e.time, e.weight = end, e.weight-half
			}
			if !yield(e) {
				return
			}
		}
	}
}

// writeMarkers gives each wait a marker, with the stack that began it.
func (f *firefoxWriter) writeMarkers(t *track) {
	waits := func(yield func(entry) bool) {
		for _, e := range t.entries {
			if e.isWait && !yield(e) {
				return
			}
		}
	}
	length := 0
	f.raw(`"markers":{`)
	column(f, "name", waits, func(e entry) {
		f.stringIndex(f.functions.Values[f.frames.Values[f.stacks.Values[e.stack].frame].function].Name)
		length++
	})
	column(f, "startTime", waits, func(e entry) { f.time(e.time) })
	column(f, "endTime", waits, func(e entry) { f.time(e.end()) })
	column(f, "data", waits, func(e entry) {
		f.raw(`{"type":"Wait"`)
		if caller := f.stacks.Values[e.stack].caller; caller != noStack {
			f.raw(`,"cause":{"stack":`)
			f.index(caller)
			f.raw("}")
		}
		f.raw("}")
	})
	f.endTable(length, "phase", intervalPhase, "category", otherCategory)
}

func (f *firefoxWriter) writeStacks() {
	stacks := slices.Values(f.stacks.Values)
	f.raw(`"stackTable":{`)
	column(f, "frame", stacks, func(s stackNode) { f.index(s.frame) })
	column(f, "prefix", stacks, func(s stackNode) { f.index(s.caller) })
	f.endTable(len(f.stacks.Values))
}

// writeFunctions writes the frames, their functions, and the files that those are in.
func (f *firefoxWriter) writeFunctions() {
	frames, declarations := slices.Values(f.frames.Values), f.declarations()
	f.raw(`"frameTable":{`)
	column(f, "func", frames, func(fr frame) { f.index(fr.function) })
	column(f, "category", frames, func(fr frame) { f.int(int(f.functions.Values[fr.function].Category)) })
	column(f, "line", frames, func(fr frame) {
		if fr.source != declarations[fr.function].source {
			fr.line = 0 // it would be shown in the wrong file
		}
		f.line(fr.line)
	})
	f.endTable(len(f.frames.Values), "address", "-1", "inlineDepth", "0", "subcategory", "0",
		"nativeSymbol", "null", "innerWindowID", "0", "column", "null")

	functions := slices.Values(f.functions.Values)
	f.raw(`"funcTable":{`)
	column(f, "name", functions, func(fn Function) { f.stringIndex(fn.Name) })
	column(f, "resource", functions, func(fn Function) {
		if fn.DSO == "" {
			f.int(-1)
		} else {
			f.index(f.libraries.Number(fn.DSO))
		}
	})
	column(f, "source", slices.Values(declarations), func(d declaration) { f.index(d.source) })
	// The profiler would give a function's first line the samples of all its frames that have none.
	f.endTable(len(declarations), "isJS", "false", "relevantForJS", "false", "lineNumber", "null", "columnNumber", "null")

	f.raw(`"resourceTable":{`)
	column(f, "name", slices.Values(f.libraries.Values), f.stringIndex)
	column(f, "lib", indexes(len(f.libraries.Values)), f.int)
	f.endTable(len(f.libraries.Values), "type", libraryResource, "host", "null")

	f.raw(`"sources":{`)
	column(f, "filename", slices.Values(f.sources.Values), f.stringIndex)
	f.endTable(len(f.sources.Values), "id", "null")

	f.raw(`"nativeSymbols":{"libIndex":[],"address":[],"name":[],"functionSize":[],"length":0},`)
}

func (f *firefoxWriter) writeLibrary(name string) {
	f.raw("{")
	for _, member := range []string{"name", "path", "debugName", "debugPath"} {
		f.raw(`"` + member + `":`)
		f.string(name)
		f.raw(",")
	}
	f.raw(`"arch":"","breakpadId":"","codeId":null}`)
}
