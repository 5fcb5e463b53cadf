package synth

import (
	"path"
	"strconv"

	"github.com/perfrep/perfrep/perfdata"
)

// A process has one thread.
type process struct {
	pid    int32
	comm   string
	cgroup cgroup
}

const (
	firstPID = 100
	// pidMax is the kernel's usual limit, at which PIDs start over.
	pidMax = 32768

	pageSize = 4096

	// A program's file is mapped from its start, so its code begins within a page.
	programBase perfdata.Address = 0x5500_0000_0000 + textOffset
	heapBase    perfdata.Address = 0x7f00_0000_0000
)

// launch starts the first process, on a program of count functions.
func (r *Recorder) launch(count int) (process, []function) {
	app := r.install(newProgram("/app", function{0, programBase}, count))
	return r.exec(process{pid: firstPID}, app), app.functions
}

func (r *Recorder) fork(parent process, pid int32) process {
	r.write(&perfdata.Fork{Moment: r.now(), PID: pid, TID: pid, ParentPID: parent.pid, ParentTID: parent.pid})
	return process{pid, parent.comm, parent.cgroup}
}

func (r *Recorder) exec(p process, prog program) process {
	p.comm = path.Base(prog.path)
	r.write(&perfdata.Comm{Moment: r.now(), PID: p.pid, TID: p.pid, Name: p.comm, Exec: true})
	r.load(p, prog)
	return p
}

func (r *Recorder) exit(p, parent process) {
	r.write(&perfdata.Exit{Moment: r.now(), PID: p.pid, TID: p.pid, ParentPID: parent.pid, ParentTID: parent.pid})
}

func (r *Recorder) load(p process, prog program) {
	size := wholePages(textOffset + int(prog.size()))
	r.mmap(p, perfdata.Mmap{Start: prog.functions[0].start - textOffset, Size: uint64(size), Path: prog.path, BuildID: prog.id})
}

func wholePages(size int) int { return (size + pageSize - 1) &^ (pageSize - 1) }

func (r *Recorder) mmap(p process, m perfdata.Mmap) {
	m.Moment, m.Mode, m.PID, m.TID, m.Executable = r.now(), perfdata.ModeUser, p.pid, p.pid, true
	r.write(&m)
}

// Processes is a build: n short processes that each fork, exec one of a few
// programs and exit, and whose PIDs are used again. Their parent has n/10 mappings.
func Processes(r *Recorder, n int) {
	const tools, functions, samples = 20, 100, 10
	parent, own := r.launch(functions)
	libraries := r.loadLibrary(parent, n/10+1)
	programs := make([]program, tools)
	for i := range programs {
		programs[i] = r.install(newProgram("/tool"+strconv.Itoa(i), function{(i + 1) * functions, programBase}, functions))
	}
	pids := min(n/2+1, pidMax)
	for i := range n {
		child := r.fork(parent, int32(firstPID+1+i%pids))
		r.sample(child, pick(r, own))
		r.sample(child, pick(r, libraries))
		prog := pick(r, programs)
		child = r.exec(child, prog)
		for range samples {
			r.sample(child, pick(r, prog.functions))
		}
		r.exit(child, parent)
	}
}

// loadLibrary maps one small library in count places, and returns its function in each.
func (r *Recorder) loadLibrary(p process, count int) []function {
	places := make([]function, count)
	r.install(library(0))
	for i := range places {
		r.load(p, library(i))
		places[i] = library(i).functions[0]
	}
	return places
}

func library(place int) program {
	const number = 1 << 30
	return newProgram("/lib.so", function{number, heapBase + textOffset + perfdata.Address(place)*pageSize}, 1)
}

// ForkChain is n processes, each the child of the last. Each adds a mapping, and
// runs in those of its ancestors.
func ForkChain(r *Recorder, n int) {
	const functions, samples = 100, 5
	p, own := r.launch(functions)
	r.install(library(0))
	for i := range n {
		p = r.fork(p, p.pid+1)
		r.load(p, library(i))
		for range samples {
			r.sample(p, pick(r, own))
			r.sample(p, library(r.random.IntN(i + 1)).functions[0])
		}
	}
}

// ExecChain is one process that replaces its program n times, as a wrapper that calls itself does.
func ExecChain(r *Recorder, n int) {
	const functions, samples = 100, 10
	programs := []program{
		r.install(newProgram("/ping", function{0, programBase}, functions)),
		r.install(newProgram("/pong", function{functions, programBase}, functions)),
	}
	for i := range n {
		prog := programs[i%len(programs)]
		p := r.exec(process{pid: firstPID}, prog)
		for range samples {
			r.sample(p, pick(r, prog.functions))
		}
	}
}
