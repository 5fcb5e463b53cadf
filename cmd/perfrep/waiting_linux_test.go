package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func newWaitingStudio(t *testing.T) studio {
	s := newStudio(t)
	testenv.WriteFile(t, s.dir, "waiter.c", testenv.ReadFile(t, "testdata", "waiter.c"))
	testenv.Run(t, s.dir, "gcc", "-O1", "-pthread", "-o", "waiter", "waiter.c")
	return s
}

// output runs a command, and returns its output and its messages.
func (s studio) output(status int, name string, args ...string) (out, messages string) {
	s.Helper()
	var text strings.Builder
	cmd := s.command(name, args...)
	cmd.Stdout = &text
	messages = s.exits(status, cmd)
	return text.String(), messages
}

// weightOf sums the lines of "frame;frame weight" that have a frame.
func weightOf(folded, frame string) (sum float64) {
	for line := range strings.Lines(folded) {
		last := strings.LastIndexByte(line, ' ')
		if weight, _ := strconv.ParseFloat(strings.TrimSpace(line[last+1:]), 64); slices.Contains(strings.Split(line[:last], ";"), frame) {
			sum += weight
		}
	}
	return sum
}

func (s studio) within5Percent(what string, got, want float64) {
	s.Helper()
	if s.Logf("%s: %+.2f%%", what, 100*(got/want-1)); !(math.Abs(got/want-1) <= 0.05) {
		s.Errorf("%s: got %.0f ns, and the program measured %.0f", what, got, want)
	}
}

func TestWaitsAreAsTheProgramMeasuredThem(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	shared := newWaitingStudio(t)
	const perfRecord = "perf record -N --no-bpf-event --switch-events --call-graph dwarf -e cpu-clock -e "
	for name, recorder := range map[string]string{
		"ours": "./perfrep record --off-cpu", "context-switches": perfRecord + "context-switches/period=1/", "sched_switch": perfRecord + "sched:sched_switch",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, command := studio{t, shared.dir, nil}, strings.Fields(recorder)
			if name != "ours" {
				command[0] = testenv.Tool(t, "perf")
			}
			if _, err := os.Stat("/sys/kernel/tracing/events/sched"); err != nil && name == "sched_switch" {
				t.Skip("tracepoints can't be read:", err)
			}
			measured, _ := s.output(0, command[0], append(command[1:], "-o", name, "./waiter", "100")...)
			folded, _ := s.output(0, "./perfrep", "-i", name, "--off-cpu", "--format", "folded")
			for _, function := range []string{"sleeps_often", "sleeps_with_lock", "waits_for_lock"} {
				s.within5Percent(function, weightOf(folded, function), weightOf(measured, function))
			}
			folded, _ = s.output(0, "./perfrep", "-i", name, "--wall", "--state", "running", "--format", "folded")
			if weightOf(folded, "spins") == 0 || weightOf(folded, "sleeps_with_lock") > 50e6 {
				t.Errorf("--state running gives:\n%s", folded)
			}
		})
	}
}

func TestWaitsWithoutPrivilege(t *testing.T) {
	s := newWaitingStudio(t)
	if os.Getuid() == 0 {
		s.user = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	measured, notes := s.output(0, "./perfrep", "record", "--off-cpu", "./waiter", "100")
	folded, warnings := s.output(0, "./perfrep", "--off-cpu", "--state", "blocked", "--format", "folded")
	s.within5Percent("contender", weightOf(folded, "contender"), weightOf(measured, "waits_for_lock"))
	if !strings.Contains(folded, "waits_for_lock") { // unless the kernel allows everyone stacks
		s.match(notes, "sysctl kernel.perf_event_paranoid=1")
		s.match(warnings, "sysctl kernel.perf_event_paranoid=1")
	}
}

func TestAThreadThatNeverWakesHasAWait(t *testing.T) {
	s := newStudio(t)
	sleeper := s.started(s.command("sh", "-c", "echo; exec sleep 60"))
	defer func() { _, _ = sleeper.Process.Kill(), sleeper.Wait() }()
	s.exits(0, s.recorder("--off-cpu", "-p", fmt.Sprint(sleeper.Process.Pid), "sleep", "0.2"))
	folded, _ := s.output(0, "./perfrep", "--off-cpu", "--format", "folded")
	if got := weightOf(folded, "sleep") + weightOf(folded, "sh"); got < 0.19e9 {
		t.Errorf("it waited %.0f ns of 0.2 s:\n%s", got, folded)
	}
}

func TestTheGateFindsALongerWait(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	s := newWaitingStudio(t)
	verdict, _ := s.output(1, "./perfrep", "diff", "--off-cpu", "--state", "blocked", "--run", "./waiter 20", "./waiter 100")
	s.match(verdict, "off-cpu", "^Regression: .*sleeps_with_lock")
}

func TestHintsAboutWaits(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	dir := t.TempDir()
	for name, options := range map[string]string{"flat": "", "stacks": "-g"} {
		testenv.Run(t, dir, "perf", strings.Fields("record -N -B --no-bpf-event --switch-events -e cpu-clock -e context-switches/period=1/ -o "+name+" "+options+" sleep 0.02")...)
	}
	for command, want := range map[string]string{
		"flat":                        "which --off-cpu shows",
		"flat --off-cpu --dsos sleep": "leaves no wait: without stacks",
		"stacks --off-cpu --dsos libc* --no-children": "only --children",
		"stacks --off-cpu --dsos libc*":               "!leaves no wait",
		"flat --off-cpu --dsos *kernel*":              "!leaves no wait",
	} {
		args := strings.Fields(command)
		_, messages, _ := runWith(t, nil, append([]string{"-i", filepath.Join(dir, args[0])}, args[1:]...)...)
		expectRows(t, messages, want)
	}
}
