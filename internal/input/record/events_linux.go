package record

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/perfdata"
)

// An eventSet holds each event, opened on each thread for each CPU. The kernel
// lets children inherit only events that are bound to a CPU.
type eventSet struct {
	sampled  []*perf.Event
	leaders  []*perf.Event // those of sampled that turn a group on and off
	trackers []tracker
	rings    map[int]*ring     // by CPU
	events   []*perfdata.Event // for the header

	clock       Clock
	ringSize    int
	ringLimited bool // larger rings couldn't be locked in memory
}

// A threadSet is the threads to open events on.
type threadSet struct {
	sampled []int
	// siblings share the memory of the sampled threads, so what they map is needed too.
	siblings []int
}

var errLockLimit = errors.New("the buffers can't be locked in memory")

// open opens the events, disabled. Unless a size was asked for, the rings are the largest that may be locked in memory.
func (r *Recorder) open(threads threadSet, enableOnExec bool, pin *affinity) (*eventSet, error) {
	const (
		leastSize = 64 << 10  // holds the largest record
		usualSize = 512 << 10 // what every user may lock for each CPU
		stackSize = 4 << 20   // samples with stacks come at 32 MB a second
	)
	wanted := usualSize
	if r.options.CallGraph.StackSize > 0 {
		wanted = stackSize
	}
	wanted = cmp.Or(r.options.BufferSize, wanted)
	for size := wanted; ; size /= 2 {
		s := &eventSet{rings: map[int]*ring{}, clock: r.options.Clock, ringSize: size, ringLimited: size < wanted}
		err := r.openAll(s, threads, enableOnExec, func(cpu int) int {
			if pin != nil && cpu != pin.cpu {
				return leastSize // leaves memory to lock for a run at the same time
			}
			return size
		})
		if err == nil {
			return s, nil
		}
		s.close()
		switch {
		case errors.Is(err, unix.EMFILE):
			return nil, explainFileLimit(len(threads.sampled)*len(s.events)+len(threads.sampled)+len(threads.siblings), len(r.cpus))
		case !errors.Is(err, errLockLimit):
			return nil, err
		case size <= leastSize || r.options.BufferSize != 0:
			return nil, fmt.Errorf("%w: %s", err, lockRemedy(size))
		}
	}
}

func (r *Recorder) openAll(s *eventSet, threads threadSet, enableOnExec bool, ringSize func(cpu int) int) error {
	var groups [][]perf.Attr
	for _, group := range r.groups {
		group = slices.Clone(group)
		group[0].Options.EnableOnExec = enableOnExec && len(r.options.Windows) == 0
		groups = append(groups, group)
		for i := range group {
			s.events = append(s.events, describe(&group[i]))
		}
	}
	tracking := trackerAttr(&groups[0][0], enableOnExec)
	for i, tid := range slices.Concat(threads.sampled, threads.siblings) {
		for _, cpu := range r.cpus {
			var err error
			if i < len(threads.sampled) {
				err = s.sample(groups, tid, cpu, ringSize(cpu))
			}
			if err == nil && s.rings[cpu] != nil {
				err = s.track(&tracking, tid, cpu)
			}
			if err != nil && !errors.Is(err, unix.ESRCH) { // a thread may have ended
				return err
			}
		}
	}
	if len(s.trackers) == 0 {
		return unix.ESRCH
	}
	// In the file, the trackers count as the first event.
	s.events[0].Flags |= perfdata.EventFlag(tracking.Bits &^ (unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv | unix.PerfBitInherit))
	return nil
}

// openGroup opens all the events or none. The first leads the others.
func openGroup(attrs []perf.Attr, tid, cpu int) ([]*perf.Event, error) {
	var (
		events []*perf.Event
		leader *perf.Event
	)
	for i := range attrs {
		event, err := perf.Open(&attrs[i], tid, cpu, leader)
		if err != nil {
			closeAll(events)
			return nil, err
		}
		events, leader = append(events, event), cmp.Or(leader, event)
	}
	return events, nil
}

func (s *eventSet) sample(groups [][]perf.Attr, tid, cpu, ringSize int) error {
	described := s.events
	for _, group := range groups {
		events, err := openGroup(group, tid, cpu)
		if err != nil {
			return err
		}
		s.sampled, s.leaders = append(s.sampled, events...), append(s.leaders, events[0])
		for i, event := range events {
			if err := errors.Join(s.connect(event, cpu, ringSize), registerID(event, described[i])); err != nil {
				return err
			}
		}
		described = described[len(events):]
	}
	return nil
}

// connect makes an event write to its CPU's ring, which the first one maps.
func (s *eventSet) connect(event *perf.Event, cpu, ringSize int) error {
	if r := s.rings[cpu]; r != nil {
		return event.SetOutput(r.owner)
	}
	s.rings[cpu] = &ring{owner: event, cpu: cpu, size: ringSize, clock: s.clock}
	err := event.MapRingNumPages(max(1, ringSize/os.Getpagesize()))
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOMEM) {
		return errLockLimit
	}
	return err
}

func (s *eventSet) track(attr *unix.PerfEventAttr, tid, cpu int) error {
	t, err := openTracker(attr, tid, cpu)
	if err != nil {
		return err
	}
	s.trackers = append(s.trackers, t)
	return errors.Join(t.SetOutput(s.rings[cpu].owner), registerID(t, s.events[0]))
}

// registerID adds the ID of fd to an event of the header, so that a reader knows whose its records are.
func registerID(fd interface{ ID() (uint64, error) }, event *perfdata.Event) error {
	id, err := fd.ID()
	event.IDs = append(event.IDs, id)
	return err
}

func each[T any](events []T, do func(T) error) error {
	for _, event := range events {
		if err := do(event); err != nil {
			return err
		}
	}
	return nil
}

func closeAll[T io.Closer](events []T) {
	for _, event := range events {
		event.Close()
	}
}

func (s *eventSet) close() {
	closeAll(s.sampled)
	closeAll(s.trackers)
}
