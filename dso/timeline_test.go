package dso

import (
	"fmt"
	"sync"
	"testing"

	"github.com/perfrep/perfrep/perfdata"
)

// replay applies record i at time 10*(i+1), and returns a function that tells
// what a sample sees: "comm file+offset".
func replay(h *perfdata.Header, records ...perfdata.Record) func(time uint64, pid, tid int32, address perfdata.Address) string {
	timeline := NewTimeline(h)
	var version Version
	for i, record := range records {
		version = timeline.Apply(record, perfdata.Moment{Time: uint64(10 * (i + 1))})
	}
	return func(time uint64, pid, tid int32, address perfdata.Address) string {
		view := timeline.At(pid, tid, perfdata.Moment{Time: time}, version)
		mode := perfdata.ModeUser
		if address >= kernelBase {
			mode = perfdata.ModeKernel
		}
		m, name := view.Find(mode, address), "nothing"
		if m.File != nil {
			name = m.File.Name
		}
		comm, _ := timeline.Names(view.Thread)
		return fmt.Sprintf("%s %s+%x", comm, name, m.OffsetOf(address))
	}
}

const kernelBase = 0xc0000000

func userMmap(pid int32, start perfdata.Address, path string) *perfdata.Mmap {
	return &perfdata.Mmap{Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: start, Size: 0x1000, Offset: 0x200, Path: path, Executable: true}
}

func kernelMmap(start perfdata.Address, size uint64, path string) *perfdata.Mmap {
	return &perfdata.Mmap{Mode: perfdata.ModeKernel, PID: -1, Start: start, Size: size, Path: path}
}

func expectSeen(t *testing.T, why, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", why, got, want)
	}
}

func TestProcessLifetimes(t *testing.T) {
	see := replay(&perfdata.Header{},
		userMmap(1, 0x1000, "/bin/sh"),                                             // 10
		&perfdata.Comm{PID: 1, TID: 1, Name: "sh"},                                 // 20
		&perfdata.Fork{PID: 2, TID: 2, ParentPID: 1, ParentTID: 1},                 // 30
		&perfdata.Comm{PID: 2, TID: 2, Name: "cc", Exec: true},                     // 40
		userMmap(2, 0x800, "/bin/cc"),                                              // 50
		&perfdata.Fork{PID: 2, TID: 3, ParentPID: 2, ParentTID: 2},                 // 60
		userMmap(2, 0x5000, "/lib/late.so"),                                        // 70
		&perfdata.Fork{PID: 2, TID: 2, ParentPID: 1, ParentTID: 1},                 // 80
		&perfdata.Fork{PID: 4, TID: 4, ParentPID: 1, ParentTID: 1, Existing: true}, // 90
	)
	expectSeen(t, "the first name reaches back", see(5, 1, 1, 0x1010), "sh nothing+1010")
	expectSeen(t, "a child has its parent's name and mappings", see(35, 2, 2, 0x1010), "sh sh+210")
	expectSeen(t, "exec keeps the mappings", see(45, 2, 2, 0x1010), "cc sh+210")
	expectSeen(t, "a new mapping wins", see(55, 2, 2, 0x1010), "cc cc+a10")
	expectSeen(t, "the rest of the old one stays", see(55, 2, 2, 0x1900), "cc sh+b00")
	expectSeen(t, "the parent is unaffected", see(55, 1, 1, 0x1010), "sh sh+210")
	expectSeen(t, "threads share mappings", see(75, 2, 3, 0x5000), "cc late.so+200")
	expectSeen(t, "so do threads never announced", see(75, 2, 9, 0x5000), ":9 late.so+200")
	expectSeen(t, "a reused pid starts afresh", see(85, 2, 2, 0x5000), "sh nothing+5000")
	expectSeen(t, "a task that ran before inherits no mappings", see(95, 4, 4, 0x1010), "sh nothing+1010")
	expectSeen(t, "the idle task", see(95, 0, 0, 0x1010), "swapper nothing+1010")
}

