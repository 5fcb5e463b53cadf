package dso

import (
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"sync"

	"github.com/perfrep/perfrep/perfdata"
)

// A Timeline is the history of every thread's name and mappings. While one
// goroutine applies records, any number of others may call the other methods.
type Timeline struct {
	mu      sync.RWMutex
	version Version
	threads map[int32]history[thread] // by tid; a reused tid goes on in the same history
	kernel  history[kernelSpace]
	files   fileSet
	cgroups map[uint64]string // paths, by ID

	loadDump func(*File) (*JITDump, error) // may be nil
}

// A Version is a state of a [Timeline]'s knowledge. A question that is put to
// one version has the same answer whatever is applied later.
type Version int

// thread is the state of a thread between two records that concern it.
type thread struct {
	pid     int32
	reuses  int32 // how many times the tid has passed to a new thread
	comm    string
	named   bool
	process *history[userSpace] // shared by the threads of a process

	cgroupNamespace uint64
}

// NewTimeline returns the timeline of a recording before its first record.
func NewTimeline(header *perfdata.Header) *Timeline {
	t := &Timeline{threads: map[int32]history[thread]{}, files: newFileSet(header), cgroups: map[uint64]string{}}
	t.setThread(0, perfdata.Moment{}, thread{comm: "swapper", named: true, process: new(history[userSpace])})
	return t
}

// Apply adds a record that takes effect at the given moment. Records should come
// in order of time. Those that concern no name, mapping or cgroup are ignored.
// The result is the first version that has the record.
func (t *Timeline) Apply(record perfdata.Record, at perfdata.Moment) Version {
	if process := t.apply(record, at); process != nil && t.loadDump != nil {
		t.loadCode(process, record.When().Time)
	}
	return t.version
}

func (t *Timeline) apply(record perfdata.Record, at perfdata.Moment) (newDump *history[userSpace]) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.version++
	switch r := record.(type) {
	case *perfdata.Comm:
		// Like perf we keep the mappings over an exec: until the kernel starts
		// the new program, call chains still lead into the old one.
		state := t.ensureThread(r.PID, r.TID, at)
		state.comm, state.named = r.Name, true
		t.setThread(r.TID, at, state)
		if r.Exec {
			state.process.add(at, t.version, state.process.latest().execed(at))
		}
	case *perfdata.Fork:
		t.fork(r, at)
	case *perfdata.Mmap:
		switch r.Mode {
		case perfdata.ModeKernel:
			t.kernel.add(at, t.version, t.kernel.latest().withMmap(r, &t.files))
		case perfdata.ModeGuestKernel, perfdata.ModeGuestUser: // of another machine
		default:
			return t.mmapUser(r, at)
		}
	case *perfdata.KSymbol:
		t.kernel.add(at, t.version, t.kernel.latest().withSymbol(r, &t.files))
	case *perfdata.Namespaces:
		if len(r.Links) > perfdata.CgroupNamespace {
			state, link := t.ensureThread(r.PID, r.TID, at), r.Links[perfdata.CgroupNamespace]
			state.cgroupNamespace = link.Device<<32 | link.Inode&math.MaxUint32
			t.setThread(r.TID, at, state)
		}
	case *perfdata.Cgroup:
		t.cgroups[r.ID] = r.Path
	}
	return nil
}

func (t *Timeline) fork(r *perfdata.Fork, at perfdata.Moment) {
	parent := t.ensureThread(r.ParentPID, r.ParentTID, at)
	child := thread{pid: r.PID, comm: parent.comm, named: parent.named, cgroupNamespace: parent.cgroupNamespace}
	switch {
	case r.PID != r.TID:
		child.process = t.ensureThread(r.PID, r.PID, at).process
	case r.PID == r.ParentPID:
		child.process = parent.process
	default:
		child.process = new(history[userSpace])
		if !r.Existing {
			child.process.add(at, t.version, parent.process.latest().forked(at))
		}
	}
	child.reuses = t.threads[r.TID].latest().reuses + 1
	t.setThread(r.TID, at, child)
}

