package normalize_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	. "github.com/perfrep/perfrep/normalize" //nolint:revive // the tables read better
)

// variants returns all twelve kinds of Normalizer.
func variants() (all []Options) {
	for _, ids := range []BuildIDs{NoBuildIDs, ReadBuildIDs, CacheBuildIDs} {
		for _, cache := range []bool{false, true} {
			all = append(all, Options{ids, cache, false}, Options{ids, cache, true})
		}
	}
	return all
}

// expect checks a batch twice, the second time from any caches.
func expect(t *testing.T, n *Normalizer, pid int, addresses []Address, order Order, want Result) {
	t.Helper()
	for range 2 {
		got, err := n.Normalize(pid, addresses, order)
		if diff := cmp.Diff(want, got, cmpopts.EquateErrors()); err != nil || diff != "" {
			t.Errorf("error %v; (-want +got):\n%s", err, diff)
			return
		}
	}
}

func expectFile(t *testing.T, n *Normalizer, pid int, address Address, want File) {
	t.Helper()
	offset := Offset(0)
	if want.Kind == Unknown {
		offset = Offset(address)
	}
	expect(t, n, pid, []Address{address}, Sorted, Result{[]Output{{offset, 0}}, []File{want}})
}

func TestEveryKindOfAddress(t *testing.T) {
	dir, page, c := t.TempDir(), os.Getpagesize(), start(t)
	spaced := library(t, filepath.Join(dir, " a  b\nc.so "), "first")
	bare := library(t, filepath.Join(dir, "bare.so"), "")
	data := filepath.Join(dir, "data")
	check(os.WriteFile(data, make([]byte, 4*page), 0o600))
	a, again := c.load(spaced), c.load(spaced)
	private, shared := c.ask("anonymous", "", unix.MAP_PRIVATE), c.ask("anonymous", "", unix.MAP_SHARED)
	addresses := []Address{a + 5, 1, c.load(bare), again + Address(page) - 1, c.ask("map", data, 3*page) + 7, private, shared, 1 << 63, a + 5}
	outputs := []Output{
		{5, 0}, {1, 1}, {0, 2}, {Offset(page - 1), 0}, {Offset(3*page + 7), 3}, {Offset(private), 4}, {Offset(shared), 5}, {1 << 63, 1}, {5, 0},
	}
	for _, options := range variants() {
		files := []File{
			{Kind: Binary, Path: spaced, BuildID: "first"}, {Err: ErrUnmapped}, {Kind: Binary, Path: bare}, {Kind: Binary, Path: data},
			{Err: ErrAnonymous}, {Path: "/dev/zero (deleted)", Err: ErrAnonymous},
		}
		if options.BuildIDs == NoBuildIDs {
			files[0].BuildID = ""
		}
		expect(t, New(options), c.pid, addresses, AnyOrder, Result{outputs, files})

		sorted := slices.Sorted(slices.Values(addresses))
		want, err := New(options).Normalize(c.pid, sorted, AnyOrder)
		check(err)
		expect(t, New(options), c.pid, sorted, Sorted, want)
		if _, err := New(options).Normalize(c.pid, addresses, Sorted); !errors.Is(err, ErrUnsorted) {
			t.Errorf("a broken promise gave %v", err)
		}
	}
}

func TestVDSO(t *testing.T) {
	c := start(t)
	got, err := New(Options{}).Normalize(c.pid, []Address{c.ask("vdso", "", 0) + 9}, Sorted)
	check(err)
	image, err := procmaps.ReadVDSO(c.pid)
	check(err)
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "vdso"), image, 0o600))
	notes := testenv.Run(t, dir, "readelf", "-n", "vdso")
	if f := got.Files[0]; f.Kind != VDSO || got.Outputs[0].Offset != 9 || !strings.Contains(notes, "Build ID: "+f.BuildID.String()+"\n") {
		t.Errorf("got %+v, but readelf says %s", got, notes)
	}
}

