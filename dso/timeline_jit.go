package dso

import (
	"sort"
	"sync"

	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/perfdata"
)

// UseJITDumps makes t place JIT code by the jitdump files that load returns, as
// [Finder.FindJITDump] does. Where load returns none, and without this call, the
// code belongs to the process's perf map. Call it before Apply.
func (t *Timeline) UseJITDumps(load func(*File) (*JITDump, error)) { t.loadDump = load }

// loadCode adds the functions of the dump that a process has just mapped. It reads
// the dump without the lock, so that queries of earlier versions can go on.
func (t *Timeline) loadCode(process *history[userSpace], mapped uint64) {
	running := process.latest().running
	dump, _ := t.loadDump(running.dump) // the error comes again with the file's symbols
	if dump == nil {
		return
	}
	replay := jitReplay{
		dump: dump.parsed, file: running.dump, clock: clockOf(dump.parsed, t.files.header.Events, mapped),
		visible: make(history[*space], 0, len(dump.parsed.Loads)),
		ambiguous: sync.OnceValue(func() *File {
			t.mu.Lock()
			defer t.mu.Unlock()
			return t.files.intern(jitFile(running.dump.PID, running.dump.Path+ambiguousSuffix))
		}),
	}
	code := replay.run()
	t.mu.Lock()
	defer t.mu.Unlock()
	running.code = code // no caller has the version that holds running yet
}

// findCode narrows a mapping of JIT code to one function of a dump, or to the gap between two.
func findCode(code *space, m Mapping, address perfdata.Address) Mapping {
	function := code.find(address)
	if function.File == nil {
		return m.within(function.Start, function.End)
	}
	return function.within(m.Start, m.End)
}

// A jitReplay turns the loads of a dump into a history on the recording's clock.
//
// A load may be known only to lie in a span of time. Addresses that it is the
// first to use are its own from the start of that span. Those that it takes
// from a function of another name belong to neither until the span's end.
type jitReplay struct {
	dump      *jit.Dump
	file      *File
	ambiguous func() *File
	clock     jitClock

	visible  history[*space]
	possible *space // the last load that may have happened, by address
}

func (r *jitReplay) run() history[*space] {
	var pending []jit.Load // in order of time
	finishUntil := func(now uint64) {
		for ; len(pending) > 0; pending = pending[1:] {
			_, latest := r.clock(pending[0].Time)
			if latest > now || latest == never {
				return
			}
			r.finishLoad(r.mapping(pending[0]), latest)
		}
	}
	for _, load := range r.dump.Loads {
		earliest, latest := r.clock(load.Time)
		finishUntil(earliest)
		if earliest == latest {
			r.show(r.mapping(load), earliest)
		} else if r.beginLoad(load, earliest) {
			pending = append(pending, load)
		}
	}
	finishUntil(never)
	return r.visible
}

func (r *jitReplay) mapping(load jit.Load) Mapping {
	return Mapping{Start: load.Start, End: load.End, Offset: r.dump.Functions[load.Function].Start, File: r.file}
}

// beginLoad applies a load that may have happened, and reports whether it overlaps an earlier one.
func (r *jitReplay) beginLoad(load jit.Load, now uint64) (overlaps bool) {
	m := r.mapping(load)
	for at := m.Start; at < m.End; {
		before := r.possible.find(at).within(at, m.End)
		if before.File == nil {
			r.show(m.within(at, before.End), now)
		} else if overlaps = true; r.functionAt(before.Offset).Name != r.dump.Functions[load.Function].Name {
			r.show(Mapping{Start: at, End: before.End, Offset: Offset(at), File: r.ambiguous()}, now)
		}
		at = before.End
	}
	r.possible = r.possible.with(m)
	return overlaps
}

// finishLoad shows a load that has surely happened, unless another may have replaced it since.
func (r *jitReplay) finishLoad(m Mapping, now uint64) {
	if r.possible.find(m.Start) == m {
		r.show(m, now)
	}
}

func (r *jitReplay) show(m Mapping, now uint64) {
	at, next := perfdata.Moment{Time: now}, r.visible.latest().with(m)
	if last := len(r.visible) - 1; last >= 0 && r.visible[last].at == at {
		r.visible[last].value = next
	} else {
		r.visible.add(at, 0, next)
	}
}

func (r *jitReplay) functionAt(offset Offset) jit.Function {
	all := r.dump.Functions
	return all[sort.Search(len(all), func(i int) bool { return all[i].End > offset })]
}
