package profile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/perfdata"
)

// runningThreads follows which threads are on a CPU. It keeps a set of them rather than
// a count, so that a lost or repeated record misleads only until its thread next switches.
type runningThreads struct {
	cpus    int
	pending []threadChange  // not yet applied
	running map[int32]int32 // by thread: its process
	exited  map[int32]bool  // has each thread that has been seen

	history parallelism
	applied uint64 // the time up to which changes have been applied
	cpuTime uint64
	most    int
}

// A threadChange is what a record says about whether a thread runs.
type threadChange struct {
	at       perfdata.Moment
	pid, tid int32
	kind     changeKind
}

type changeKind uint8

const (
	switchedIn changeKind = iota
	switchedOut
	forked
	execed
	exited
	// sampled reveals a thread that was running when the recording began, which no switch tells.
	sampled
)

// parallelism lists the times at which the number of running threads changed.
type parallelism []parallelismStep

type parallelismStep struct {
	time    uint64
	threads int
}

// index returns the step that holds at a time, or -1 before the first.
func (p parallelism) index(time uint64) int {
	return sort.Search(len(p), func(i int) bool { return p[i].time > time }) - 1
}

// at returns the number of running threads at the time of a sample, whose own is one.
func (p parallelism) at(time uint64) uint64 {
	if i := p.index(time); i >= 0 {
		return uint64(max(p[i].threads, 1))
	}
	return 1
}

func hasSwitches(events []*perfdata.Event) bool {
	return !lacksRecordTimes(events) &&
		slices.ContainsFunc(events, func(e *perfdata.Event) bool { return e.Flags&perfdata.FlagContextSwitch != 0 })
}

func newRunningThreads(h *perfdata.Header) *runningThreads {
	return &runningThreads{cpus: cmp.Or(max(h.CPUsPresent, 0), math.MaxInt), running: map[int32]int32{}, exited: map[int32]bool{}}
}

// add notes the changes in a chunk.
func (r *runningThreads) add(chunk *perfdata.Chunk) error {
	for _, record := range chunk.Side {
		switch c := record.(type) {
		case *perfdata.Switch:
			if c.Out {
				r.note(threadChange{c.Moment, c.PID, c.TID, switchedOut})
			} else {
				r.note(threadChange{c.Moment, c.PID, c.TID, switchedIn})
			}
		case *perfdata.Fork:
			if !c.Existing {
				r.note(threadChange{c.Moment, c.PID, c.TID, forked})
			}
		case *perfdata.Comm:
			if c.Exec {
				r.note(threadChange{c.Moment, c.PID, c.TID, execed})
			}
		case *perfdata.Exit:
			r.note(threadChange{c.Moment, c.PID, c.TID, exited})
		}
	}
	cursor, err := chunk.Cursor()
	var last int32
	for s := new(perfdata.Sample); err == nil && cursor.Next(s); last = s.TID {
		if s.TID == last {
			continue
		}
		if _, seen := r.exited[s.TID]; !seen {
			r.note(threadChange{s.Moment, s.PID, s.TID, sampled})
		}
	}
	return err
}

// note passes over the idle task, which is thread 0, and what the recorder made up, which has no time.
func (r *runningThreads) note(c threadChange) {
	if c.tid > 0 && c.at.Time != 0 {
		r.pending = append(r.pending, c)
	}
}

// advance applies the changes up to the newest time of a round, and returns the history that its samples need.
func (r *runningThreads) advance(newest uint64) parallelism {
	slices.SortFunc(r.pending, func(a, b threadChange) int { return a.at.Compare(b.at) })
	safe := 0
	for ; safe < len(r.pending) && r.pending[safe].at.Time <= newest; safe++ {
		r.apply(r.pending[safe])
		r.step(r.pending[safe].at.Time, min(len(r.running), r.cpus))
	}
	r.pending = slices.Delete(r.pending, 0, safe)

	// The next round's samples are all newer than the previous round's.
	history := r.history
	r.history, r.applied = history[max(history.index(r.applied), 0):], newest
	return history
}

func (r *runningThreads) apply(c threadChange) {
	gone, seen := r.exited[c.tid]
	switch c.kind {
	case switchedIn:
		if !gone { // or else its last switch may no longer name it
			r.running[c.tid] = c.pid
		}
	case sampled:
		if !seen {
			r.running[c.tid] = c.pid
		}
	case execed: // the thread may have taken its process's ID, and is the only one left
		maps.DeleteFunc(r.running, func(_, pid int32) bool { return pid == c.pid })
		r.running[c.tid], gone = c.pid, false
	case forked:
		gone = false
	case switchedOut, exited:
		delete(r.running, c.tid)
		gone = gone || c.kind == exited
	}
	r.exited[c.tid] = gone
}

// step records how many threads run from a time on.
func (r *runningThreads) step(time uint64, threads int) {
	var last parallelismStep
	if len(r.history) > 0 {
		last = r.history[len(r.history)-1]
	}
	if threads == last.threads {
		return
	}
	time = max(time, last.time) // of a record that came late
	r.cpuTime = capped.Add(r.cpuTime, capped.FromFloat(float64(time-last.time)*float64(last.threads)))
	r.history, r.most = append(r.history, parallelismStep{time, threads}), max(r.most, threads)
}
