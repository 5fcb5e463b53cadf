package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/perfrep/perfrep/internal/command/recordcmd"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// serve starts a command that is killed, with its children, when the test ends. It returns its PID.
func (s studio) serve(name string, args ...string) string {
	cmd := s.command(name, args...)
	cmd.SysProcAttr.Setpgid = true
	s.started(cmd)
	s.Cleanup(func() { _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait() })
	return strconv.Itoa(cmd.Process.Pid)
}

// record runs perfrep record, which must succeed, and returns its messages.
func (s studio) record(args string, command ...string) string {
	s.Helper()
	return s.exits(0, s.recorder(append(strings.Fields(args), command...)...))
}

// distinct returns the values that perf finds for one field of the samples.
func (s studio) distinct(field string) []string {
	values := strings.Fields(s.perf("script", "-G", "-F", field))
	slices.Sort(values)
	return slices.Compact(values)
}

func (s studio) folded() string {
	s.Helper()
	out, err := s.command("./"+program, "--format", "folded").Output()
	if err != nil {
		s.Fatal(err)
	}
	return string(out)
}

func TestRecordListsOfProcessesAndThreads(t *testing.T) {
	s := newStudio(t)
	a, b := s.serve("./work", "20000", "no child"), s.serve("./work", "20000", "no child")
	s.record(fmt.Sprintf("-e cpu-clock:u -F 1000 -p %s,%s,%[1]s sleep 0.2", a, b))
	if pids, tids := s.distinct("pid"), s.distinct("tid"); len(pids) != 2 || len(tids) != 4 {
		t.Errorf("got the processes %v and the threads %v", pids, tids)
	}
	thread := slices.DeleteFunc(s.distinct("tid"), func(tid string) bool { return tid == a || tid == b })[0]
	s.record("-e cpu-clock:u --call-graph dwarf,2048 -F 500 -t " + thread + " sleep 0.2")
	if tids := s.distinct("tid"); !slices.Equal(tids, []string{thread}) {
		t.Errorf("got the threads %v, want %s", tids, thread)
	}
	s.match(s.perf("script", "-F", "ip,sym", "--no-inline"), `spin\s+\w+ in_thread\n`)
	// Some versions of perf unwind nothing without a file's first mapping.
	s.match(s.perf("script", "--show-mmap-events", "-G"), `@ 0 .*: r--p .*/work\n`)
	s.match(s.exits(2, s.recorder("-p", a+",2147483647")), "no process 2147483647")
}

func TestRecordExistingChildren(t *testing.T) {
	s := newStudio(t)
	parent := s.serve("sh", "-c", "(./work 20000 no-child; :) & wait")
	s.match(s.record("-q -p "+parent+" sleep 0.05"), "no samples: .* never ran", `\(PID \d+, \d+\); add --children`)
	s.record("-e cpu-clock:u -g --children -p " + parent + " sleep 0.2")
	s.match(s.perf("script", "-F", "comm,ip,sym"), `work\s+\w+ spin\s+\w+ in_thread\n`)
	s.match(s.folded(), `(?m)^work;.*main;in_main;spin `)
}

func TestRecordInheritance(t *testing.T) {
	s := newStudio(t)
	shell := s.serve("sh", "-c", "echo; while :; do ./work 1 >/dev/null; done")
	for options, want := range map[string]bool{"-p": true, "-i -p": false, "-t": false, "--inherit -t": true} {
		s.record("-e faults:u -c 1 " + options + " " + shell + " sleep 0.15")
		if got := slices.Contains(s.distinct("comm"), "work"); got != want {
			t.Errorf("%s: sampled new children: %v", options, got)
		}
	}
}

func TestRecordSaysWhyItHasNoSamples(t *testing.T) {
	s := newStudio(t)
	for options, want := range map[string]string{
		"-D 60000":                 "ended before the --delay of 60000 ms",
		"-e cpu-clock:u -F 1":      "a sample takes 1s .* raise --freq",
		"-e {cpu-clock,cs}:u -F 1": "a sample takes 1s",
		"-e faults:u -c 1000000":   `faults:u counted [1-9]\d* in all.* lower --count`,
		"-e emulation-faults:u":    "emulation-faults:u didn't occur",
	} {
		s.match(s.record(options, "true"), "no samples: .*"+want)
	}
}

