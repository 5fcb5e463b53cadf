package dso

import (
	"sort"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/perfdata"
)

// A userSpace is the state of a process between two records that concern it.
type userSpace struct {
	mapped  *space
	running *program // nil if nothing is known of it
}

// A program is the part of a [userSpace] that most mmaps leave alone.
type program struct {
	began   uint64 // the time of its fork or exec; 0 if that was not recorded
	startup *startup

	// code is where the functions of the process's dump are, for all time to
	// come. It shows only through executable memory with no file, which runtimes
	// map anew whenever they change its protection.
	code history[*space]
	dump *File
}

func (u userSpace) program() program {
	if u.running == nil {
		return program{}
	}
	return *u.running
}

// forked returns the state of a child, which sees none of its parent's later code.
func (u userSpace) forked(at perfdata.Moment) userSpace {
	parent := u.program()
	return userSpace{u.mapped, &program{began: at.Time, startup: parent.startup, code: parent.code[:parent.code.count(&query{at: at})]}}
}

// execed returns the state of a process that has begun another program.
func (u userSpace) execed(at perfdata.Moment) userSpace {
	return userSpace{u.mapped, &program{began: at.Time, startup: &startup{execed: true}}}
}

// with returns the state after m, which r describes. An existing mapping is from before the recording.
func (u userSpace) with(m Mapping, r *perfdata.Mmap, existing bool) userSpace {
	running := u.program()
	switch {
	case m.File.Kind != Binary || isJITDump(r.Path) || m.File.info.injected:
	case !r.Executable:
		running.startup.addData(m)
	default:
		if running.startup == nil && existing {
			running.startup = new(startup)
			u.running = new(running)
		}
		running.startup.addText(textMapping{m, m.Offset != 0 || existing || u.mapped.find(m.Start-1).File == m.File})
	}
	if m.File.Kind == JIT {
		u.mapped = running.startup.mapAnonymous(u.mapped, m, r.HugeTLB)
	} else {
		u.mapped = u.mapped.with(m)
	}
	if existing && r.Executable {
		u.mapped = running.startup.fillText(u.mapped, m)
	}
	return u
}

// mapsBinary reports whether a file with no name and no build ID is an ELF file
// all the same: the executable, as after fexecve, or text that only changes its protection.
func (u userSpace) mapsBinary(r *perfdata.Mmap, comm string) bool {
	switch s := u.program().startup; {
	case s != nil && len(s.text) == 0:
		return true
	case s == nil && r.Time == 0:
		// Such a program is named after its descriptor or, in recent kernels, its file.
		return strings.HasPrefix(comm, "memfd:") || comm != "" && strings.Trim(comm, "0123456789") == ""
	}
	// With perf record -d, a JIT compiler's file may have been mapped here as data.
	before := u.mapped.find(r.Start).File
	return before != nil && before.Kind == Binary && before.info.executable && before.info.inode.Number == r.Inode
}

// UseJITDumps makes t place JIT code by the jitdump files that load returns, as
// [Finder.FindJITDump] does. Where load returns none, and without this call, the
// code belongs to the process's perf map. Call it before Apply.
func (t *Timeline) UseJITDumps(load func(*File) (*JITDump, error)) { t.loadDump = load }

// mmapUser applies a user mapping. If that announces a new jitdump file, it
// returns the process, whose code is then to be loaded.
func (t *Timeline) mmapUser(r *perfdata.Mmap, at perfdata.Moment) (newDump *history[userSpace]) {
	task := t.ensureThread(r.PID, r.TID, at)
	process, u := task.process, task.process.latest()
	var m Mapping
	if t.files.mayBeJITMemory(r) && !u.mapsBinary(r, task.comm) {
		m = t.files.jitMapping(r)
	} else {
		m = t.files.userMapping(r)
	}
	if m.File.Kind == Anon {
		m.File = t.files.extending(u.mapped, m)
	}
	u = u.with(m, r, r.Time == 0 && allEventsTimed(t.files.header.Events))
	file, running := m.File, u.program()
	if file.Kind != JIT && isJITDump(r.Path) {
		if file = t.files.intern(jitFile(r.PID, r.Path)); file != running.dump {
			u.running, newDump = &program{began: running.began, startup: running.startup, dump: file}, process
		}
	}
	if file.Kind == JIT && allEventsTimed(t.files.header.Events) {
		file.info.noteProcessStart(running.began)
	}
	process.add(at, t.version, u)
	return newDump
}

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

func (c *jitReplay) run() history[*space] {
	var pending []jit.Load // in order of time
	finishUntil := func(now uint64) {
		for ; len(pending) > 0; pending = pending[1:] {
			_, latest := c.clock(pending[0].Time)
			if latest > now || latest == never {
				return
			}
			c.finishLoad(c.mapping(pending[0]), latest)
		}
	}
	for _, load := range c.dump.Loads {
		earliest, latest := c.clock(load.Time)
		finishUntil(earliest)
		if earliest == latest {
			c.show(c.mapping(load), earliest)
		} else if c.beginLoad(load, earliest) {
			pending = append(pending, load)
		}
	}
	finishUntil(never)
	return c.visible
}

func (c *jitReplay) mapping(load jit.Load) Mapping {
	return Mapping{Start: load.Start, End: load.End, Offset: c.dump.Functions[load.Function].Start, File: c.file}
}

// beginLoad applies a load that may have happened, and reports whether it overlaps an earlier one.
func (c *jitReplay) beginLoad(load jit.Load, now uint64) (overlaps bool) {
	m := c.mapping(load)
	for at := m.Start; at < m.End; {
		before := c.possible.find(at).within(at, m.End)
		if before.File == nil {
			c.show(m.within(at, before.End), now)
		} else if overlaps = true; c.functionAt(before.Offset).Name != c.dump.Functions[load.Function].Name {
			c.show(Mapping{Start: at, End: before.End, Offset: Offset(at), File: c.ambiguous()}, now)
		}
		at = before.End
	}
	c.possible = c.possible.with(m)
	return overlaps
}

// finishLoad shows a load that has surely happened, unless another may have replaced it since.
func (c *jitReplay) finishLoad(m Mapping, now uint64) {
	if c.possible.find(m.Start) == m {
		c.show(m, now)
	}
}

func (c *jitReplay) show(m Mapping, now uint64) {
	at, next := perfdata.Moment{Time: now}, c.visible.latest().with(m)
	if last := len(c.visible) - 1; last >= 0 && c.visible[last].at == at {
		c.visible[last].value = next
	} else {
		c.visible.add(at, 0, next)
	}
}

func (c *jitReplay) functionAt(offset Offset) jit.Function {
	all := c.dump.Functions
	return all[sort.Search(len(all), func(i int) bool { return all[i].End > offset })]
}