// ensureThread returns a thread's current state, and starts one for a thread that is
// new to us. So is a known tid in another process: its fork record was lost.
func (t *Timeline) ensureThread(pid, tid int32, at perfdata.Moment) thread {
	past := t.threads[tid]
	if state := past.latest(); len(past) > 0 && state.isIn(pid) {
		return state
	}
	state := thread{pid: pid, process: new(history[userSpace])}
	if len(past) > 0 {
		state.reuses = past.latest().reuses + 1
	}
	if pid != tid && pid != -1 {
		state.process = t.ensureThread(pid, pid, at).process
	}
	t.setThread(tid, at, state)
	return state
}

func (s thread) isIn(pid int32) bool { return s.pid == pid || s.pid == -1 || pid == -1 }

func (t *Timeline) setThread(tid int32, at perfdata.Moment, state thread) {
	past := t.threads[tid]
	past.add(at, t.version, state)
	t.threads[tid] = past
}

// A View is what one thread saw during a span of time.
type View struct {
	// The view holds at least for all times strictly between From and To.
	From, To uint64
	// Thread identifies the thread for [Timeline.Names].
	Thread ThreadID
	// Comm is the thread's name. If Named is false it may yet get one.
	Comm  string
	Named bool
	// CgroupNamespace has the device of the thread's cgroup namespace in its upper half,
	// and the inode in its lower. It is 0 until a record has told them.
	CgroupNamespace uint64

	user, code *space
	kernel     kernelSpace
}

// A ThreadID is a thread during the time that it had one name.
type ThreadID struct {
	TID     int32
	changes int32
}

// At returns a thread's view at a moment, going by the records up to a version.
func (t *Timeline) At(pid, tid int32, at perfdata.Moment, version Version) View {
	t.mu.RLock()
	defer t.mu.RUnlock()
	q := &query{at: at, version: version, to: math.MaxUint64}
	past := t.threads[tid]
	changes := past.count(q)
	state := past.after(changes)
	view := View{Thread: ThreadID{tid, int32(changes)}, Comm: state.comm, Named: state.named, CgroupNamespace: state.cgroupNamespace, kernel: t.kernel.valueFor(q)}
	if changes == 0 || !state.isIn(pid) {
		state = t.threads[pid].valueFor(q)
	}
	if state.process != nil {
		process := state.process.valueFor(q)
		view.user, view.code = process.mapped, process.program().code.valueFor(q)
	}
	view.From, view.To = q.from, q.to
	return view
}

// Find returns the mapping at an address. The mode alone picks the kernel's
// mappings or the process's. Where there is none, the result has no File and
// the addresses themselves as offsets.
func (v *View) Find(mode perfdata.CPUMode, address perfdata.Address) Mapping {
	switch mode {
	case perfdata.ModeUser:
		m := v.user.find(address)
		if v.code != nil && m.File != nil && m.File.Kind == JIT {
			return findCode(v.code, m, address)
		}
		return m
	case perfdata.ModeKernel:
		return v.kernel.find(address)
	}
	return Mapping{End: math.MaxUint64}
}

// Names returns the name that a thread had, and the one that it ended with. As
// in perf, its first name also covers the time before, and one that never had
// a name is called ":tid".
func (t *Timeline) Names(id ThreadID) (comm, last string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	past := t.threads[id.TID]
	state := past.after(int(id.changes))
	later := past[id.changes:]
	later = later[:sort.Search(len(later), func(i int) bool { return later[i].value.reuses != state.reuses })]
	final := state
	if len(later) > 0 {
		final = later.latest()
	}
	switch {
	case !final.named:
		comm = ":" + strconv.Itoa(int(id.TID))
		return comm, comm
	case !state.named:
		state = later[sort.Search(len(later), func(i int) bool { return later[i].value.named })].value
	}
	return state.comm, final.comm
}

// Comms returns every name that a thread has had, sorted.
func (t *Timeline) Comms() []string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	comms := map[string]bool{}
	for _, past := range t.threads {
		for _, change := range past {
			if change.value.named {
				comms[change.value.comm] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(comms))
}

// Cgroup returns the path of the cgroup with an ID, as [perfdata.Sample] has it,
// if a record has announced it so far. The kernel does not reuse these IDs.
func (t *Timeline) Cgroup(id uint64) (path string, ok bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	path, ok = t.cgroups[id]
	return path, ok
}

// Kernel returns the kernel proper, or nil if it hasn't been mapped.
func (t *Timeline) Kernel() *File {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.kernel.latest().proper.File
}

// Files returns everything that has been mapped, in order of first appearance.
func (t *Timeline) Files() []*File {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Clone(t.files.ordered)
}
