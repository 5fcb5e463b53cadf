// Package waits finds the times for which threads were off the CPU, and the
// stacks that they waited in.
//
// A [Join] gives the waits one by one, among the running samples. [Read] sums them into a profile.
package waits

import (
	"iter"
	"maps"
	"slices"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A State is what a thread was doing.
type State uint8

// The states. All but Running are waits.
const (
	Running   State = iota
	Blocked         // until something woke it, and then until it had a CPU
	Preempted       // it could have run on
	Waiting         // since before the recording, so the cause is unknown
)

func (s State) String() string { return [...]string{"running", "blocked", "preempted", "waiting"}[s] }

// A Span is a wait, or a sample of a running thread.
type Span struct {
	State    State
	PID, TID int32
	CPU      int32 // that it ran on or left; -1 when not recorded
	Comm     string

	// Start is when a wait began or a sample was taken. It is 0 where that is
	// unknown, as for the sums of short waits that perf record --off-cpu writes.
	Start uint64
	// Length is in nanoseconds. For a sample it is the CPU time that this stands for, or 0 if unknown.
	Length uint64
	// Open marks a wait that lasted beyond the recording.
	Open bool

	// Sample is the running sample, or the one that was taken as the wait began.
	// It is nil for a wait that has none. Of its record, only the fields that aren't slices are kept.
	Sample *profile.ResolvedSample
}

// A Join pairs each of a stream's switches off a CPU with the thread's next
// switch onto one. Its memory grows with the number of threads.
type Join struct {
	stream   *profile.Stream
	events   []*perfdata.Event
	roles    []role
	switches bool // the waits come from switch records

	threads map[int32]*thread
	first   uint64 // the time of the first sample or switch
	last    uint64 // and of the latest record
	losses  losses
	cut     int  // waits that losses have shortened
	cpuWide bool // the switches are those of whole CPUs, rather than of chosen threads
	cgroups []*perfdata.Cgroup

	span    Span
	yield   func(*Span) bool
	stopped bool
}

// A thread is what is known of one between its records.
type thread struct {
	wait    Span // has a State other than Running while the thread is off the CPU
	exited  bool
	sampled bool // sample was taken since the thread last began to run
	sample  profile.ResolvedSample
	record  perfdata.Sample
}

// NewJoin returns the join of a new stream, whose recording has the header h. It
// takes the stream's OnRecord. For a recording without waits it gives just the samples.
func NewJoin(stream *profile.Stream, h *perfdata.Header) *Join {
	j := &Join{stream: stream, events: h.Events, switches: asksForSwitches(h) && !hasRole(h, fromBPF), threads: map[int32]*thread{}}
	j.losses.latest = map[int32]uint64{}
	for _, e := range h.Events {
		r := roleOf(e)
		if r == atSwitch && !j.switches {
			r = running
		}
		j.roles = append(j.roles, r)
	}
	if Recorded(h) {
		stream.OnRecord(j.visit)
	}
	return j
}

// Spans returns an iterator that can be used once. Each span is valid until the
// next. A wait comes when it ends, so those of a thread are in order of time
// with its samples. It is cut off where records are known by then to be lost: see [Join.Certain].
// The caller closes the stream afterwards, which tells of any error.
func (j *Join) Spans() iter.Seq[*Span] {
	return func(yield func(*Span) bool) {
		j.yield = yield
		for s := range j.stream.Samples() {
			if j.take(s); j.stopped {
				return
			}
		}
		j.losses.finish(j.last)
		for _, tid := range slices.Sorted(maps.Keys(j.threads)) {
			if t := j.threads[tid]; t.wait.State != Running {
				t.wait.Open = true
				j.endWait(t, j.last)
			}
		}
	}
}

// Certain returns how much of a wait no lost record can have ended. A loss may be told long after
// it began, so once all spans are given this may be less than the wait's Length was.
func (j *Join) Certain(start, length uint64) uint64 { return j.losses.certain(start, length) }

// Cut returns how many waits were shortened or left out before they were given, since records were lost.
func (j *Join) Cut() int { return j.cut }

func (j *Join) emit(s *Span) { j.stopped = j.stopped || !j.yield(s) }

func (j *Join) advance(cpu int32, now uint64) {
	if j.last = max(j.last, now); j.first == 0 {
		j.first = now
	}
	if j.switches {
		j.losses.see(cpu, now)
	}
}

func (j *Join) thread(tid int32) *thread {
	t := j.threads[tid]
	if t == nil {
		t = new(thread)
		j.threads[tid] = t
	}
	return t
}

func (j *Join) take(s *profile.ResolvedSample) {
	record := s.Sample
	j.advance(record.CPU, record.Time)
	j.span = Span{PID: record.PID, TID: record.TID, CPU: record.CPU, Comm: s.Comm, Start: record.Time, Sample: s}
	switch j.roles[s.Event] {
	case atSwitch:
		t := j.thread(record.TID)
		j.abandonWait(t, record.Time)
		t.keep(s)
		return
	case fromBPF:
		j.span.State, j.span.Length, j.span.Start = Blocked, s.Period, record.Time-min(s.Period, record.Time)
	case running:
		if j.switches {
			j.abandonWait(j.thread(record.TID), record.Time)
		}
		j.span.Length = nominalLength(j.events[s.Event], s.Period)
	}
	j.emit(&j.span)
}

// keep copies a sample, which the stream will overwrite.
func (t *thread) keep(s *profile.ResolvedSample) {
	stack := t.sample.Stack
	stack = append(stack[:0], s.Stack...)
	t.sampled, t.sample, t.record = true, *s, *s.Sample
	t.sample.Stack, t.sample.Sample = stack, &t.record
	t.record.Raw, t.record.UserStack, t.record.Aux = nil, nil, nil // they lie in the recording
}

func (j *Join) visit(record perfdata.Record) {
	if cgroup, ok := record.(*perfdata.Cgroup); ok {
		j.cgroups = append(j.cgroups, cgroup)
	}
	if !j.switches {
		return
	}
	j.last = max(j.last, record.When().Time)
	switch r := record.(type) {
	case *perfdata.Switch:
		j.advance(r.CPU, r.Time)
		j.cpuWide = j.cpuWide || r.CPUWide
		j.takeSwitch(r)
	case *perfdata.Fork:
		if !r.Existing && r.Time != 0 {
			j.threads[r.TID] = new(thread)
		}
	case *perfdata.Comm:
		if r.Exec { // whichever thread called it now has the ID of the first, which may have exited
			j.threads[r.TID] = new(thread)
		}
	case *perfdata.Exit:
		t := j.thread(r.TID)
		j.losses.guessPending()
		j.abandonWait(t, r.Time)
		*t = thread{exited: true}
	case *perfdata.Lost:
		j.losses.take(r)
	}
}

func (j *Join) takeSwitch(s *perfdata.Switch) {
	if s.TID <= 0 || s.Time == 0 { // the idle task, or one that is gone
		return
	}
	_, known := j.threads[s.TID]
	t := j.thread(s.TID)
	switch {
	case s.Out:
		j.beginWait(t, s)
	case !known && !s.CPUWide: // when whole CPUs are recorded, it may have run on another
		t.wait = j.newWait(Waiting, s, j.first)
		fallthrough
	default:
		j.endWait(t, s.Time)
	}
}

func (j *Join) newWait(state State, s *perfdata.Switch, start uint64) Span {
	return Span{State: state, PID: s.PID, TID: s.TID, CPU: s.CPU, Comm: j.stream.Comm(s.PID, s.TID), Start: start}
}

func (j *Join) beginWait(t *thread, s *perfdata.Switch) {
	if j.abandonWait(t, s.Time); t.exited {
		return
	}
	if t.wait = j.newWait(Blocked, s, s.Time); s.Preempted {
		t.wait.State = Preempted
	}
	// Across a loss, the sample may be that of an earlier switch.
	if since := s.Time - t.record.Time; t.sampled && j.Certain(t.record.Time, since) == since {
		t.wait.Sample = &t.sample
	}
}

func (j *Join) endWait(t *thread, now uint64) {
	if w := &t.wait; w.State != Running && now > w.Start {
		if w.Length = j.Certain(w.Start, now-w.Start); w.Length < now-w.Start {
			w.Open = false
			j.cut++
		}
		if w.Length > 0 {
			j.emit(w)
		}
	}
	t.wait.State, t.sampled = Running, false
}

// abandonWait is for a thread that turns out to be running. If it was taken to
// wait, the end of that is unknown, and only a part before a loss counts.
func (j *Join) abandonWait(t *thread, now uint64) {
	w := &t.wait
	if w.State == Running {
		return
	}
	if now > w.Start && j.Certain(w.Start, now-w.Start) < now-w.Start {
		j.endWait(t, now)
	}
	w.State, t.sampled = Running, false
}
