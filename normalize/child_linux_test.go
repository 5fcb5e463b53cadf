package normalize_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/normalize"
)

const asChild = "PERFREP_TEST_CHILD"

// The main goroutine stays on the main thread, so that a child can end that one.
func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) {
	if os.Getenv(asChild) != "" {
		serve()
	}
	m.Run()
}

// serve answers each request on standard input with an address.
func serve() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var verb, path string
		var number int64
		_, err := fmt.Sscanf(lines.Text(), "%s %q %d", &verb, &path, &number)
		check(err)
		var address unsafe.Pointer
		size := uintptr(os.Getpagesize())
		switch verb {
		case "map":
			file, openErr := os.Open(path)
			check(openErr)
			address, err = unix.MmapPtr(int(file.Fd()), number, nil, size, unix.PROT_READ, unix.MAP_PRIVATE)
			file.Close()
		case "anonymous":
			address, err = unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ, unix.MAP_ANONYMOUS|int(number))
		case "unmap":
			_, _, _ = unix.Syscall(unix.SYS_MUNMAP, uintptr(number), size, 0)
		case "hide":
			err = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
		case "vdso":
			const atSysinfoEhdr = 33
			vector, _ := unix.Auxv()
			for _, pair := range vector {
				if pair[0] == atSysinfoEhdr {
					fmt.Println(pair[1])
				}
			}
			continue
		case "behead":
			fmt.Println(0)
			_, _, _ = unix.Syscall(unix.SYS_EXIT, 0, 0, 0)
		}
		check(err)
		fmt.Println(uintptr(address))
	}
	os.Exit(0)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A child is a process that maps what it is told to.
type child struct {
	t        testing.TB
	cmd      *exec.Cmd
	pid      int
	requests io.Writer
	answers  *bufio.Reader
}

// start runs the test program as a child, under a wrapper that execs it if one is given.
func start(t testing.TB, wrapper ...string) *child {
	testenv.NeedNative(t)
	self, err := os.Executable()
	check(err)
	return startProgram(t, append(wrapper, self)...)
}

func startProgram(t testing.TB, args ...string) *child {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), asChild+"=1"), os.Stderr
	requests, err := cmd.StdinPipe()
	check(err)
	answers, err := cmd.StdoutPipe()
	check(err)
	check(cmd.Start())
	c := &child{t, cmd, cmd.Process.Pid, requests, bufio.NewReader(answers)}
	t.Cleanup(c.end)
	return c
}

func (c *child) end() {
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait()
}

func (c *child) ask(verb, path string, number int) normalize.Address {
	c.t.Helper()
	fmt.Fprintf(c.requests, "%s %q %d\n", verb, path, number)
	answer, _ := c.answers.ReadString('\n')
	address, err := strconv.ParseUint(strings.TrimSpace(answer), 10, 64)
	if err != nil {
		c.t.Fatalf("%s %q: the child answered %q", verb, path, answer)
	}
	return normalize.Address(address)
}

func (c *child) load(path string) normalize.Address { return c.ask("map", path, 0) }

// library links a shared object with a build ID of the given bytes, or with none.
func library(t testing.TB, path, id string) string {
	style := fmt.Sprintf("0x%x", id)
	if id == "" {
		style = "none"
	}
	testenv.Run(t, "", "ld.lld", "-shared", "--build-id="+style, "-m", "elf_x86_64", "-b", "binary", "-o", path, os.DevNull)
	return path
}

// TestAsOrdinaryUser runs the other tests again without root's rights.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("they are running so already")
	}
	t.Parallel()
	testenv.NeedNative(t)
	const nobody = 65534
	dir, err := os.MkdirTemp("", "normalize") //nolint:usetesting // nobody can't enter t.TempDir's parent
	check(err)
	defer os.RemoveAll(dir)
	check(os.Chown(dir, nobody, nobody))
	program := filepath.Join(dir, "test")
	testenv.Run(t, "", "install", "-m755", "/proc/"+strconv.Itoa(os.Getpid())+"/exe", program)
	cmd := exec.Command(program, "-test.v")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+dir, "GOCOVERDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := cmd.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Error(err)
	}
}
