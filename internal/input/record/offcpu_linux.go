package record

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/perfdata"
)

var contextSwitches = counter{software, unix.PERF_COUNT_SW_CONTEXT_SWITCHES}

// prepareOffCPU adds the event that samples each switch, if this user may have it.
func (r *Recorder) prepareOffCPU() error {
	o := &r.options
	if !o.OffCPU {
		return nil
	}
	if len(o.Windows) > 0 {
		return errors.New("--off-cpu can't time the waits that --delay cuts through; record throughout, and give the report --time")
	}
	o.SampleCPU = true // tells when a CPU's loss of records began
	if len(o.Events) == 0 {
		o.Events = []Event{{name: "cpu-clock", counter: counters()["cpu-clock"]}} // in nanoseconds, as waits are
	}
	atSwitch := Event{name: "context-switches", counter: contextSwitches}
	switch err := r.probe(nil, r.attr(atSwitch, nil)); {
	case errors.Is(err, fs.ErrPermission):
		r.note("waits will be timed by thread, without stacks, since kernel.perf_event_paranoid is %s; "+
			"for stacks, run as root or allow them with: sudo sysctl kernel.perf_event_paranoid=1", sysctl("perf_event_paranoid"))
	case !slices.ContainsFunc(o.Events, func(e Event) bool { return e.counter == contextSwitches }):
		o.Events = append(slices.Clip(o.Events), atSwitch)
	}
	return nil
}

// now returns the time on the recording's clock, or 0 if that can't be read.
func (s *eventSet) now() uint64 {
	if !s.clock.chosen {
		return host.ReadSampleClock().Ticks
	}
	var now unix.Timespec
	_ = unix.ClockGettime(s.clock.id, &now) // leaves it 0
	return uint64(now.Nano())
}

// writeSleepers writes a switch off the CPU for each thread that is blocked already, so
// that one which never wakes has a wait too. The events must have been on since the given time.
func (c *copier) writeSleepers(tids []int, since uint64) error {
	for _, tid := range tids {
		pid, cpu, asleep := findSleeper(tid)
		if !asleep || since == 0 {
			continue
		}
		if err := c.out.Write(&perfdata.Switch{Moment: perfdata.Moment{Time: since}, PID: pid, TID: int32(tid), CPU: cpu, Out: true}); err != nil {
			return err
		}
	}
	return nil
}

// findSleeper returns a thread's process and last CPU, if it is asleep or stopped.
func findSleeper(tid int) (pid, cpu int32, asleep bool) {
	const cpuAfterName = 36                                        // see proc_pid_stat(5)
	stat := readText(fmt.Sprintf("/proc/%d/task/%[1]d/stat", tid)) // empty if it has ended
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= cpuAfterName || !strings.ContainsAny(fields[0], "SDTtI") {
		return 0, 0, false
	}
	process, pidErr := strconv.ParseInt(field(readStatus(tid), "Tgid"), 10, 32)
	last, cpuErr := strconv.ParseInt(fields[cpuAfterName], 10, 32)
	return int32(process), int32(last), pidErr == nil && cpuErr == nil
}

// writeEnd marks when the recording ended, which the waits that are still open last
// until. The format has no record for that, so this one names the recorder.
func (c *copier) writeEnd(now uint64) error {
	pid := int32(c.ownPID)
	return c.out.Write(&perfdata.Comm{Moment: perfdata.Moment{Time: now}, PID: pid, TID: pid, Name: "perfrep"})
}
