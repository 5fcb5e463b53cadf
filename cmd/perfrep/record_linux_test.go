package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// recordedSource spins in a child, a thread and main, each for argv[1] ms of CPU time.
// It prints a line when all three exist.
const recordedSource = `
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define KEPT __attribute__((noinline))
static long ms;
KEPT long spin(void) {
	struct timespec t;
	do {
		for (volatile int i = 0; i < 200000; i++) {}
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	} while (t.tv_sec * 1000 + t.tv_nsec / 1000000 < ms);
	return t.tv_nsec;
}
KEPT void *in_thread(void *unused) { return (void *)(spin() + 1); }
KEPT long in_child(void) { return spin() + 2; }
KEPT long in_main(void) { return spin() + 3; }
int main(int argc, char **argv) {
	pthread_t thread;
	ms = atol(argv[1]);
	if (argc == 2 && fork() == 0) { in_child(); _exit(0); }
	pthread_create(&thread, 0, in_thread, 0);
	if (write(1, "\n", 1) != 1) return 1;
	in_main();
	pthread_join(thread, 0);
	wait(0);
}`

// A studio is a folder that any user may record in, with perfrep and the workload in it.
type studio struct {
	testing.TB
	dir  string
	user *syscall.Credential
}

func newStudio(t testing.TB) studio {
	t.Helper()
	testenv.NeedPerfEvents(t)
	dir := t.TempDir()
	self, err := os.ReadFile("/proc/self/exe")
	err = errors.Join(err, os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o777),
		os.WriteFile(filepath.Join(dir, program), self, 0o755), os.WriteFile(filepath.Join(dir, "work.c"), []byte(recordedSource), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "gcc", "-O1", "-fno-omit-frame-pointer", "-pthread", "-Wl,--build-id", "-o", "work", "work.c")
	return studio{TB: t, dir: dir}
}

func (s studio) path(name string) string { return filepath.Join(s.dir, name) }

func (s studio) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), name, args...)
	cmd.Dir, cmd.SysProcAttr, cmd.Stderr = s.dir, &syscall.SysProcAttr{Credential: s.user}, &strings.Builder{}
	return cmd
}

func (s studio) recorder(args ...string) *exec.Cmd {
	return s.command("./"+program, append([]string{"record"}, args...)...)
}

// started returns once the workload has printed its line.
func (s studio) started(cmd *exec.Cmd) *exec.Cmd {
	s.Helper()
	out, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err == nil {
		_, err = out.Read(make([]byte, 1))
	}
	if err != nil {
		s.Fatal(err, cmd.Stderr)
	}
	return cmd
}

// exits runs or awaits a command, and returns its messages.
func (s studio) exits(want int, cmd *exec.Cmd) string {
	s.Helper()
	wait := cmd.Wait
	if cmd.Process == nil {
		wait = cmd.Run
	}
	if err := wait(); cmd.ProcessState.ExitCode() != want {
		s.Fatalf("%v: got %v, want console.Status %d\n%s", cmd, err, want, cmd.Stderr)
	}
	return fmt.Sprint(cmd.Stderr)
}

func (s studio) perf(args ...string) string {
	return testenv.Run(s, s.dir, "perf", append(args, "--force")...)
}

func (s studio) match(text string, patterns ...string) {
	s.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			s.Errorf("no %s in:\n%.2000s", pattern, text)
		}
	}
}

// samples reads a recording that must be whole and keep the promise of its rounds.
func (s studio) samples(name string) (samples, rounds int) {
	s.Helper()
	r, err := perfdata.Open(s.path(name))
	if err != nil {
		s.Fatal(err)
	}
	defer r.Close()
	var floor, nextFloor, newest uint64
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) && len(r.Damage()) == 0 {
			return samples, rounds
		} else if err != nil {
			s.Fatal(err, r.Damage())
		}
		switch record.(type) {
		case *perfdata.Round:
			floor, nextFloor, rounds = nextFloor, newest, rounds+1
		case *perfdata.Sample:
			samples++
		}
		when := record.When().Time
		if newest = max(newest, when); when != 0 && when < floor {
			s.Fatalf("a record at %d follows the end of all until %d", when, floor)
		}
	}
}

