package record

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/perfdata"
)

// An eventFD is an open event: a [tracker] or a [perf.Event].
type eventFD interface {
	ID() (uint64, error)
	Enable() error
	Disable() error
	Close() error
}

// An eventSet holds each event, opened on each thread for each CPU. The kernel
// lets children inherit only events that are bound to a CPU.
type eventSet struct {
	all      []eventFD
	trackers []tracker
	rings    map[int]*ring     // by CPU
	events   []*perfdata.Event // for the header
}

var errLockLimit = errors.New("no memory may be locked for the sample buffers; raise kernel.perf_event_mlock_kb or ulimit -l")

// open opens the events, disabled, with the largest rings that may be locked in memory.
func (r *Recorder) open(tids []int, enableOnExec bool, pin *affinity) (*eventSet, error) {
	const (
		leastSize = 64 << 10  // holds the largest record
		usualSize = 512 << 10 // what every user may lock for each CPU
		stackSize = 4 << 20   // samples with stacks come at 32 MB a second
	)
	attrs, size := slices.Clone(r.attrs), usualSize
	for i := range attrs {
		attrs[i].Options.EnableOnExec = enableOnExec
	}
	if r.options.CallGraph.StackSize > 0 {
		size = stackSize
	}
	for ; ; size /= 2 {
		s := &eventSet{rings: map[int]*ring{}}
		err := s.open(attrs, tids, r.cpus, func(cpu int) int {
			if pin != nil && cpu != pin.cpu {
				return leastSize // leaves memory to lock for a run at the same time
			}
			return size
		})
		if err == nil {
			return s, nil
		}
		s.close()
		if !errors.Is(err, errLockLimit) || size == leastSize {
			return nil, err
		}
	}
}

func (s *eventSet) open(attrs []perf.Attr, tids, cpus []int, ringSize func(cpu int) int) error {
	for i := range attrs {
		s.events = append(s.events, describe(&attrs[i]))
	}
	tracking := trackerAttr(&attrs[0])
	for _, tid := range tids {
		for _, cpu := range cpus {
			switch err := s.openOn(attrs, &tracking, tid, cpu, ringSize(cpu)); {
			case errors.Is(err, unix.EMFILE):
				return fmt.Errorf("%d threads on %d CPUs need more open files than ulimit -n allows", len(tids), len(cpus))
			case err != nil && !errors.Is(err, unix.ESRCH): // a thread may have ended
				return err
			}
		}
	}
	if len(s.trackers) == 0 {
		return unix.ESRCH
	}
	// In the file, the trackers count as the first event.
	s.events[0].Flags |= perfdata.EventFlag(tracking.Bits &^ (unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv))
	return nil
}

func (s *eventSet) openOn(attrs []perf.Attr, tracking *unix.PerfEventAttr, tid, cpu, ringSize int) error {
	for i := range attrs {
		event, err := perf.Open(&attrs[i], tid, cpu, nil)
		if err != nil {
			return err
		}
		s.all = append(s.all, event)
		if s.rings[cpu] == nil {
			err = event.MapRingNumPages(max(1, ringSize/os.Getpagesize()))
			if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOMEM) {
				return errLockLimit
			}
			s.rings[cpu] = &ring{owner: event, cpu: cpu, size: ringSize}
		} else {
			err = event.SetOutput(s.rings[cpu].owner)
		}
		if err := errors.Join(err, registerID(event, s.events[i])); err != nil {
			return err
		}
	}
	t, err := openTracker(tracking, tid, cpu)
	if err != nil {
		return err
	}
	s.all, s.trackers = append(s.all, t), append(s.trackers, t)
	return errors.Join(t.SetOutput(s.rings[cpu].owner), registerID(t, s.events[0]))
}

// registerID adds the ID of fd to an event of the header, so that a reader knows whose its records are.
func registerID(fd eventFD, event *perfdata.Event) error {
	id, err := fd.ID()
	event.IDs = append(event.IDs, id)
	return err
}

func (s *eventSet) each(do func(eventFD) error) error {
	for _, fd := range s.all {
		if err := do(fd); err != nil {
			return err
		}
	}
	return nil
}

func (s *eventSet) close() {
	for _, fd := range s.all {
		fd.Close()
	}
}