func TestRecordDelay(t *testing.T) {
	s := newStudio(t)
	for _, delay := range []string{"250", "250-60000,70000-80000"} {
		s.record("-e faults:u -c 1 -D "+delay, "sh", "-c", "exec env sh -c 'sleep 0.5; exec ./work 0'")
		comms := s.distinct("comm")
		if !slices.Contains(comms, "work") || slices.Contains(comms, program) || slices.Contains(comms, "env") {
			t.Errorf("-D %s sampled %v", delay, comms)
		}
		s.match(s.perf("script", "-F", "comm,ip,dso"), `work +\w+ \(.*/ld-`)
	}
	s.record("-e faults:u -c 1 -D 0-1", "sh", "-c", "sleep 0.3; exec ./work 0")
	if strings.Contains(s.perf("script", "-F", "comm"), "work") {
		t.Error("sampling went on after its range")
	}
}

// TestRecordAsksWhatPerfAsks compares the attrs in the two recorders' files.
func TestRecordAsksWhatPerfAsks(t *testing.T) {
	s := newStudio(t)
	setting := regexp.MustCompile(`(?m)^\S+|\b(config|precise_ip|exclude_(user|kernel|hv|idle)|pinned|use_clockid|clockid|freq|sample_freq \}): \w+`)
	for _, options := range []string{
		"-e cpu-clock:uppp -k CLOCK_MONOTONIC_RAW -F max",
		"-e faults:uI,task-clock:uhD -k 1 -c 1000000",
		"-e g{cpu-clock,faults:p}:u,cs:u -k mono",
	} {
		var got [2]string
		for i, recorder := range []*exec.Cmd{s.recorder(), s.command(testenv.Tool(t, "perf"), "record", "-B", "--no-bpf-event")} {
			recorder.Args = append(recorder.Args, strings.Fields("-N "+options+" true")...)
			s.exits(0, recorder)
			got[i] = fmt.Sprint(setting.FindAllString(s.perf("evlist", "-v"), -1), s.perf("evlist", "-g"))
		}
		if got[0] != got[1] {
			t.Errorf("%s:\n got %s\nwant %s", options, got[0], got[1])
		}
	}
}

