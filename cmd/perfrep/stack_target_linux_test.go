package main

import (
	"bufio"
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

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A stackLab is a folder of programs, and the user who runs them.
type stackLab struct {
	dir  string
	user *syscall.Credential // nil for the test's own
}

// newStackLab makes a folder that every user may read.
func newStackLab(t testing.TB) stackLab {
	dir := t.TempDir()
	if err := errors.Join(os.Chmod(dir, 0o755), os.Chmod(filepath.Dir(dir), 0o755)); err != nil {
		t.Fatal(err)
	}
	return stackLab{dir: dir}
}

func (l stackLab) asNobody() stackLab {
	return stackLab{l.dir, &syscall.Credential{Uid: 65534, Gid: 65534}}
}

var stackBuilds = map[string][]string{
	"threads": {"gcc", "-O2", "-g", "-fomit-frame-pointer", "-pthread", "threads.c"},
	"bare":    {"gcc", "-O2", "-fomit-frame-pointer", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-pthread", "threads.c"},
	"queue":   {"g++", "-O2", "-g", "-fomit-frame-pointer", "-pthread", "queue.cpp"},
	"parked":  {"rustc", "-O", "-g", "-Cforce-frame-pointers=no", "parked.rs"},
	"i386":    {"gcc", "-m32", "-nostdlib", "-static", "i386.s"},
}

func (l stackLab) build(t testing.TB, name string) {
	command := stackBuilds[name]
	testenv.Run(t, "testdata/stack", command[0], append([]string{"-o", filepath.Join(l.dir, name)}, command[1:]...)...)
}

func (l stackLab) command(path string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.dir, path)
	}
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = l.dir, []string{"HOME=" + l.dir, "GOCOVERDIR=" + l.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: l.user}
	return cmd
}

// run returns all that a program prints, and checks its exit status.
func (l stackLab) run(t testing.TB, want console.Status, path string, args ...string) string {
	t.Helper()
	cmd := l.command(path, args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != int(want) {
		t.Fatalf("%s %v: got %v, want console.Status %d:\n%s", path, args, err, want, out)
	}
	return string(out)
}

// A stackTarget is a running child.
type stackTarget struct {
	*os.Process
	id    string
	input io.Closer
}

// start starts a program, and waits until its threads' states match a pattern.
func (l stackLab) start(t testing.TB, states, name string, args ...string) stackTarget {
	t.Helper()
	cmd := l.command(name, args...)
	in, err1 := cmd.StdinPipe()
	out, err2 := cmd.StdoutPipe()
	if err := errors.Join(err1, err2, cmd.Start()); errors.Is(err, syscall.ENOEXEC) {
		t.Skip(err) // a kernel without 32-bit programs
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	target := stackTarget{cmd.Process, strconv.Itoa(cmd.Process.Pid), in}
	target.await(t, states)
	return target
}

var threadState = regexp.MustCompile(`(?s)\nState:\t(.).*\nTracerPid:\t(\d+)`)

// states returns a letter for each thread, followed by "!" if it is traced.
func (p stackTarget) states() string {
	var states strings.Builder
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.Pid))
	for _, path := range paths {
		text, _ := os.ReadFile(path) // the thread may be gone
		if m := threadState.FindSubmatch(text); m != nil {
			if states.Write(m[1]); string(m[2]) != "0" {
				states.WriteByte('!')
			}
		}
	}
	return states.String()
}

func (p stackTarget) await(t testing.TB, states string) {
	t.Helper()
	pattern := regexp.MustCompile("^(" + states + ")$")
	for deadline := time.Now().Add(10 * time.Second); !pattern.MatchString(p.states()); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the threads' states are %q, want %s", p.states(), states)
		}
	}
}

// BenchmarkStack runs the command, as it is shipped, beside eu-stack.
func BenchmarkStack(b *testing.B) {
	lab, euStack := newStackLab(b), testenv.Tool(b, "eu-stack")
	testenv.Run(b, ".", "go", "build", "-o", filepath.Join(lab.dir, program), ".")
	for _, c := range []struct{ name, target, mode string }{
		{"c", "threads", ""}, {"c-201-threads", "threads", "many"}, {"c++", "queue", ""}, {"rust", "parked", ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			lab.build(b, c.target)
			target := lab.start(b, "S+", c.target, c.mode)
			var ours, theirs time.Duration
			for b.Loop() {
				start := time.Now()
				lab.run(b, console.Done, program, "stack", target.id)
				middle := time.Now()
				lab.run(b, console.Done, euStack, "-i", "-p", target.id)
				ours, theirs = ours+middle.Sub(start), theirs+time.Since(middle)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1e3*ours.Seconds()/float64(b.N), "perfrep-ms")
			b.ReportMetric(1e3*theirs.Seconds()/float64(b.N), "eu-stack-ms")
			b.ReportMetric(theirs.Seconds()/ours.Seconds(), "times-as-fast")
		})
	}
}