func TestFileNames(t *testing.T) {
	data := userMmap(7, 0x2000, "//anon")
	data.Executable = false
	see := replay(&perfdata.Header{},
		&perfdata.Comm{PID: 7, TID: 7, Name: "vm"},
		userMmap(7, 0x1000, "//anon"), data, userMmap(7, 0x3000, "[vdso]"), userMmap(7, 0x4000, "/opt/a b (deleted)"),
	)
	for address, want := range map[perfdata.Address]string{
		0x1008: "vm [JIT] tid 7+1008", 0x2008: "vm anon+2008", 0x3008: "vm [vdso]+8", 0x4008: "vm a b (deleted)+208",
	} {
		expectSeen(t, "name", see(100, 7, 7, address), want)
	}
}

func TestVDSOOfA32BitTaskIsAnotherFile(t *testing.T) {
	timeline := NewTimeline(&perfdata.Header{Arch: "x86_64"})
	timeline.Apply(userMmap(1, 0x7ffd00000000, "[vdso]"), perfdata.Moment{})
	timeline.Apply(userMmap(2, 0xf7f00000, "[vdso]"), perfdata.Moment{})
	if files := timeline.Files(); len(files) != 2 || files[0].Path != "[vdso]" || files[1].Path != "[vdso32]" {
		t.Errorf("got %+v", files)
	}
}

func TestKernelMappings(t *testing.T) {
	see := replay(&perfdata.Header{},
		kernelMmap(0xc1000000, 0x1000, "/lib/modules/6.1/my-mod.ko.xz"),     // 10
		kernelMmap(kernelBase, 0x2000000, "[kernel.kallsyms]_text"),         // 20
		&perfdata.KSymbol{Start: 0xd0000000, Size: 0x40, Name: "bpf_prog"},  // 30
		&perfdata.KSymbol{Start: 0xd0000000, Size: 0x40, Removed: true},     // 40
		&perfdata.KSymbol{Start: kernelBase + 8, Size: 0x40, Removed: true}, // 50
	)
	expectSeen(t, "a module shows through the kernel", see(25, 0, 0, 0xc1000010), "swapper [my_mod]+10")
	expectSeen(t, "the kernel goes by address", see(55, 0, 0, kernelBase+8), "swapper [kernel.kallsyms]+c0000008")
	expectSeen(t, "a BPF program", see(35, 0, 0, 0xd0000004), "swapper bpf_prog+4")
	expectSeen(t, "once it is removed", see(45, 0, 0, 0xd0000004), "swapper nothing+d0000004")

	listed := &perfdata.Header{BuildIDs: []perfdata.FileID{{Path: "/boot/vmlinux-6.1", Mode: perfdata.ModeKernel}}}
	see = replay(listed, kernelMmap(0, 0, "[kernel.kallsyms]_text"), kernelMmap(0, 1<<64-1, "[hidden]"))
	expectSeen(t, "secret addresses, and a vmlinux", see(25, 0, 0, 0xf0000000), "swapper [kernel.vmlinux]+f0000000")
}

func TestLaterRecordsDontChangeAVersion(t *testing.T) {
	timeline := NewTimeline(&perfdata.Header{})
	before := timeline.Apply(&perfdata.Comm{PID: 1, TID: 1, Name: "early"}, perfdata.Moment{Time: 10})
	after := timeline.Apply(&perfdata.Comm{PID: 1, TID: 1, Name: "late"}, perfdata.Moment{Time: 20})
	at := perfdata.Moment{Time: 30}
	expectSeen(t, "the old version", timeline.At(1, 1, at, before).Comm, "early")
	expectSeen(t, "the new version", timeline.At(1, 1, at, after).Comm, "late")
}

func TestCgroupsAreNamedWhileRecordsAreApplied(t *testing.T) {
	const cgroups = 100
	timeline := NewTimeline(&perfdata.Header{})
	var readers sync.WaitGroup
	for id := range uint64(cgroups) {
		want := fmt.Sprint("/job", id)
		timeline.Apply(&perfdata.Cgroup{ID: id, Path: want}, perfdata.Moment{})
		readers.Go(func() {
			if path, ok := timeline.Cgroup(id); !ok || path != want {
				t.Errorf("cgroup %d: got %q, %v", id, path, ok)
			}
		})
	}
	readers.Wait()
	if path, ok := timeline.Cgroup(cgroups); ok {
		t.Errorf("a cgroup that was never announced is %q", path)
	}
}