func TestRecord(t *testing.T) {
	s := newStudio(t)
	users := map[string]*syscall.Credential{"self": nil}
	if os.Getuid() == 0 {
		users["nobody"] = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	for who, user := range users {
		for name, test := range map[string]func(studio, string){
			"stacks": recordsStacks, "events": recordsEvents, "attach": recordsRunningProcess, "signals": recordsUntilSignal,
			"status": recordsAndPassesStatus, "losses": recordsLosses, "repeat": recordsRuns,
		} {
			t.Run(who+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(studio{t, s.dir, user}, who+"-"+name)
			})
		}
	}
}

func recordsStacks(s studio, out string) {
	for _, mode := range []string{"fp", "dwarf,2048"} {
		s.exits(0, s.recorder("-o", out, "-F", "1000", "--call-graph", mode, "./work", "30"))
		s.match(s.perf("script", "-i", out, "-F", "ip,sym", "--no-inline"),
			`spin\s+\w+ in_thread\n`, `spin\s+\w+ in_child\s+\w+ main\n`, `spin\s+\w+ in_main\s+\w+ main\n`)
	}
	s.samples(out + ".old")
	id := regexp.MustCompile(`Build ID: (\w+)`).FindStringSubmatch(testenv.Run(s, s.dir, "readelf", "-n", "work"))[1]
	s.match(s.perf("buildid-list", "-i", out), id+` .*/work\n`)
}

func recordsEvents(s studio, out string) {
	var stream bytes.Buffer
	cmd := s.recorder("-o", "-", "-e", "cpu-clock:u,faults:u", "-c", "1000000", "./work", "20")
	cmd.Stdout = &stream
	s.exits(0, cmd)
	if err := os.WriteFile(s.path(out), stream.Bytes(), 0o600); err != nil {
		s.Fatal(err)
	}
	s.match(s.perf("script", "-i", out, "-F", "comm,period,event,ip,sym"), `work +1000000 +cpu-clock:u: +\w+ spin`)

	// The first instruction faults its page in, so this shows where sampling begins.
	s.exits(0, s.recorder("-o", out, "-e", "cpu-clock:u", "-e", "faults:u", "-c", "1", "./work", "0"))
	s.match(s.perf("script", "-i", out, "-F", "comm,event,ip,dso"), `work +faults:u: +\w+ \(.*/ld-`)
	if commands := s.perf("script", "-i", out, "-F", "comm"); strings.Contains(commands, program) {
		s.Error("perfrep sampled itself")
	}
	s.match(s.exits(0, s.recorder("-o", out, "-F", "2000000000", "true")), "perf_event_max_sample_rate")
}

func recordsRunningProcess(s studio, out string) {
	work := s.started(s.command("./work", "20000", "no child"))
	defer func() { _, _ = work.Process.Kill(), work.Wait() }()
	s.exits(0, s.recorder("-o", out, "-g", "-p", strconv.Itoa(work.Process.Pid), "sleep", "0.3"))
	s.match(s.perf("script", "-i", out, "-F", "comm,ip,sym"), `work\s+\w+ spin\s+\w+ in_thread\n`, `work\s+\w+ spin\s+\w+ in_main\s`)
}

func recordsUntilSignal(s studio, out string) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		cmd := s.started(s.recorder("-o", out, "-e", "faults", "-c", "1", "./work", "20000", "no child"))
		if err := cmd.Process.Signal(signal); err != nil {
			s.Fatal(err)
		}
		s.exits(128+int(signal), cmd)
		if samples, _ := s.samples(out); samples == 0 {
			s.Error("no samples")
		}
	}
}

func recordsAndPassesStatus(s studio, out string) {
	s.exits(7, s.recorder("-o", out, "sh", "-c", "exit 7"))
	s.exits(128+int(syscall.SIGPIPE), s.recorder("-o", out, "sh", "-c", "kill -PIPE $$"))
	s.exits(127, s.recorder("-o", out, "./absent"))
	s.exits(126, s.recorder("-o", out, "./work.c"))
	s.samples(out) // is back in its place
	s.match(s.exits(2, s.recorder("-o", "/dev/full", "true")), "no space left")
	s.match(s.exits(2, s.command("sh", "-c", "ulimit -f 64; exec ./perfrep record --call-graph dwarf -o $0 ./work 20000 no-child", out)), "too large")
	s.match(s.exits(2, s.recorder("-o", out, "-p", "2147483647")), "no process")
	s.match(s.exits(2, s.recorder("-e", "cylces", "true")), "did you mean cycles")
}

