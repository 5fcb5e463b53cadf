//go:build amd64 || arm64

package live_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/live"
	"github.com/perfrep/perfrep/unwind"
)

var cachings = []string{live.Uncached: "uncached", live.SharedCache: "shared", live.LocalCache: "local"}

func TestUnwind(t *testing.T) {
	program := compile(t, "child")
	for caching, name := range cachings {
		t.Run(name, func(t *testing.T) {
			c := start(t, program, "deep", "100")
			p := c.open(t, live.Options{Memory: live.Caching(caching), Refresh: true})
			c.check(t, p)
			c.advance()
			p.Clear()
			frames := c.check(t, p)
			if f := frames[1]; f.Path != program || f.Symbol != "" || !f.Return || frames[0].Return {
				t.Errorf("the stack begins with %+v", frames[:2])
			}
			if n := testing.AllocsPerRun(5, func() { p.Clear(); frames, _ = p.Unwind(frames[:0], &c.regs) }); n != 0 {
				t.Errorf("a walk allocates %v times", n)
			}
		})
	}
}

func TestMaxFrames(t *testing.T) {
	c := start(t, compile(t, "child"), "deep", "9")
	frames, end := c.open(t, live.Options{MaxFrames: 3, Names: true, Inline: true}).Unwind(make([]live.Frame, 1), &c.regs)
	if len(frames) != 5 || end != unwind.Limit {
		t.Errorf("got %d frames, ending with %v", len(frames), end)
	}
	checkNames(t, frames, "", "report", "inlined", "descend", "descend")
}

func TestNameAfterExit(t *testing.T) {
	program := compile(t, "child")
	c := start(t, program, "deep", "1")
	p := c.open(t, live.Options{Inline: true, Refresh: true})
	frames := c.check(t, p)
	c.end()
	named := p.Name(frames)
	checkNames(t, named, "report", "inlined", "descend", "main")
	lines := strings.Split(string(must(sources.ReadFile("testdata/child.c"))), "\n")
	for i, f := range named[1:3] {
		if filepath.Base(f.Source) != "child.c" || f.Inlined != (i == 0) || !strings.HasSuffix(lines[f.Line-1], "// line: "+f.Symbol) {
			t.Errorf("got %+v", f)
		}
	}
	if again := p.Name(named); !slices.Equal(again, named) {
		t.Errorf("naming twice gives %+v, want %+v", again, named)
	}
	if frames, end := p.Unwind(nil, &c.regs); len(frames) != 1 || end != unwind.Unreadable {
		t.Errorf("an ended process has %d frames, ending with %v", len(frames), end)
	}
}

func TestSignalHandler(t *testing.T) {
	c := start(t, compile(t, "child"), "signal")
	checkNames(t, c.check(t, c.open(t, live.Options{Names: true})), "report", "handler")
}

func TestLibraryLoadedLater(t *testing.T) {
	c := start(t, compile(t, "child"), "library", compile(t, "library", "-shared", "-fPIC"))
	fixed, refreshing := c.open(t, live.Options{}), c.open(t, live.Options{Refresh: true, Names: true})
	c.check(t, refreshing)
	c.advance()
	checkNames(t, c.check(t, refreshing), "report", "library_call", "main")
	if frames, end := fixed.Unwind(nil, &c.regs); len(frames) != 1 || end != unwind.BadFrame {
		t.Errorf("fixed mappings give %d frames, ending with %v", len(frames), end)
	}
}

func TestReplacedFiles(t *testing.T) {
	for _, flag := range []string{"-Wl,--build-id", "-Wl,--build-id=none"} {
		program, library := compile(t, "child", flag), compile(t, "library", "-shared", "-fPIC", flag)
		c := start(t, program, "library", library)
		c.advance()
		other := must(os.ReadFile(compile(t, "library", "-shared", "-fPIC", "-Dlibrary_call=impostor", flag)))
		for _, path := range []string{program, library} {
			remove(t, path)
			write(t, path, other)
			write(t, path+" (deleted)", other)
		}
		frames := c.check(t, c.open(t, live.Options{Names: true}))
		checkNames(t, frames, "report", "library_call", "main")
		if frames[1].Path != library+" (deleted)" {
			t.Errorf("the library is %q", frames[1].Path)
		}
	}
}

func TestSeparateDebugFile(t *testing.T) {
	program := compile(t, "child")
	testenv.Run(t, filepath.Dir(program), "objcopy", "--only-keep-debug", "child", "child.debug")
	testenv.Run(t, filepath.Dir(program), "objcopy", "--strip-all", "--add-gnu-debuglink=child.debug", "child")
	c := start(t, program, "deep", "1")
	checkNames(t, c.check(t, c.open(t, live.Options{Names: true, Inline: true})), "report", "inlined", "descend", "main")
	remove(t, program+".debug")
	checkNames(t, c.check(t, c.open(t, live.Options{Names: true, Inline: true})), "", "", "")
}

func TestMountNamespace(t *testing.T) {
	unshare := testenv.Tool(t, "unshare")
	program, inside := compile(t, "child"), t.TempDir()
	if out, err := exec.Command(unshare, "-rm", "mount", "-t", "tmpfs", "none", inside).CombinedOutput(); err != nil {
		t.Skipf("no mount namespace can be made here: %s", out)
	}
	write(t, inside+"/child", must(os.ReadFile(compile(t, "library", "-shared", "-fPIC"))))
	c := start(t, unshare, "-rm", "sh", "-c", `mount -t tmpfs none "$1" && cp "$0" "$1" && exec "$1/child" deep 1`, program, inside)
	checkNames(t, c.check(t, c.open(t, live.Options{Names: true, Inline: true})), "report", "inlined", "descend", "main")
}

