package perfdata

import (
	"bytes"
	"errors"
	"io"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/internal/dev/property"
)

type failer interface {
	Helper()
	Fatal(...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeFile writes a recording to path and returns its bytes.
func writeFile(t failer, path string, h *Header, records []Record) []byte {
	t.Helper()
	f, err := os.Create(path)
	must(t, err)
	defer f.Close()
	w, err := NewWriter(f, h)
	must(t, err)
	for _, record := range records {
		must(t, w.Write(record))
	}
	must(t, w.Close())
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// readAll returns copies of all of a reader's records.
func readAll(t failer, r *Reader) []Record {
	t.Helper()
	var records []Record
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return records
		}
		must(t, err)
		switch reused := record.(type) {
		case *Sample:
			s := *reused
			s.Counters, s.Callchain, s.Branches = slices.Clone(s.Counters), slices.Clone(s.Callchain), slices.Clone(s.Branches)
			s.Raw, s.UserRegs, s.UserStack = slices.Clone(s.Raw), slices.Clone(s.UserRegs), slices.Clone(s.UserStack)
			s.CounterLost, s.BranchFlags, s.BranchCounters = slices.Clone(s.CounterLost), slices.Clone(s.BranchFlags), slices.Clone(s.BranchCounters)
			s.IntrRegs, s.Aux = slices.Clone(s.IntrRegs), slices.Clone(s.Aux)
			record = &s
		case *Other:
			record = &Other{Moment: reused.Moment, Type: reused.Type, Misc: reused.Misc, Body: slices.Clone(reused.Body)}
		}
		records = append(records, record)
	}
}

var sameContent = cmp.Options{
	cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Moment{}, "Position"), cmpopts.IgnoreFields(Header{}, "Modified"),
}

var (
	anyName    = rapid.StringMatching(`[a-z/ .\[\]-]{1,20}`)
	anyID      = rapid.Int32Range(-1, 1<<22)
	anyAddress = rapid.Map(rapid.Uint64(), func(v uint64) Address { return Address(v) })
	anyBuildID = rapid.Map(rapid.SliceOfN(rapid.Byte(), 1, 20), func(b []byte) BuildID { return BuildID(b) })
)

func drawHeader(t *rapid.T) *Header {
	h := &Header{
		Pipe: rapid.Bool().Draw(t, "pipe"), BigEndian: rapid.Bool().Draw(t, "big"), ZstdLevel: rapid.IntRange(0, 1).Draw(t, "zstd"),
		Hostname: anyName.Draw(t, "host"), OSRelease: "6.1.0", Arch: "s390x", CPUsOnline: 3, CPUsPresent: 4, MemoryKB: 1 << 33,
		CPUs:      []CPUTopology{{}, {Core: 1}, {Die: 1, Socket: 1}, {Core: -1, Die: -1, Socket: -1}},
		Siblings:  Siblings{Sockets: []string{"0-1", "2"}, Dies: []string{"0-1", "2"}, Threads: []string{"0", "1", "2"}},
		NUMANodes: []NUMANode{{ID: 1, TotalKB: 8, FreeKB: 3, CPUs: "0-2"}},
		Caches:    []Cache{{Level: 1, LineSize: 64, Sets: 32, Ways: 8, Type: "Data", Size: "16K", CPUs: "0"}},
		Cmdline:   rapid.SliceOfN(anyName, 0, 3).Draw(t, "cmdline"), PMUs: []PMU{{4, "cpu"}}, FirstSample: 5, LastSample: 1 << 40,
		ClockWall: time.Unix(1e9, 5).UTC(), ClockTime: 77,
		BuildIDs: []FileID{{Path: anyName.Draw(t, "path"), BuildID: anyBuildID.Draw(t, "id"), Mode: ModeUser}},
	}
	for i := range rapid.IntRange(1, 3).Draw(t, "events") {
		const always = SampleIdentifier | SampleTID | SampleTime
		h.Events = append(h.Events, &Event{
			Name: anyName.Draw(t, "event"), IDs: []uint64{uint64(i + 1), uint64(i+1) << 40}, Config: uint64(i), Period: 9,
			SampleFields: SampleField(rapid.Uint64Range(0, 1<<25-1).Draw(t, "fields")) | always,
			ReadFields:   ReadField(rapid.Uint64Range(0, 31).Draw(t, "read")) | ReadID,
			Flags:        EventFlag(rapid.Uint64().Draw(t, "flags")) | FlagSampleIDAll,
			BranchFields: rapid.SampledFrom([]uint64{0, branchHardwareIndex, branchCounters}).Draw(t, "branch"),
			UserRegs:     rapid.Uint64Range(1, 1<<33).Draw(t, "regs"),
			IntrRegs:     rapid.Uint64Range(1, 1<<33).Draw(t, "intr"),
		})
	}
	if len(h.Events) > 1 {
		h.Groups = []Group{{Leader: len(h.Events) - 2, Size: 2}}
	}
	return h
}

