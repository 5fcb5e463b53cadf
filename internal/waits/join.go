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

	threads     map[int32]*thread
	first, last uint64 // the times of the records so far
	dropped     int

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
	j := &Join{stream: stream, events: h.Events, switches: hasSwitches(h) && !hasRole(h, fromBPF), threads: map[int32]*thread{}}
	for _, e := range h.Events {
		r := roleOf(e)
		if r == atSwitch && !j.switches {
			r = running
		}
		j.roles = append(j.roles, r)
	}
	if j.switches {
		stream.OnRecord(j.visit)
	}
	return j
}

// Spans returns an iterator that can be used once. Each span is valid until the
// next. A wait comes when it ends, so those of a thread are in order of time
// with its samples. The caller closes the stream afterwards, which tells of any error.
func (j *Join) Spans() iter.Seq[*Span] {
	return func(yield func(*Span) bool) {
		j.yield = yield
		for s := range j.stream.Samples() {
			if j.take(s); j.stopped {
				return
			}
		}
		for _, tid := range slices.Sorted(maps.Keys(j.threads)) {
			if t := j.threads[tid]; t.wait.State != Running {
				t.wait.Open = true
				j.endWait(t, j.last)
			}
		}
	}
}

// Dropped returns how many waits were left out, since their end may be among lost records.
func (j *Join) Dropped() int { return j.dropped }

func (j *Join) give(s *Span) { j.stopped = j.stopped || !j.yield(s) }

func (j *Join) advance(time uint64) {
	if j.last = max(j.last, time); j.first == 0 {
		j.first = time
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
	j.advance(record.Time)
	j.span = Span{PID: record.PID, TID: record.TID, CPU: record.CPU, Comm: s.Comm, Start: record.Time, Sample: s}
	switch j.roles[s.Event] {
	case atSwitch:
		t := j.thread(record.TID)
		j.drop(t)
		t.keep(s)
		return
	case fromBPF:
		j.span.State, j.span.Length, j.span.Start = Blocked, s.Period, record.Time-min(s.Period, record.Time)
	case running:
		j.span.Length = nominalLength(j.events[s.Event], s.Period)
	}
	j.give(&j.span)
}

// keep copies a sample, which the stream will overwrite.
func (t *thread) keep(s *profile.ResolvedSample) {
	stack := append(t.sample.Stack[:0], s.Stack...)
	t.sampled, t.sample, t.record = true, *s, *s.Sample
	t.sample.Stack, t.sample.Sample = stack, &t.record
}

func (j *Join) visit(record perfdata.Record) {
	j.advance(record.When().Time)
	switch r := record.(type) {
	case *perfdata.Switch:
		if r.TID <= 0 { // the idle task, or one that is gone
			return
		}
		if t := j.thread(r.TID); r.Out {
			j.beginWait(t, r)
		} else {
			j.endWait(t, r.Time)
		}
	case *perfdata.Fork:
		delete(j.threads, r.TID)
	case *perfdata.Exit:
		t := j.thread(r.TID)
		j.drop(t)
		*t = thread{exited: true}
	case *perfdata.Lost:
		if !r.Samples {
			for _, t := range j.threads {
				j.drop(t)
			}
		}
	}
}

func (j *Join) beginWait(t *thread, s *perfdata.Switch) {
	if j.drop(t); t.exited {
		return
	}
	t.wait = Span{State: Blocked, PID: s.PID, TID: s.TID, CPU: s.CPU, Comm: j.stream.Comm(s.PID, s.TID), Start: s.Time}
	if s.Preempted {
		t.wait.State = Preempted
	}
	if t.sampled {
		t.wait.Sample = &t.sample
	}
}

func (j *Join) endWait(t *thread, now uint64) {
	if t.wait.State != Running && now > t.wait.Start {
		t.wait.Length = now - t.wait.Start
		j.give(&t.wait)
	}
	t.wait.State, t.sampled = Running, false
}

// drop forgets a thread's wait, whose end wasn't seen.
func (j *Join) drop(t *thread) {
	if t.wait.State != Running {
		t.wait.State, t.sampled = Running, false
		j.dropped++
	}
}
