package synth

import (
	"encoding/binary"
	"fmt"

	"github.com/perfrep/perfrep/perfdata"
)

// Most compiled functions are never sampled, and the rest are several times.
const (
	hotShare   = 50 // one in this many
	hotSamples = 50
)

func isHot(f function) bool { return f.number%hotShare == 0 }

// compile makes n functions in a code heap with room for half of them, so that
// later ones replace earlier ones. It calls announce for each, and then samples.
func (r *Recorder) compile(p process, n int, announce func(function)) {
	slots := r.random.Perm(n/2 + 1)
	for i := range n {
		f := function{i + 1, heapBase + perfdata.Address(slots[i%len(slots)]*functionSize)}
		announce(f)
		r.sampleIfHot(p, f)
	}
}

func (r *Recorder) sampleIfHot(p process, f function) {
	if isHot(f) {
		for range hotSamples {
			r.sample(p, f)
		}
	}
}

func (r *Recorder) mapAnonymous(p process, start perfdata.Address, size int) {
	r.mmap(p, perfdata.Mmap{Start: start, Size: uint64(wholePages(size)), Path: "//anon"})
}

// InjectedJIT is what perf inject --jit leaves: n mappings in one process, each
// of a file of its own. Only the files that have samples are written.
func InjectedJIT(r *Recorder, n int) {
	p, _ := r.launch(2)
	r.compile(p, n, func(f function) {
		file := newProgram(fmt.Sprintf("/tmp/jitted-%d-%d.so", p.pid, f.number), f, 1)
		if isHot(f) {
			r.install(file)
		}
		r.mmap(p, perfdata.Mmap{Start: f.start, Size: functionSize, Offset: textOffset, Path: file.path, BuildID: file.id})
	})
}

// JITDump is a process whose jitdump file has n loads.
func JITDump(r *Recorder, n int) {
	const magic, version, headerSize, machine, loadSize = 0x4A695444, 1, 40, 62, 56
	p, _ := r.launch(1)
	path, le := fmt.Sprintf("/tmp/jit-%d.dump", p.pid), binary.LittleEndian
	dump := pack([]uint32{magic, version, headerSize, machine, 0, uint32(p.pid)}, []uint64{r.now().Time, 0})
	r.mmap(p, perfdata.Mmap{Start: heapBase - pageSize, Size: pageSize, Path: path})
	r.mapAnonymous(p, heapBase, n*functionSize)
	r.compile(p, n, func(f function) {
		name := f.name() + "\x00"
		dump = le.AppendUint32(le.AppendUint32(dump, 0), uint32(loadSize+len(name)+functionSize))
		time := r.now().Time - tick + uint64(f.number-1)%hotShare + 1 // after the last record, and no two alike
		dump = le.AppendUint32(le.AppendUint32(le.AppendUint64(dump, time), uint32(p.pid)), uint32(p.pid))
		for _, field := range []uint64{uint64(f.start), uint64(f.start), functionSize, uint64(f.number)} {
			dump = le.AppendUint64(dump, field)
		}
		dump = append(append(dump, name...), make([]byte, functionSize)...)
	})
	r.writeFile(path, dump)
}

// PerfMap is a process whose perf map has n lines, in no order.
func PerfMap(r *Recorder, n int) {
	p, _ := r.launch(1)
	r.mapAnonymous(p, heapBase, n*functionSize)
	for _, f := range r.writePerfMap(p, n) {
		r.sampleIfHot(p, f)
	}
}

// AnonymousJIT is a process that maps pages of its code heap n times, as a runtime
// does that changes their protection. The mappings overlap and replace each other.
func AnonymousJIT(r *Recorder, n int) {
	const reach = 4 // pages on either side of a function
	p, _ := r.launch(1)
	functions := r.writePerfMap(p, n/10+1)
	for range n {
		f, before, after := pick(r, functions), r.random.IntN(reach), r.random.IntN(reach)
		r.mapAnonymous(p, f.start&^(pageSize-1)-perfdata.Address(before*pageSize), (before+1+after)*pageSize)
		r.sample(p, f)
	}
}

func (r *Recorder) writePerfMap(p process, count int) []function {
	var text []byte
	functions := make([]function, count)
	for i, slot := range r.random.Perm(count) {
		f := function{i + 1, heapBase + perfdata.Address(slot*functionSize)}
		functions[i], text = f, fmt.Appendf(text, "%x %x %s\n", uint64(f.start), functionSize, f.name())
	}
	r.writeFile(fmt.Sprintf("/tmp/perf-%d.map", p.pid), text)
	return functions
}