func drawSample(t *rapid.T, h *Header, at Moment, pid, tid int32) *Sample {
	index := rapid.IntRange(0, len(h.Events)-1).Draw(t, "event")
	e := h.Events[index]
	s := &Sample{Moment: at, Event: index, Mode: ModeKernel, PID: pid, TID: tid, CPU: -1, Period: e.Period, ID: e.IDs[1]}
	counter := Counter{Event: index, ID: e.IDs[1], Value: 12}
	for field, set := range map[SampleField]func(){
		SampleIP:           func() { s.IP = 0xffffffff81000000 },
		SampleAddr:         func() { s.Addr = 0x7f0000001000 },
		SampleCPU:          func() { s.CPU = 3 },
		SamplePeriod:       func() { s.Period = 1 << 35 },
		SampleRead:         func() { s.Counters = slices.Repeat([]Counter{counter}, 1+int(e.ReadFields&ReadGroup)) },
		SampleRaw:          func() { s.Raw = []byte("twelve bytes") },
		SampleBranchStack:  func() { s.Branches = []Branch{{1, 2}, {3, 4}} },
		SampleUserRegs:     func() { s.UserRegs, s.User32 = slices.Repeat([]uint64{7}, bits.OnesCount64(e.UserRegs)), tid%2 == 0 },
		SampleIntrRegs:     func() { s.IntrRegs, s.Intr32 = slices.Repeat([]uint64{8}, bits.OnesCount64(e.IntrRegs)), pid%2 == 0 },
		SampleStreamID:     func() { s.StreamID = 21 },
		SampleWeight:       func() { s.Weight = 22 },
		SampleWeightStruct: func() { s.Weight, s.Weight2, s.Weight3 = 22, 23, 24 },
		SampleDataSrc:      func() { s.DataSource = 25 },
		SampleTransaction:  func() { s.Transaction = 26 },
		SamplePhysAddr:     func() { s.PhysAddr = 27 },
		SampleCgroup:       func() { s.Cgroup = 28 },
		SampleDataPageSize: func() { s.DataPageSize = 29 },
		SampleCodePageSize: func() { s.CodePageSize = 30 },
		SampleAux:          func() { s.Aux = []byte("a trace.") },
	} {
		if e.has(field) {
			set()
		}
	}
	if e.has(SampleRead) {
		s.TimeEnabled, s.TimeRunning = 31*uint64(e.ReadFields&ReadTimeEnabled), 32*uint64(e.ReadFields&ReadTimeRunning)
		if e.ReadFields&ReadLost != 0 {
			s.CounterLost = slices.Repeat([]uint64{33}, len(s.Counters))
		}
	}
	if e.has(SampleBranchStack) {
		s.BranchFlags, s.BranchIndex = []BranchFlag{BranchPredicted, BranchFlag(rapid.Uint64().Draw(t, "flags"))}, e.BranchFields&branchHardwareIndex
		if newDecoder(h).layouts[index].branchCounters {
			s.BranchCounters = []uint64{34, 35}
		}
	}
	if e.has(SampleCallchain) {
		s.Callchain = rapid.SliceOfN(anyAddress, 0, 5).Draw(t, "chain")
	}
	if e.has(SampleUserStack) {
		s.UserStack = rapid.SliceOfN(rapid.Byte(), 0, 30).Draw(t, "stack")
	}
	return s
}