func TestRecordTakesOrAdvisesOnEachOptionOfPerfs(t *testing.T) {
	help, _ := exec.Command(testenv.Tool(t, "perf"), "record", "-h").CombinedOutput() // its status is 129
	options := regexp.MustCompile(`(?m)^    (?:(-\w), |    )(--[\w-]+)`).FindAllStringSubmatch(string(help), -1)
	if len(options) < 50 {
		t.Fatalf("too few options in:\n%s", help)
	}
	for _, names := range options {
		for _, name := range names[1:] {
			if name == "" || strings.HasPrefix(name, "--clang") { // perf has since dropped them
				continue
			}
			_, err := recordcmd.New().Describe().Parse([]string{name})
			if err != nil && !regexp.MustCompile(`needs a value|not supported; \w`).MatchString(err.Error()) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestRecordLeaderSampling(t *testing.T) {
	s := newStudio(t)
	shell := s.serve("sh", "-c", "echo; while :; do :; done")
	s.record("-e {cpu-clock,task-clock}:uS -t " + shell + " sleep 0.1")
	s.match(s.perf("script", "-F", "event,period"), `[1-9]\d* +cpu-clock: *\n +[1-9]\d* +task-clock:`)
}

func TestRecordCompresses(t *testing.T) {
	s := newStudio(t)
	for option, level := range map[string]string{"-z": "1", "-z9": "9", "--compression-level=3": "3"} {
		said := s.record("-k mono -e cpu-clock:u " + option + " ./work 10")
		s.match(s.perf("report", "--header-only"), "Zstd, level = "+level+",", "reference time")
		samples, _ := s.samples("perf.data")
		s.match(said, fmt.Sprintf("wrote %d samples", samples))
		if read := strings.Count(s.perf("script", "-F", "tid"), "\n"); read != samples || read == 0 {
			t.Errorf("%s: perf reads %d of %d samples", option, read, samples)
		}
	}
}

func TestRecordLosesNothingWithTheBufferThatItAdvises(t *testing.T) {
	s := newStudio(t)
	stalled := []string{"sh", "-c", `kill -STOP $PPID; for i in 1 2 3 4 5 6; do ./work 0; done; kill -CONT $PPID`}
	options := "-k mono -e faults:u -c 1 -m 1"
	for tries := 0; ; tries++ {
		said := s.record(options, stalled...)
		advice := regexp.MustCompile(`lost \d+ .* with (-m \d+K)`).FindStringSubmatch(said)
		if advice == nil && (tries > 0 || os.Getpagesize() > 4096) {
			return
		} else if advice == nil || tries == 4 {
			t.Fatalf("%s: %s", options, said)
		}
		options += " " + advice[1]
	}
}

func TestRecordTracepoints(t *testing.T) {
	if _, err := os.ReadFile("/sys/kernel/tracing/events/sched/sched_process_exec/id"); err != nil {
		t.Skip(err)
	}
	testenv.NeedKernelPerfEvents(t)
	s := newStudio(t)
	const events = "-e cpu-clock,sched:sched_process_e* "
	check := func() {
		s.match(s.perf("script"), `sched:sched_process_exec: filename=./work pid=\d+`, `sched:sched_process_exit: comm=work`, `cpu-clock: .* spin`)
		s.samples("perf.data")
	}
	s.record(events + "./work 10")
	check()
	var stream bytes.Buffer
	cmd := s.recorder(strings.Fields(events + "-z -o - ./work 10")...)
	cmd.Stdout = &stream
	s.exits(0, cmd)
	testenv.WriteFile(t, s.dir, "perf.data", stream.Bytes())
	check()
	s.match(s.exits(2, s.recorder("-e", "sched:sched_swich", "true")), "did you mean sched:sched_switch")
}

// The tests below run the recipes of docs/record.md.

func TestRecordGo(t *testing.T) {
	s := newStudio(t)
	testenv.WriteFile(t, s.dir, "app.go", []byte(`package main
var sum int
//go:noinline
func leaf() { for i := range 100000 { sum += i } }
//go:noinline
func mid() { leaf(); sum++ }
func main() { for range 500 { mid() } }`))
	testenv.Run(t, s.dir, "go", "build", "app.go")
	s.record("--call-graph dwarf ./app")
	s.match(s.folded(), `main\.main;main\.mid;main\.leaf `)
}

func TestRecordJava(t *testing.T) {
	s := newStudio(t)
	testenv.WriteFile(t, s.dir, "App.java", []byte(`public class App {
		static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
		public static void main(String[] args) { fib(37); }
	}`))
	s.record("-g -F 500", testenv.Tool(t, "java"), "-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "App.java")
	s.removeJITMaps()
	s.match(s.folded(), `JavaMain;.*App\.fib\(int\);int App\.fib\(int\)`)
}

func TestRecordPython(t *testing.T) {
	python := testenv.Tool(t, "python3")
	if exec.Command(python, "-c", "import sys; sys.activate_stack_trampoline").Run() != nil {
		t.Skip("-X perf needs Python 3.12")
	}
	s := newStudio(t)
	s.record("--call-graph dwarf -F 500", python, "-X", "perf", "-c", "def leaf(): sum(range(10**7))\ndef mid(): leaf()\nmid()")
	s.removeJITMaps()
	s.match(s.folded(), `py::mid:.*;py::leaf:`)
}

// removeJITMaps removes the maps of the recorded processes when the test ends.
func (s studio) removeJITMaps() {
	for _, pid := range s.distinct("pid") {
		s.Cleanup(func() { _ = os.Remove("/tmp/perf-" + pid + ".map") })
	}
}