func TestJITMap(t *testing.T) {
	c := start(t, compile(t, "child"), "jit")
	defer remove(t, fmt.Sprintf("/tmp/perf-%d.map", c.cmd.Process.Pid))
	frames, _ := c.open(t, live.Options{Names: true}).Unwind(nil, &c.regs)
	checkNames(t, frames, "report", "JS:hot loop", "main")
	if f := frames[1]; !f.Plain || f.Path != "" || f.Offset != unwind.Offset(f.PC) {
		t.Errorf("got %+v", f)
	}
}

func TestJITCodeInMemfd(t *testing.T) {
	c := start(t, compile(t, "child"), "memfd")
	defer remove(t, fmt.Sprintf("/tmp/perf-%d.map", c.cmd.Process.Pid))
	frames, _ := c.open(t, live.Options{Names: true}).Unwind(nil, &c.regs)
	checkNames(t, frames, "report", "JS:hot loop", "main")
}

func TestRemappedText(t *testing.T) {
	testenv.Tool(t, "ld.lld")
	for _, flags := range []string{"-fuse-ld=bfd -Wl,-z,separate-code", "-fuse-ld=bfd -no-pie", "-fuse-ld=lld"} {
		c := start(t, compile(t, "child", strings.Fields(flags)...), "remapped")
		checkNames(t, c.check(t, c.open(t, live.Options{Names: true})), "report", "remapped", "main")
	}
}

func TestOtherCodeOverTextGetsNoNames(t *testing.T) {
	c := start(t, compile(t, "child", "-fuse-ld=bfd", "-Wl,-z,separate-code", "-fno-toplevel-reorder"), "replaced")
	frames, _ := c.open(t, live.Options{Names: true}).Unwind(nil, &c.regs)
	if len(frames) < 2 || frames[0].Symbol != "report" || frames[1].Symbol != "" {
		t.Errorf("want report, called by code without a name; got %+v", frames)
	}
}

func TestVDSO(t *testing.T) {
	c := start(t, compile(t, "child"), "deep", "1")
	var frames []live.Frame
	for _, m := range must(procmaps.Read(c.cmd.Process.Pid)) {
		for pc := m.Start; m.Path == procmaps.VDSO && pc < m.End; pc += 4 {
			frames = append(frames, live.Frame{PC: pc})
		}
	}
	if len(frames) == 0 {
		t.Skip("the kernel maps no vdso")
	}
	if !slices.ContainsFunc(c.open(t, live.Options{}).Name(frames), func(f live.Frame) bool {
		return f.Path == procmaps.VDSO && strings.HasSuffix(f.Symbol, "clock_gettime")
	}) {
		t.Error("no address of the vdso is in clock_gettime")
	}
}

func TestConcurrentWalks(t *testing.T) {
	c := start(t, compile(t, "child"), "deep", "100")
	p := c.open(t, live.Options{Memory: live.SharedCache, Refresh: true, Names: true})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 20 {
				c.check(t, p)
				p.Name([]live.Frame{{PC: 1}}) // refreshes
				p.Clear()
			}
		})
	}
	group.Wait()
}

func TestOpenFails(t *testing.T) {
	const beyondPIDs = 1<<22 + 1
	for _, pid := range []int{-1, beyondPIDs} {
		if _, err := live.Open(pid, live.Options{}); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("process %d: %v", pid, err)
		}
	}
	for _, opts := range []live.Options{{Memory: 3}, {MaxFrames: -1}} {
		if _, err := live.Open(0, opts); err == nil {
			t.Errorf("%+v is accepted", opts)
		}
	}
	if os.Getuid() != 0 {
		program := compile(t, "child")
		if err := os.Chmod(program, 0o100); err != nil { // which makes it not dumpable
			t.Fatal(err)
		}
		if _, err := live.Open(start(t, program, "deep", "1").cmd.Process.Pid, live.Options{}); !errors.Is(err, os.ErrPermission) {
			t.Errorf("a process that may not be read: %v", err)
		}
	}
}

// BenchmarkUnwind walks another process's stack of 32 frames. With "cleared",
// each walk starts with an empty cache, as it must if the thread has run; with
// "warm", the pages are those of the walk before.
func BenchmarkUnwind(b *testing.B) { benchmarkOptions(b, "40") }

// BenchmarkShallowUnwind is the same for 6 frames, where a page saves few reads.
func BenchmarkShallowUnwind(b *testing.B) { benchmarkOptions(b, "1") }

func benchmarkOptions(b *testing.B, depth string) {
	c := start(b, compile(b, "child"), "deep", depth)
	for caching, memory := range cachings {
		for _, state := range []string{"cleared", "warm"} {
			if live.Caching(caching) == live.Uncached && state == "warm" {
				continue
			}
			for _, maps := range []string{"fixed", "refreshing"} {
				for _, names := range []string{"off", "on"} {
					opts := live.Options{Memory: live.Caching(caching), Refresh: maps == "refreshing", Names: names == "on", MaxFrames: 32}
					b.Run(fmt.Sprintf("memory=%s/cache=%s/maps=%s/names=%s", memory, state, maps, names), func(b *testing.B) {
						benchmarkWalks(b, c.open(b, opts), c, state == "cleared")
					})
				}
			}
		}
	}
}

func benchmarkWalks(b *testing.B, p *live.Process, c *child, cleared bool) {
	frames, _ := p.Unwind(nil, &c.regs)
	b.ReportAllocs()
	for b.Loop() {
		if cleared {
			p.Clear()
		}
		frames, _ = p.Unwind(frames[:0], &c.regs)
	}
	if len(frames) != min(32, 1+len(c.callers)) {
		b.Fatalf("got %d frames", len(frames))
	}
}
