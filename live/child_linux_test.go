//go:build amd64 || arm64

package live_test

import (
	"bufio"
	"embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/live"
	"github.com/perfrep/perfrep/unwind"
)

// The sources are embedded because an ordinary user may not reach the checkout.
//
//go:embed testdata/*.c
var sources embed.FS

// built holds the files that are compiled so far, by their arguments.
var built = map[string][]byte{}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compile returns a fresh copy of a program or library without frame pointers.
func compile(t testing.TB, name string, flags ...string) string {
	t.Helper()
	dir, key := t.TempDir(), name+strings.Join(flags, " ")
	path := filepath.Join(dir, name)
	if image, ok := built[key]; ok {
		write(t, path, image)
		return path
	}
	write(t, path+".c", must(sources.ReadFile("testdata/"+name+".c")))
	testenv.Run(t, dir, "gcc", append([]string{"-O1", "-g", "-fomit-frame-pointer", "-o", name, name + ".c"}, flags...)...)
	built[key] = must(os.ReadFile(path))
	return path
}

func write(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o755); err != nil {
		t.Fatal(err)
	}
}

func remove(t testing.TB, path string) {
	t.Helper()
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
}

// A child is testdata/child.c, waiting in report.
type child struct {
	cmd     *exec.Cmd
	in      io.Writer
	out     *bufio.Reader
	regs    unwind.Registers
	callers []unwind.Address // according to glibc's backtrace
}

func start(t testing.TB, program string, args ...string) *child {
	t.Helper()
	c := &child{cmd: exec.Command(program, args...)}
	c.in, c.out = must(c.cmd.StdinPipe()), bufio.NewReader(must(c.cmd.StdoutPipe()))
	if err := c.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.end)
	c.await()
	return c
}

func (c *child) end() {
	_ = c.cmd.Process.Kill() // it may have been ended before
	_ = c.cmd.Wait()
}

func (c *child) await() {
	arch, _ := unwind.ArchOf(runtime.GOARCH)
	c.regs, c.callers = unwind.NewRegisters(arch), nil
	for field := range strings.FieldsSeq(must(c.out.ReadString('\n'))) {
		if number, value, ok := strings.Cut(field, "="); ok {
			c.regs.Set(must(strconv.Atoi(number)), uint64(must(strconv.ParseInt(value, 10, 64))))
		} else {
			c.callers = append(c.callers, unwind.Address(must(strconv.ParseUint(field, 10, 64))))
		}
	}
}

// advance lets the child run to its next report.
func (c *child) advance() {
	must(io.WriteString(c.in, "\n"))
	c.await()
}

func open(t testing.TB, pid int, opts live.Options) *live.Process {
	t.Helper()
	p, err := live.Open(pid, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

func (c *child) open(t testing.TB, opts live.Options) *live.Process {
	t.Helper()
	return open(t, c.cmd.Process.Pid, opts)
}

// check unwinds the child, and compares the result with glibc's.
func (c *child) check(t testing.TB, p *live.Process) []live.Frame {
	t.Helper()
	frames, end := p.Unwind(nil, &c.regs)
	if want := append([]unwind.Address{c.regs.PC()}, c.callers...); end != unwind.Complete || !slices.Equal(addresses(frames), want) {
		t.Errorf("got %x, ending with %v; want all of %x", addresses(frames), end, want)
	}
	return frames
}

func addresses(frames []live.Frame) (pcs []unwind.Address) {
	for _, f := range frames {
		if !f.Inlined {
			pcs = append(pcs, f.PC)
		}
	}
	return pcs
}

func checkNames(t testing.TB, frames []live.Frame, want ...string) {
	t.Helper()
	var got []string
	for _, f := range frames[:min(len(frames), len(want))] {
		got = append(got, f.Symbol)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the stack begins with %q, want %q", got, want)
	}
}

// TestAsOrdinaryUser runs the tests again without root's privileges.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	testenv.Tool(t, "gcc") // the children are C programs
	const nobody = 65534
	dir := must(os.MkdirTemp("", "live")) //nolint:usetesting // only its owner can enter t.TempDir
	defer os.RemoveAll(dir)
	if err := os.Chown(dir, nobody, nobody); err != nil {
		t.Skipf("there is no other user: %v", err)
	}
	write(t, dir+"/test", must(os.ReadFile(must(os.Executable()))))
	cmd := exec.Command(dir+"/test", "-test.v", "-test.skip=TestCallersInBuiltPrograms")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestOpenFails") {
		t.Errorf("%v\n%s", err, out)
	}
}
