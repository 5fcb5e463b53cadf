package ptrace

import (
	"bufio"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/unwind"
)

// startCat returns a child, and a function that checks that it runs.
func startCat(t *testing.T) (*exec.Cmd, func()) {
	cmd := exec.Command(testenv.Tool(t, "cat"))
	in, err1 := cmd.StdinPipe()
	out, err2 := cmd.StdoutPipe()
	if err := errors.Join(err1, err2, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() { watchdog.Stop(); _ = cmd.Process.Kill(); _ = cmd.Wait() })
	echo := func() {
		t.Helper()
		_, _ = in.Write([]byte("\n"))
		if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
			t.Fatalf("the child doesn't answer: %v", err)
		}
	}
	echo()
	return cmd, echo
}

func TestStopsOnlyWhileReading(t *testing.T) {
	cmd, echo := startCat(t)
	pid, called := cmd.Process.Pid, false
	err := WhileStopped(pid, 5*time.Second, func(regs *unwind.Registers) {
		called = true
		if s, _ := readStatus(pid); s.state != 't' {
			t.Errorf("its state is %c", s.state)
		}
		var want unix.PtraceRegs
		if err := unix.PtraceGetRegs(pid, &want); err != nil || uint64(regs.PC()) != want.PC() {
			t.Errorf("got PC %#x, want %#x (%v)", regs.PC(), want.PC(), err)
		}
		if err := WhileStopped(pid, time.Second, nil); !errors.Is(err, ErrTraced) {
			t.Errorf("a second tracer got %v", err)
		}
	})
	if err != nil || !called {
		t.Fatal(err, called)
	}
	echo()
}

func TestSignalDuringStopArrives(t *testing.T) {
	cmd, _ := startCat(t)
	if err := WhileStopped(cmd.Process.Pid, 5*time.Second, func(*unwind.Registers) { _ = cmd.Process.Signal(syscall.SIGTERM) }); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("got %v", err)
	}
}

func TestDeathDuringStop(t *testing.T) {
	cmd, _ := startCat(t)
	err := WhileStopped(cmd.Process.Pid, 5*time.Second, func(*unwind.Registers) { _ = cmd.Process.Kill() })
	if !errors.Is(err, ErrExited) {
		t.Errorf("got %v", err)
	}
}

func TestARM64Registers(t *testing.T) {
	words := make([]uint64, arm64Words)
	words[30], words[31], words[32] = 0x11, 0x5b, 0xbc
	regs, err := decodeRegisters(unwind.ARM64, words)
	if link, _ := regs.Get(30); err != nil || link != 0x11 || regs.SP() != 0x5b || regs.PC() != 0xbc {
		t.Errorf("got %+v, %v", regs, err)
	}
	if _, err := decodeRegisters(unwind.ARM64, words[:9]); !errors.Is(err, errNot64Bit) {
		t.Errorf("for 18 registers of 32 bits, got %v", err)
	}
}

func TestRemedy(t *testing.T) {
	user := func(uid, gid string, capabilities uint64) *status {
		return &status{uids: []string{uid, uid, uid}, gids: []string{gid, gid, gid}, capabilities: capabilities}
	}
	me, root := user("7", "7", 0), user("0", "0", 1<<unix.CAP_SYS_PTRACE)
	for _, c := range []struct {
		self, target *status
		scope, want  string
	}{
		{me, me, "1", "kernel.yama.ptrace_scope is 1"},
		{me, me, "2", "kernel.yama.ptrace_scope is 2"},
		{root, me, "3", "kernel.yama.ptrace_scope is 3"},
		{me, root, "1", "belongs to user 0"},
		{me, user("7", "8", 0), "", "belongs to group 8"},
		{me, me, "0", "not dumpable"},
		{root, me, "1", "seccomp"},
	} {
		if got := remedy(c.self, c.target, c.scope); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q in it", got, c.want)
		}
	}
}

func TestSlowReadDoesNotHoldTheThread(t *testing.T) {
	cmd, echo := startCat(t)
	calls, state := 0, byte(0)
	err := Briefly(cmd.Process.Pid, 5*time.Second, func(*unwind.Registers) {
		if calls++; calls == 1 {
			echo() // which returns only once the child runs
		}
		s, _ := readStatus(cmd.Process.Pid)
		state = s.state
	})
	if err != nil || calls < 2 || state != 't' {
		t.Errorf("got %v after %d calls, the last in state %c", err, calls, state)
	}
}
