package procmaps

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// startCat returns a child that has finished loading.
func startCat(t *testing.T) *exec.Cmd {
	cmd := exec.Command(testenv.Tool(t, "cat"))
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	must(t, cmd.Start())
	t.Cleanup(func() { in.Close(); _ = cmd.Wait() })
	fmt.Fprintln(in)
	_, err := out.Read(make([]byte, 1))
	must(t, err)
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func hasQuery() bool {
	var names unix.Utsname
	var major, minor int
	_ = unix.Uname(&names)
	_, _ = fmt.Sscanf(string(names.Release[:]), "%d.%d", &major, &minor)
	return major > 6 || major == 6 && minor >= 11
}

func TestQueryAgreesWithMapsFile(t *testing.T) {
	if queryRequest != 0xc0686611 {
		t.Errorf("PROCMAP_QUERY is %#x", queryRequest)
	}
	pid := startCat(t).Process.Pid
	mappings, err := Read(pid)
	must(t, err)
	const unknownRequest = queryRequest | 0xff // refused as an old kernel refuses the real one
	for _, request := range []uintptr{queryRequest, unknownRequest} {
		q, err := NewQuerier(pid)
		must(t, err)
		q.request = request
		if m, found, err := q.Find(1); found || err != nil {
			t.Errorf("at 1: %+v, %v", m, err)
		}
		for _, want := range mappings {
			if got, _, err := q.Find(want.End - 1); got != want || err != nil {
				t.Errorf("got %+v and %v, want %+v", got, err, want)
			}
			if hasQuery() && request == queryRequest && q.all != nil && want.Path != "[vsyscall]" {
				t.Errorf("fell back at %+v", want)
			}
		}
		q.Close()
	}
}

func TestOpen(t *testing.T) {
	cmd := startCat(t)
	mappings, err := Read(cmd.Process.Pid)
	must(t, err)
	path, err := Path(cmd.Process.Pid, mappings[0])
	must(t, err)
	got, _ := os.Stat(path)
	if want, _ := os.Stat(cmd.Path); !os.SameFile(got, want) {
		t.Errorf("%s is not %s", path, cmd.Path)
	}
	other := mappings[0]
	other.Inode++
	device := Mapping{Path: os.DevNull}
	var status unix.Stat_t
	must(t, unix.Stat(os.DevNull, &status))
	device.Inode, device.Device = status.Ino, deviceOf(unix.Major(status.Dev), unix.Minor(status.Dev))
	for m, want := range map[Mapping]error{other: ErrUnreachable, device: ErrNoFile, {Path: "[heap]"}: ErrNoFile} {
		if _, err := Open(cmd.Process.Pid, m); !errors.Is(err, want) {
			t.Errorf("%+v: got %v, want %v", m, err, want)
		}
	}
}