func TestReplacedFile(t *testing.T) {
	c, path := start(t), filepath.Join(t.TempDir(), "lib.so")
	n := New(Options{BuildIDs: CacheBuildIDs})
	old := c.load(library(t, path, "old"))
	expectFile(t, n, c.pid, old, File{Kind: Binary, Path: path, BuildID: "old"})

	check(os.Rename(library(t, path+".new", "new"), path))
	library(t, path+" (deleted)", "decoy")
	want := File{Kind: Binary, Path: path, Deleted: true, BuildID: "old"}
	if os.Geteuid() != 0 {
		want.BuildID, want.Err = "", procmaps.ErrUnreachable
	}
	expectFile(t, n, c.pid, old, want)
	current := c.load(path)
	expectFile(t, n, c.pid, current, File{Kind: Binary, Path: path, BuildID: "new"})

	// Now only the time of change differs.
	before, err := os.Stat(path)
	check(err)
	content, err := os.ReadFile(library(t, path+".new", "3rd"))
	check(err)
	time.Sleep(10 * time.Millisecond) // a tick of the file system's clock
	check(os.WriteFile(path, content, 0))
	check(os.Chtimes(path, time.Time{}, before.ModTime()))
	expectFile(t, n, c.pid, current, File{Kind: Binary, Path: path, BuildID: "3rd"})
}

func TestDeletedProgram(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cat")
	testenv.Run(t, "", "install", testenv.Tool(t, "cat"), path)
	notes := testenv.Run(t, "", "readelf", "-n", path)
	pid, addresses := startCat(t, path)
	check(os.Remove(path))
	got, err := New(Options{}).Normalize(pid, addresses[:1], Sorted)
	check(err)
	if f := got.Files[0]; !f.Deleted || f.Path != path || !strings.Contains(notes, "Build ID: "+f.BuildID.String()+"\n") {
		t.Errorf("got %+v, but readelf says %s", f, notes)
	}
}

func TestOtherMountNamespace(t *testing.T) {
	unshare := []string{testenv.Tool(t, "unshare"), "-m"}
	if os.Geteuid() != 0 {
		unshare[1] = "-rm"
	}
	for name, script := range map[string]string{
		"tmpfs": "mount -t tmpfs none $0/app && cp $0/inside/lib.so $0/app",
		// With layers on two file systems, stat and maps differ about the device.
		"overlay": "mount -t tmpfs none $0/empty && mount -t overlay -o lowerdir=$0/inside:$0/empty none $0/app",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			testenv.Run(t, dir, "mkdir", "app", "inside", "empty")
			path := library(t, dir+"/app/lib.so", "outside")
			library(t, dir+"/inside/lib.so", "inside")
			if output, err := exec.Command(unshare[0], unshare[1], "sh", "-c", script, dir).CombinedOutput(); err != nil {
				t.Skipf("this user can't mount: %s", output)
			}
			c := start(t, append(unshare, "sh", "-c", script+` && exec "$1"`, dir)...)
			address := c.load(path)
			for _, ids := range []BuildIDs{ReadBuildIDs, CacheBuildIDs} {
				expectFile(t, New(Options{BuildIDs: ids}), c.pid, address, File{Kind: Binary, Path: path, BuildID: "inside"})
			}
		})
	}
}

func TestCachedMappings(t *testing.T) {
	dir := t.TempDir()
	first := File{Kind: Binary, Path: library(t, dir+"/first.so", "first"), BuildID: "first"}
	later := File{Kind: Binary, Path: library(t, dir+"/later.so", "later"), BuildID: "later"}
	for _, query := range []bool{false, true} {
		c, n := start(t), New(Options{CacheBuildIDs, true, query})
		a := c.load(first.Path)
		expectFile(t, n, c.pid, a, first)
		b := c.load(later.Path)
		expectFile(t, n, c.pid, b, later)

		expectFile(t, n, c.pid, a, first)
		c.ask("unmap", "", int(a))
		expectFile(t, n, c.pid, a, first)
		n.Forget(c.pid)
		if got, err := n.Normalize(c.pid, []Address{a}, Sorted); err != nil || got.Files[0] == first {
			t.Errorf("after Forget: %+v, %v", got, err)
		}

		expectFile(t, n, c.pid, b, later)
		c.end()
		expect(t, n, c.pid, []Address{1, b}, Sorted, Result{[]Output{{1, 0}, {0, 1}}, []File{{Err: ErrGone}, later}})
		n.Clear()
		if _, err := n.Normalize(c.pid, []Address{b}, Sorted); !errors.Is(err, ErrGone) {
			t.Errorf("after Reset: %v", err)
		}
	}
}

