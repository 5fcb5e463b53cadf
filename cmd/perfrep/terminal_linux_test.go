package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// startOnTerminal runs perfrep on a new terminal of 12 lines, whose screen the result reads.
func startOnTerminal(t *testing.T, stdin io.Reader, env []string, args ...string) (screen io.Reader) {
	t.Helper()
	testenv.NeedNative(t)
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { master.Close() })
	fd := int(master.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		err = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 12, Col: 80})
	}
	if err != nil {
		t.Fatal(err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	cmd := exec.Command(program, append(args, "--symfs", testenv.Fixture("bin")+",flat")...)
	cmd.Env = slices.Concat(os.Environ(), []string{"TERM=xterm", "NO_COLOR=", "PAGER=sed s/^/paged:/"}, env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, terminal, terminal
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the screen tells how it went
	return master
}

func readScreen(screen io.Reader) string {
	text, _ := io.ReadAll(screen) // a terminal ends in an error
	return string(text)
}

func TestOnATerminal(t *testing.T) {
	testenv.Tool(t, "sh") // these two are the pager
	testenv.Tool(t, "sed")
	const red, paged = "\x1b[31m", "paged:"
	for _, c := range []struct{ env, args, want, unwanted string }{
		{"", "-q -s comm", red, paged},
		{"", "", paged + "  " + red, "\x1b[K"},
		{"NO_COLOR=1", "", paged, red},
		{"NO_COLOR=1", "--stdio-color", red, "perfrep:  "},
		{"", "--stdio-color never", paged, red},
		{"PAGER=", "", "[.] step", paged},
		{"TERM=dumb", "", "[.] step", "\x1b"},
		{"PAGER=./no-such-pager", "", "pager wasn't found", "[.] step"},
		{"", "--format pprof", "isn't written to a terminal", "\x1f\x8b"},
	} {
		args := append(strings.Fields(c.args), "-i", testenv.Fixture("c.data"))
		if got := readScreen(startOnTerminal(t, nil, strings.Fields(c.env), args...)); !strings.Contains(got, c.want) || strings.Contains(got, c.unwanted) {
			t.Errorf("%s %s: want %q and not %q in %q", c.env, c.args, c.want, c.unwanted, got)
		}
	}
}

func TestSlowInputShowsProgress(t *testing.T) {
	const clearLine = "\r\x1b[K"
	recording, err := os.ReadFile(testenv.Fixture("pipe.data"))
	if err != nil {
		t.Fatal(err)
	}
	source, sink := io.Pipe()
	screen := startOnTerminal(t, source, nil, "-i", "-", "-s", "comm")
	if _, err := sink.Write(recording); err != nil {
		t.Fatal(err)
	}
	// The input stays open until the bar has been seen.
	first := make([]byte, len(clearLine+"Reading:"))
	if _, err := io.ReadFull(screen, first); err != nil || string(first) != clearLine+"Reading:" {
		t.Errorf("got %q, %v", first, err)
	}
	sink.Close()
	if rest := readScreen(screen); !strings.Contains(rest, "MB"+clearLine) || !strings.Contains(rest, "# Samples") {
		t.Errorf("the bar should give way to the report: %q", rest)
	}
}
