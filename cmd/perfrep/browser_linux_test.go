package main

import (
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
)

// A pane is a shell in a real terminal: tmux, with a server of its own.
type pane struct {
	*testing.T
	dir string
}

func openPane(t *testing.T) *pane {
	t.Helper()
	testenv.NeedNative(t)
	testenv.Tool(t, "tmux")
	t.Parallel()
	dir, err := os.MkdirTemp("", "pane") //nolint:usetesting // a test's own folder may be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	p := &pane{t, dir}
	p.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", dir, "env", "PS1=ready>", "NO_COLOR=", "HISTFILE=",
		"FIX="+testenv.Fixture(""), "SYMFS=--symfs="+testenv.Fixture("bin")+",flat", "bash", "--norc")
	t.Cleanup(func() { p.tmux("kill-server") })
	p.sees("ready>")
	return p
}

func (p *pane) tmux(args ...string) string {
	p.Helper()
	out, err := exec.Command("tmux", append([]string{"-S", filepath.Join(p.dir, "socket"), "-f", os.DevNull}, args...)...).CombinedOutput()
	if err != nil {
		p.Fatalf("tmux %s: %v: %s", args[0], err, out)
	}
	return string(out)
}

func (p *pane) keys(keys ...string) *pane {
	p.Helper()
	p.tmux(append([]string{"send-keys"}, keys...)...)
	return p
}

// sees waits until the screen matches a pattern.
func (p *pane) sees(pattern string) *pane {
	p.Helper()
	for deadline := time.Now().Add(15 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		screen := p.tmux("capture-pane", "-p")
		if regexp.MustCompile("(?m)" + pattern).MatchString(screen) {
			return p
		}
		if time.Now().After(deadline) {
			p.Fatalf("the screen lacks %s:\n%s", pattern, screen)
		}
	}
}

// isRestored checks the modes that a shell wouldn't mend by itself.
func (p *pane) isRestored() {
	p.Helper()
	if modes := p.tmux("display-message", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{wrap_flag}"); modes != "0 0 1 1\n" {
		p.Errorf("alternate screen, mouse, cursor and wrapping are %s", modes)
	}
}

const browseCallChains = `perfrep --tui -i "$FIX/callchains.data" "$SYMFS"`

func TestBrowserRestoresTerminal(t *testing.T) {
	for name, end := range map[string]struct {
		key    string
		signal syscall.Signal
		status string
	}{
		"q": {key: "q", status: "0"}, "Ctrl-C": {key: "C-c", status: "0"},
		"SIGTERM": {signal: syscall.SIGTERM, status: "143"}, "SIGHUP": {signal: syscall.SIGHUP, status: "129"},
		"SIGQUIT": {signal: syscall.SIGQUIT, status: "131"},
	} {
		t.Run(name, func(t *testing.T) {
			p := openPane(t)
			testenv.WriteFile(t, p.dir, "run", []byte(`modes=$(stty -g)
				sh -c 'echo $$ >pid; exec `+browseCallChains+`'
				status=$?; [ "$modes" = "$(stty -g)" ] && echo "status $status"`))
			if p.keys("sh run", "Enter").sees("Children +Self"); end.key != "" {
				p.keys(end.key)
			} else {
				pid, err := strconv.Atoi(strings.TrimSpace(string(testenv.ReadFile(t, p.dir, "pid"))))
				if err != nil || syscall.Kill(pid, end.signal) != nil {
					t.Fatal("can't signal process", pid, err)
				}
			}
			p.sees("^status " + end.status + "$").isRestored()
		})
	}
}

func TestBrowserSuspendsAndResizes(t *testing.T) {
	p := openPane(t)
	p.keys(`cat "$FIX/callchains.data" | perfrep --tui -i - "$SYMFS"`, "Enter").sees("samples of .*standard input")
	p.keys("C-z").sees("Stopped").isRestored()
	p.keys("fg", "Enter").sees("Children +Self").keys("f").sees("Flame graph")
	p.tmux("resize-window", "-x", "120", "-y", "10")
	p.sees(`\A(.*\n){9}\? help`).keys("q").sees("Children +Self")
	p.keys("-l", "\x1b[<0;5;5M\x1b[<0;5;5m").keys("i", "Enter").sees(`\A(.*\n){4}-.*\n.* <- `)
}

func TestBrowserKeepsWarnings(t *testing.T) {
	p := openPane(t)
	p.keys(`head -c -9000 "$FIX/callchains.data" >cut; perfrep --tui -i cut; echo status $?`, "Enter").sees(`warnings \(w\)`)
	p.keys("w").sees("warning: cut: ").sees("has no name")
	p.keys("C-c").sees("^status 3").sees("perfrep: warning: cut: ").sees("has no name")
}

func TestBrowserAnnotatesWithoutColor(t *testing.T) {
	color := regexp.MustCompile(`\x1b\[([0-9]+;)*[349][0-8][;m]`)
	for _, noColor := range []string{"", "1"} {
		t.Run("NO_COLOR="+noColor, func(t *testing.T) {
			p := openPane(t)
			p.keys("NO_COLOR="+noColor+` perfrep annotate --tui -i "$FIX/callchains.data" "$SYMFS" step`, "Enter").sees(`[0-9]\.[0-9]{2} +[0-9a-f]+: [a-z]+`)
			if screen := p.tmux("capture-pane", "-p", "-e"); color.MatchString(screen) != (noColor == "") {
				t.Errorf("the screen is %q", screen)
			}
			p.keys("q").sees(`\[\.\] step`)
		})
	}
}
