package script

import (
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
)

// RecordKinds is a set of the records, other than samples, that get a line.
type RecordKinds uint16

// The members of RecordKinds.
const (
	TaskRecords RecordKinds = 1 << iota
	MmapRecords
	SwitchRecords
	LostRecords
	NamespaceRecords
	CgroupRecords
	BPFRecords
	TextPokeRecords
	RoundRecords
)

// The types of record that package perfdata doesn't decode.
const (
	typeNamespaces perfdata.RecordType = 16
	typeBPFEvent   perfdata.RecordType = 18
	typeTextPoke   perfdata.RecordType = 20
)

var kindOf = map[perfdata.RecordType]RecordKinds{
	perfdata.TypeComm: TaskRecords, perfdata.TypeFork: TaskRecords, perfdata.TypeExit: TaskRecords,
	perfdata.TypeMmap: MmapRecords, perfdata.TypeMmap2: MmapRecords,
	perfdata.TypeSwitch: SwitchRecords, perfdata.TypeSwitchCPUWide: SwitchRecords,
	perfdata.TypeLost: LostRecords, typeNamespaces: NamespaceRecords, perfdata.TypeCgroup: CgroupRecords,
	perfdata.TypeKSymbol: BPFRecords | TextPokeRecords, typeBPFEvent: BPFRecords, typeTextPoke: TextPokeRecords,
	perfdata.TypeFinishedRound: RoundRecords,
}

// addRecord writes a record's line if that is wanted.
func (w *textWriter) addRecord(record perfdata.Record) {
	if cgroup, ok := record.(*perfdata.Cgroup); ok {
		w.cgroups[cgroup.ID] = printable.String(cgroup.Path)
	}
	r, ok := record.(*perfdata.Other)
	if !ok || w.Records&kindOf[r.Type] == 0 {
		return
	}
	body := bodyOf(r, w.stream.Header())
	// A line starts as those of its event do, and a pipe may not have told of any yet.
	if r.Type != perfdata.TypeFinishedRound && r.Event < len(w.stream.Header().Events) {
		pid, tid := subjectOf(r, body)
		line := lineStart{w.stream.Comm(pid, tid), r.PID, r.TID, r.CPU, r.Time, r.Misc, r.Type}
		if !w.filter.KeepsThread(line.comm, pid, tid) || !w.showsCPU(r.CPU) {
			return
		}
		w.text = w.appendStart(w.text, w.event(r.Event), &line)
	}
	w.text = append(AppendRecord(fmt.Appendf(w.text, "PERF_RECORD_%v", r.Type), r, w.stream.Header()), '\n')
	w.flushIfFull()
}

// showsCPU applies --cpu to a record, which the stream does only for samples.
func (w *textWriter) showsCPU(cpu int32) bool {
	cpus := w.stream.Options().CPUs
	return len(cpus) == 0 || cpu < 0 || slices.Contains(cpus, int(cpu))
}

// subjectOf returns the thread that a record is about, which may not be the one that was running.
func subjectOf(r *perfdata.Other, body recordBody) (pid, tid int32) {
	switch r.Type {
	case perfdata.TypeComm, perfdata.TypeMmap, perfdata.TypeMmap2, typeNamespaces:
		return int32(body.u32(0)), int32(body.u32(4))
	case perfdata.TypeFork, perfdata.TypeExit:
		return int32(body.u32(0)), int32(body.u32(8))
	}
	return r.PID, r.TID
}
