package dso

import (
	"strings"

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
	case m.File.Kind != Binary || jit.IsDump(r.Path) || m.File.info.injected:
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
	if file.Kind != JIT && jit.IsDump(r.Path) {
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