func drawRecord(t *rapid.T, h *Header) Record {
	at := Moment{Time: rapid.Uint64Range(0, 1<<62).Draw(t, "time")}
	pid, tid, flag := anyID.Draw(t, "pid"), anyID.Draw(t, "tid"), rapid.Bool().Draw(t, "flag")
	switch rapid.IntRange(0, 17).Draw(t, "kind") {
	case 0:
		return &Mmap{Moment: at, Mode: ModeUser, PID: pid, TID: tid, Start: anyAddress.Draw(t, "start"), Size: 4096, Offset: 8192,
			Path: anyName.Draw(t, "path"), Executable: flag, Device: 8<<32 | 1, Inode: 99, Generation: 2}
	case 1:
		return &Mmap{Moment: at, Mode: ModeKernel, Path: anyName.Draw(t, "path"), HugeTLB: flag, BuildID: anyBuildID.Draw(t, "id")}
	case 2:
		return &Comm{Moment: at, PID: pid, TID: tid, Name: anyName.Draw(t, "comm"), Exec: flag}
	case 3:
		return &Fork{Moment: at, PID: pid, TID: tid, ParentPID: 1, ParentTID: 2, Existing: flag}
	case 4:
		return &KSymbol{Moment: at, Start: anyAddress.Draw(t, "start"), Size: 40, Name: anyName.Draw(t, "name"), Removed: flag}
	case 5:
		return &Lost{Moment: at, Event: len(h.Events) - 1, Count: 5, Samples: flag, Filtered: flag && pid%2 == 0}
	case 6:
		return &DeferredCallchain{Moment: at, PID: pid, TID: tid, Cookie: 3, Callchain: []Address{4, 5}}
	case 7:
		return &Round{}
	case 8:
		return &Throttle{Moment: at, Event: len(h.Events) - 1, Stream: 6, Ended: flag}
	case 10:
		return &Exit{Moment: at, PID: pid, TID: tid, ParentPID: 1, ParentTID: 2}
	case 11:
		return &Cgroup{Moment: at, ID: 1 << 40, Path: anyName.Draw(t, "path")}
	case 12:
		s := &Switch{Moment: at, Event: len(h.Events) - 1, PID: pid, TID: tid, CPU: -1, Out: flag, Preempted: flag && pid%2 == 0}
		if h.Events[s.Event].has(SampleCPU) {
			s.CPU = 3
		}
		if tid%2 == 0 {
			s.CPUWide, s.OtherPID, s.OtherTID = true, 5, 6
		}
		return s
	case 9:
		return &Other{Type: 4321, Misc: 9, Body: []byte("from the future!")}
	}
	return drawSample(t, h, at, pid, tid)
}

func TestReaderReadsWhatWriterWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "perf.data")
	property.Check(t, func(t *rapid.T) {
		h := drawHeader(t)
		records := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Record { return drawRecord(t, h) }), 1, 30).Draw(t, "records")
		data := writeFile(t, path, h, records)
		for name, open := range map[string]func() (*Reader, error){
			"file": func() (*Reader, error) { return Open(path) },
			"stream": func() (*Reader, error) {
				return NewReader(iotest.HalfReader(iotest.DataErrReader(bytes.NewReader(data))))
			},
		} {
			r, err := open()
			must(t, err)
			got := readAll(t, r)
			must(t, errors.Join(append(r.Damage(), r.Close())...))
			if r.damage.inexact > 0 {
				t.Fatal(r.Notes())
			}
			if diff := cmp.Diff(records, got, sameContent) + cmp.Diff(h, r.Header(), sameContent); diff != "" {
				t.Fatalf("as a %s (-wrote +read):\n%s", name, diff)
			}
		}
	})
}