// recordsLosses stops the recorder until the workload has ended, so no record is left to announce the losses.
func recordsLosses(s studio, out string) {
	const script = `kill -STOP $PPID; ./work 40; kill -CONT $PPID`
	args := []string{"-o", out, "-e", "cpu-clock:u", "-F", "4000", "--call-graph", "dwarf,65000"}
	said := s.exits(0, s.recorder(append(args, "sh", "-c", script)...))
	counts := regexp.MustCompile(`lost (\d+) of (\d+) samples`).FindStringSubmatch(said)
	if counts == nil {
		s.Fatalf("no losses in %q", said)
	}
	if all, _ := strconv.Atoi(counts[2]); all < 240 { // 120 ms at 4000 Hz make 480
		s.Errorf("too few samples are accounted for: %s", said)
	}
	s.match(s.perf("report", "-i", out, "--stdio", "-g", "none", "--max-stack", "1"), `Total Lost Samples: `+counts[1]+`\n`)
}

func recordsRuns(s studio, out string) {
	has := func(want int) {
		s.Helper()
		if runs, _ := filepath.Glob(s.path(out + "/*/run-*.data")); len(runs) != want {
			s.Errorf("got %q, want %d runs", runs, want)
		}
	}
	record := func(args ...string) *exec.Cmd {
		return s.recorder(append([]string{"-o", out, "-e", "cpu-clock:u", "--base", "./work"}, args...)...)
	}
	s.exits(0, record("--repeat", "3", "./work", "0"))
	s.exits(0, record("--repeat", "1", "./work", "30"))
	has(2)
	s.exits(1, record("--repeat", "2", "--append", "false", "30"))
	has(3)
	s.exits(0, s.command("./"+program, "diff", out+"/base", out+"/head"))
}

func TestRecordMarksRounds(t *testing.T) {
	s := newStudio(t)
	s.exits(0, s.recorder("-e", "cpu-clock", "--call-graph", "dwarf", "./work", "300"))
	if _, rounds := s.samples("perf.data"); rounds < 2 {
		t.Errorf("got %d rounds", rounds)
	}
}

// BenchmarkRecord runs a fixed amount of work alone and under each recorder, in turns.
// It reports the means of the work's own wall and CPU time, and of the CPU time with the recorder's.
func BenchmarkRecord(b *testing.B) {
	s := newStudio(b)
	const timed = `TIMEFORMAT='took %R %U %S'; time for ((i = 0; i < 100000; i++)); do :; done`
	for name, options := range map[string]string{"flat": "", "fp": "-g", "dwarf": "--call-graph dwarf"} {
		b.Run(name, func(b *testing.B) {
			s.TB = b
			options += " -e cpu-clock -F 4000 -o perf.data"
			prefixes := map[string]string{"alone": "", "perfrep": "./perfrep record " + options, "perf": testenv.Tool(b, "perf") + " record -N " + options}
			sums := map[string]float64{}
			for b.Loop() {
				for who, prefix := range prefixes {
					words := append(strings.Fields(prefix), "bash", "-c", timed)
					cmd := s.command(words[0], words[1:]...)
					_, took, _ := strings.Cut(s.exits(0, cmd), "took ")
					var wall, user, system float64
					if _, err := fmt.Sscan(took, &wall, &user, &system); err != nil {
						b.Fatal(err)
					}
					sums[who+"-wall-ms"] += 1000 * wall
					sums[who+"-cpu-ms"] += 1000 * (user + system)
					sums[who+"-total-cpu-ms"] += float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(time.Millisecond)
				}
			}
			for unit, sum := range sums {
				b.ReportMetric(sum/float64(b.N), unit)
			}
		})
	}
}