func TestUnreadableProcesses(t *testing.T) {
	zombie, gone, hidden := start(t), start(t), start(t)
	check(zombie.cmd.Process.Kill())
	check(unix.Waitid(unix.P_PID, zombie.pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil))
	gone.end()
	cases := map[int]error{zombie.pid: ErrZombie, gone.pid: ErrGone}
	if hidden.ask("hide", "", 0); os.Geteuid() != 0 {
		cases[hidden.pid] = fs.ErrPermission
	}
	for pid, want := range cases {
		for _, options := range variants() {
			if got, err := New(options).Normalize(pid, []Address{1}, Sorted); !errors.Is(err, want) || len(got.Outputs) > 0 {
				t.Errorf("%+v: got %v and %v, want %v", options, got, err, want)
			}
		}
	}
}

func TestMainThreadHasExited(t *testing.T) {
	c, path := start(t), library(t, t.TempDir()+"/lib.so", "id")
	address := c.load(path)
	c.ask("behead", "", 0)
	for stat := []byte(nil); !strings.Contains(string(stat), ") Z "); time.Sleep(time.Millisecond) {
		var err error
		stat, err = os.ReadFile(fmt.Sprintf("/proc/%d/stat", c.pid))
		check(err)
	}
	for _, query := range []bool{false, true} {
		expectFile(t, New(Options{Query: query}), c.pid, address, File{Kind: Binary, Path: path, BuildID: "id"})
	}
}

// An exit cuts the maps file short without an error, which must not pass for "unmapped".
func TestExitMidway(t *testing.T) {
	path := library(t, t.TempDir()+"/lib.so", "id")
	for round := range 12 {
		c, n := start(t), New(Options{Query: round%3 == 0})
		var addresses []Address
		for range 300 {
			addresses = append(addresses, c.load(path))
		}
		time.AfterFunc(time.Duration(round)*100*time.Microsecond, func() { _ = c.cmd.Process.Kill() })
		for {
			got, err := n.Normalize(c.pid, addresses, AnyOrder)
			if errors.Is(err, ErrZombie) {
				break
			}
			if want := []File{{Kind: Binary, Path: path, BuildID: "id"}}; err != nil || !slices.Equal(got.Files, want) {
				t.Fatalf("got %+v, %v", got.Files, err)
			}
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	path := library(t, t.TempDir()+"/lib.so", "id")
	children := []*child{start(t), start(t)}
	addresses := []Address{children[0].load(path), children[1].load(path)}
	for _, options := range variants()[4:] { // those with IDs
		n := New(options)
		var group sync.WaitGroup
		for i := range 6 {
			group.Go(func() {
				for round := range 10 {
					expectFile(t, n, children[i%2].pid, addresses[i%2], File{Kind: Binary, Path: path, BuildID: "id"})
					if round == i {
						n.Clear()
					}
				}
			})
		}
		group.Wait()
	}
}

func TestFullyCachedDoesNotAllocate(t *testing.T) {
	pid, addresses := startCat(t, testenv.Tool(t, "cat"))
	for _, query := range []bool{false, true} {
		n := New(Options{CacheBuildIDs, true, query})
		result := Result{make([]Output, 5), make([]File, 2)}
		if got := testing.AllocsPerRun(10, func() { check(n.NormalizeInto(&result, pid, addresses, AnyOrder)) }); got != 0 {
			t.Errorf("got %v allocations", got)
		}
	}
}
