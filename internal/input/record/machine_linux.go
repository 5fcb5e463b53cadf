package record

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/perfdata"
)

// readText returns a file of /proc or /sys, or nothing if it can't be read.
func readText(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSuffix(string(text), "\n")
}

func sysctl(name string) string { return readText("/proc/sys/kernel/" + name) }

// field returns the first value of a key in lines of the form "key: value".
func field(text, key string) string {
	for line := range strings.Lines(text) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// cpuList returns the CPUs that are "online" or "present", from a text such as 0-3,8.
func cpuList(state string) ([]int, error) {
	path := "/sys/devices/system/cpu/" + state
	var cpus []int
	for span := range strings.SplitSeq(readText(path), ",") {
		var first, last int
		if n, _ := fmt.Sscanf(span, "%d-%d", &first, &last); n == 0 {
			return nil, fmt.Errorf("can't read the list of CPUs in %s", path)
		}
		for cpu := first; cpu <= max(first, last); cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, nil
}

// header describes the machine and the recorder. It leaves out what can't be read.
func (r *Recorder) header() *perfdata.Header {
	present, _ := cpuList("present")
	h := &perfdata.Header{
		BigEndian:   binary.NativeEndian.Uint16([]byte{0, 1}) == 1,
		PerfVersion: r.options.Version, Cmdline: r.options.Cmdline,
		CPUsOnline: len(r.cpus), CPUsPresent: max(len(present), len(r.cpus)),
		Groups: r.namedGroups, ZstdLevel: r.options.ZstdLevel,
	}
	var now unix.Timespec
	if clock := r.options.Clock; clock.chosen && unix.ClockGettime(clock.id, &now) == nil {
		h.ClockWall, h.ClockTime = time.Now(), uint64(now.Nano())
	}
	var name unix.Utsname
	if unix.Uname(&name) == nil {
		text := unix.ByteSliceToString
		h.Hostname, h.OSRelease, h.Arch = text(name.Nodename[:]), text(name.Release[:]), text(name.Machine[:])
	}
	h.MemoryKB, _ = strconv.ParseUint(strings.TrimSuffix(field(readText("/proc/meminfo"), "MemTotal"), " kB"), 10, 64)
	cpu := readText("/proc/cpuinfo")
	h.CPUDesc, h.CPUID = field(cpu, "model name"), readText("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
	if vendor := field(cpu, "vendor_id"); vendor != "" {
		h.CPUID = strings.Join([]string{vendor, field(cpu, "cpu family"), field(cpu, "model"), field(cpu, "stepping")}, ",")
	}
	pmus, _ := os.ReadDir("/sys/bus/event_source/devices")
	for _, pmu := range pmus {
		if kind, err := perf.LookupEventType(pmu.Name()); err == nil {
			h.PMUs = append(h.PMUs, perfdata.PMU{Type: uint32(kind), Name: pmu.Name()})
		}
	}
	for _, m := range r.kernel {
		if m.BuildID != "" {
			path := m.Path[:strings.IndexByte(m.Path, ']')+1] // without the reference symbol
			h.BuildIDs = append(h.BuildIDs, perfdata.FileID{Path: path, BuildID: m.BuildID, Mode: m.Mode})
		}
	}
	return h
}

// kernelMappings returns the kernel's image and its modules, or nil if their addresses are hidden.
func kernelMappings() []*perfdata.Mmap {
	symbols := readText("/proc/kallsyms")
	// The reference symbol's address tells a reader where the kernel was loaded.
	reference, start := "_text", symbolAddress(symbols, "_text")
	end := max(symbolAddress(symbols, "_etext"), symbolAddress(symbols, "_edata"))
	if start == 0 { // some kernels list only this one
		reference, start = "_stext", symbolAddress(symbols, "_stext")
	}
	if start == 0 || end <= start {
		return nil
	}
	image := kernelMapping("[kernel.kallsyms]"+reference, start, end-start, "/sys/kernel/notes")
	image.Offset = start
	return append([]*perfdata.Mmap{image}, moduleMappings(readText("/proc/modules"))...)
}

func symbolAddress(kallsyms, name string) uint64 {
	before, _, found := strings.Cut(kallsyms, " "+name+"\n")
	if !found {
		return 0
	}
	digits, _, _ := strings.Cut(before[strings.LastIndexByte(before, '\n')+1:], " ")
	address, _ := strconv.ParseUint(digits, 16, 64)
	return address
}

// moduleMappings reads /proc/modules. A module's size there includes data that
// lies elsewhere, so each is cut off where the next begins.
func moduleMappings(list string) []*perfdata.Mmap {
	var modules []*perfdata.Mmap
	for line := range strings.Lines(list) {
		var name, unused string
		var size, start uint64
		if _, err := fmt.Sscan(line, &name, &size, &unused, &unused, &unused, &start); err == nil && start != 0 {
			modules = append(modules, kernelMapping("["+name+"]", start, size, filepath.Join("/sys/module", name, "notes/.note.gnu.build-id")))
		}
	}
	slices.SortFunc(modules, func(a, b *perfdata.Mmap) int { return cmp.Compare(a.Start, b.Start) })
	for i := 1; i < len(modules); i++ {
		modules[i-1].Size = min(modules[i-1].Size, uint64(modules[i].Start-modules[i-1].Start))
	}
	return modules
}

func kernelMapping(path string, start, size uint64, notesPath string) *perfdata.Mmap {
	notes, _ := os.ReadFile(notesPath) // without them, it has no build ID
	return &perfdata.Mmap{
		Mode: perfdata.ModeKernel, PID: -1, Path: path, Start: perfdata.Address(start), Size: size, Executable: true,
		BuildID: newBuildID(elffile.NoteBuildID(notes, binary.NativeEndian)),
	}
}
