package resolve

import (
	"sort"
	"strconv"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/perfdata"
)

// A userSpace is the state of a process between two records that concern it.
type userSpace struct {
	mapped  *space
	running *program // nil if nothing is known of it
}

// A program is the part of a [userSpace] that most mmaps leave alone. It never changes.
type program struct {
	began uint64 // the time of its fork or exec; 0 if that was not recorded

	// code is where the functions of the process's dump are, for all time to
	// come. It shows only through executable memory with no file, which runtimes
	// map anew whenever they change its protection.
	code history[*space]
	dump *dso.File
}

func (u userSpace) program() program {
	if u.running == nil {
		return program{}
	}
	return *u.running
}

// forked returns the state of a child, which sees none of its parent's later code.
func (u userSpace) forked(at perfdata.Moment) userSpace {
	code := u.program().code
	return userSpace{u.mapped, &program{began: at.Time, code: code[:code.count(&query{at: at})]}}
}

// UseJIT makes t tell r of the processes that generate code, and take the
// places of their functions from the jitdump files that r finds. It reads only
// those whose File is wanted; nil wants all. Call it before Apply.
func (t *Timeline) UseJIT(r *Resolver, wanted func(*dso.File) bool) {
	t.resolver, t.wanted = r, wanted
}

// WantsJITFile reports whether a record leads to a perf map or a jitdump file
// that is wanted. Neither is complete while its process is being recorded.
func (t *Timeline) WantsJITFile(record perfdata.Record) bool {
	r, ok := record.(*perfdata.Mmap)
	switch {
	case !ok || r.Mode != perfdata.ModeUser:
		return false
	case isJITDump(r.Path):
		return t.wants(new(jitFile(r.PID, r.Path)))
	}
	return r.Executable && isFileless(r) && t.wants(new(jitFile(r.PID, jitMapPath(r.PID))))
}

func (t *Timeline) wants(f *dso.File) bool {
	return t.resolver != nil && (t.wanted == nil || t.wanted(f))
}

func jitFile(pid int32, path string) dso.File {
	return dso.File{Kind: dso.JIT, Path: path, Name: "[JIT] tid " + strconv.Itoa(int(pid)), PID: pid}
}

func jitMapPath(pid int32) string { return "/tmp/perf-" + strconv.Itoa(int(pid)) + ".map" }

// withMmap returns the state of a process after an mmap.
func (t *Timeline) withMmap(u userSpace, r *perfdata.Mmap) userSpace {
	m := t.files.userMapping(r)
	u.mapped = u.mapped.with(m)
	if running := u.program(); m.File.Kind == dso.JIT {
		t.announce(m.File, running.began)
	} else if isJITDump(r.Path) {
		if file := t.files.intern(jitFile(r.PID, r.Path)); file != running.dump {
			t.announce(file, running.began)
			u.running = &program{began: running.began, code: t.readCode(file, r.Time), dump: file}
		}
	}
	return u
}

// announce tells the resolver how old a JIT File's process is.
func (t *Timeline) announce(f *dso.File, began uint64) {
	if t.resolver != nil && began != 0 && isTimed(t.files.header.Events) {
		t.resolver.jit.began.LoadOrStore(f, began)
	}
}

func (t *Timeline) readCode(f *dso.File, mapped uint64) history[*space] {
	if !t.wants(f) {
		return nil
	}
	dump, err := t.resolver.jitDump(f)
	if err != nil {
		return nil // the samples fall to the process's map, whose error this becomes
	}
	replay := codeReplay{dump: dump, file: f, files: &t.files, clock: clockOf(dump, t.files.header.Events, mapped)}
	replay.shown = make(history[*space], 0, len(dump.Loads))
	return replay.run()
}

// findCode narrows a mapping of JIT code to one function of a dump, or to the gap between two.
func findCode(code *space, m Mapping, address perfdata.Address) Mapping {
	function := code.find(address)
	if function.File == nil {
		return m.within(function.Start, function.End)
	}
	return function.within(m.Start, m.End)
}

// A codeReplay turns the loads of a dump into a history on the recording's clock.
//
// A load may be known only to lie in a span of time. Addresses that it is the
// first to use are its own from the start of that span. Those that it takes
// from a function of another name belong to neither until the span's end.
type codeReplay struct {
	dump  *jit.Dump
	file  *dso.File
	files *fileSet
	clock jitClock

	shown  history[*space]
	claims *space // the last load that may have happened, by address
}

func (c *codeReplay) run() history[*space] {
	var contested []jit.Load // in order of time
	settleUntil := func(now uint64) {
		for ; len(contested) > 0; contested = contested[1:] {
			_, latest := c.clock(contested[0].Time)
			if latest > now || latest == never {
				return
			}
			c.settle(c.mapping(contested[0]), latest)
		}
	}
	for _, load := range c.dump.Loads {
		earliest, latest := c.clock(load.Time)
		settleUntil(earliest)
		if earliest == latest {
			c.show(c.mapping(load), earliest)
		} else if c.claim(load, earliest) {
			contested = append(contested, load)
		}
	}
	settleUntil(never)
	return c.shown
}

func (c *codeReplay) mapping(load jit.Load) Mapping {
	return Mapping{Start: load.Start, End: load.End, Offset: c.dump.Functions[load.Function].Start, File: c.file}
}

// claim applies a load that may have happened, and reports whether it overlaps an earlier one.
func (c *codeReplay) claim(load jit.Load, now uint64) (contested bool) {
	m := c.mapping(load)
	for at := m.Start; at < m.End; {
		before := c.claims.find(at).within(at, m.End)
		if before.File == nil {
			c.show(m.within(at, before.End), now)
		} else if contested = true; c.functionAt(before.Offset).Name != c.dump.Functions[load.Function].Name {
			unsure := c.files.intern(jitFile(c.file.PID, c.file.Path+unsureSuffix))
			c.show(Mapping{Start: at, End: before.End, Offset: dso.Offset(at), File: unsure}, now)
		}
		at = before.End
	}
	c.claims = c.claims.with(m)
	return contested
}

// settle shows a load that has surely happened, unless another may have replaced it since.
func (c *codeReplay) settle(m Mapping, now uint64) {
	if c.claims.find(m.Start) == m {
		c.show(m, now)
	}
}

func (c *codeReplay) show(m Mapping, now uint64) {
	at, next := perfdata.Moment{Time: now}, c.shown.latest().with(m)
	if last := len(c.shown) - 1; last >= 0 && c.shown[last].at == at {
		c.shown[last].value = next
	} else {
		c.shown.add(at, 0, next)
	}
}

func (c *codeReplay) functionAt(offset dso.Offset) symtab.Symbol {
	all := c.dump.Functions
	return all[sort.Search(len(all), func(i int) bool { return all[i].End > offset })]
}
