package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/perfdata"
)

// blameSetting finds the one setting without which the kernel accepts an event, since its errors name none.
// Each try is outside of any group.
func (r *Recorder) blameSetting(attr perf.Attr, err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	for _, setting := range []struct {
		drop func(*perf.Attr)
		why  string
	}{
		{func(*perf.Attr) {}, "it can't be counted together with the rest of its group; take it out of the braces"},
		{func(a *perf.Attr) { a.Options.PreciseIP = 0 }, "this machine isn't that precise; the modifier P in place of p takes the best it has"},
		{func(a *perf.Attr) { a.Options.UseClockID = false }, "the kernel refuses that clock for it; use -k monotonic"},
		{func(a *perf.Attr) { a.SampleFormat.Count = false }, "before Linux 6.12, the modifier S needs -t, or -p with --no-inherit"},
	} {
		without := attr
		if setting.drop(&without); r.probe(nil, without) == nil {
			return fmt.Errorf("can't sample %s: %s", attr.Label, setting.why)
		}
	}
	return nil
}

// explain says why an event didn't open, and what to change.
func explain(event Event, err error, paranoid string) error {
	needed := 2
	switch {
	case event.kind == tracepoint:
		needed = -1
	case event.has("k"):
		needed = 1
	}
	level, unknown := strconv.Atoi(paranoid)
	switch denied := errors.Is(err, fs.ErrPermission); {
	case denied && unknown == nil && level > needed:
		return fmt.Errorf("can't sample %s: kernel.perf_event_paranoid is %d; allow it with: sudo sysctl kernel.perf_event_paranoid=%d",
			event.name, level, needed)
	case denied:
		return fmt.Errorf("can't sample %s (%w), though kernel.perf_event_paranoid doesn't forbid it; "+
			"a container's seccomp filter may, unless it has CAP_PERFMON", event.name, err)
	case errors.Is(err, unix.ENOSYS):
		return fmt.Errorf("can't sample %s: this kernel, sandbox or emulator has no perf_event_open", event.name)
	case event.kind == software, event.kind == tracepoint:
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.EOPNOTSUPP), errors.Is(err, unix.ENODEV):
		return fmt.Errorf("this machine can't sample %s on all of its CPUs; --event cpu-clock needs no hardware counter", event.name)
	}
	return fmt.Errorf("can't sample %s: %w", event.name, err)
}

// whyKernelIsHidden names the settings that keep the addresses of /proc/kallsyms from a user without CAP_SYSLOG.
func whyKernelIsHidden(kptrRestrict, paranoid string) string {
	var settings []string
	if kptrRestrict != "" && kptrRestrict != "0" {
		settings = append(settings, "kernel.kptr_restrict=0")
	}
	if level, _ := strconv.Atoi(paranoid); level > 1 {
		settings = append(settings, "kernel.perf_event_paranoid=1")
	}
	if len(settings) == 0 {
		return "/proc/kallsyms is missing or masked, as in some containers"
	}
	return "/proc/kallsyms hides its addresses; show them with: sudo sysctl " + strings.Join(settings, " ")
}

// whyDenied says what keeps us from a process, given its status file.
func whyDenied(status string) string {
	var realID, effectiveID int
	_, _ = fmt.Sscan(field(status, "Uid"), &realID, &effectiveID) // the file has both
	switch {
	case os.Geteuid() == 0:
		return "even root needs CAP_PERFMON and CAP_SYS_PTRACE, which a container may lack"
	case realID != os.Getuid() || effectiveID != os.Getuid():
		return "it runs as another user; run perfrep with sudo"
	}
	return "it is yours, but has changed its user or group, has capabilities, or has made itself undumpable; run perfrep with sudo"
}

// lockRemedy says how to let an ordinary user lock a ring buffer of this size for each CPU.
func lockRemedy(size int) string {
	needed := (size + os.Getpagesize()) >> 10
	allowed, _ := strconv.Atoi(sysctl("perf_event_mlock_kb"))
	if needed <= allowed { // a user's recordings share the allowance
		needed += allowed
	}
	return fmt.Sprintf("allow %dK for each CPU with: sudo sysctl kernel.perf_event_mlock_kb=%d", size>>10, needed)
}

// explainFileLimit is for a hard limit that is too low: Go has raised the soft one to it.
func explainFileLimit(perCPU, cpus int) error {
	const others = 64
	return fmt.Errorf("%d events on each of %d CPUs need more open files than ulimit -n allows; raise it as root with: ulimit -n %d",
		perCPU, cpus, (perCPU+1)*cpus+others)
}

// whyEmpty explains a recording without samples by what its first event counted.
func (c *copier) whyEmpty() string {
	if c.schedule.isWaiting() {
		return fmt.Sprintf("the recording ended before the --delay of %d ms did", c.schedule.switches[0].Milliseconds())
	}
	event := c.events[0]
	count, ran := c.totals()
	ran = ran.Round(time.Microsecond)
	isClock := event.Type == software && event.Config <= unix.PERF_COUNT_SW_TASK_CLOCK
	period, faster := event.Period, "lower --count"
	if event.Flags&perfdata.FlagFreq != 0 {
		period, faster = uint64(time.Second)/event.Period, "raise --freq"
	}
	unsampled := ""
	switch {
	case event.Flags&perfdata.FlagExcludeKernel != 0:
		unsampled = "the kernel"
	case event.Flags&perfdata.FlagExcludeUser != 0:
		unsampled = "user code"
	}
	switch {
	case ran == 0:
		return "the sampled threads never ran: they were asleep, blocked or stopped, and only time on a CPU is sampled"
	case count == 0 && unsampled != "":
		return fmt.Sprintf("%s didn't occur in %v of CPU time; it leaves out %s", event.Name, ran, unsampled)
	case count == 0:
		return fmt.Sprintf("%s didn't occur in %v of CPU time", event.Name, ran)
	case !isClock && event.Flags&perfdata.FlagFreq == 0:
		return fmt.Sprintf("%s counted %d in all, and a sample takes %d in one thread on one CPU; %s", event.Name, count, period, faster)
	case isClock && count >= period && unsampled != "":
		return fmt.Sprintf("the %v of CPU time went to %s, which %s leaves out, or to threads that each ran for less than %v",
			ran, unsampled, event.Name, time.Duration(period))
	}
	return fmt.Sprintf("the threads ran for %v in all, and a sample takes %v in one thread on one CPU; record for longer, or %s", ran, time.Duration(period), faster)
}

// totals returns the count of the first event in all threads, and their time on a CPU while it was on.
func (c *copier) totals() (count uint64, ran time.Duration) {
	first := c.events[0]
	for _, leader := range c.leaders {
		if id, err := leader.ID(); err != nil || !slices.Contains(first.IDs, id) {
			continue
		}
		if first.ReadFields&perfdata.ReadGroup == 0 {
			reading, _ := leader.ReadCount() // one that can't be read adds nothing
			count, ran = count+reading.Value, ran+reading.Running
		} else if reading, err := leader.ReadGroupCount(); err == nil {
			count, ran = count+reading.Values[0].Value, ran+reading.Running
		}
	}
	return count, ran
}

// lossRemedy says how to lose fewer records.
func (c *copier) lossRemedy() string {
	remedy := "sample less often"
	if c.events[0].UserStack > 0 {
		remedy += ", copy less stack"
	}
	if c.ringLimited {
		return remedy + ", or " + lockRemedy(2*c.ringSize)
	}
	return fmt.Sprintf("%s, or enlarge the buffers with -m %dK", remedy, min(4*int64(c.ringSize), 1<<30)>>10)
}
