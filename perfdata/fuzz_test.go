package perfdata

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

// addSeeds adds small recordings of each shape, since the fuzzer gets nowhere with large ones.
func addSeeds(f *testing.F) {
	path := filepath.Join(f.TempDir(), "seed")
	records := []Record{
		&Mmap{Mode: ModeUser, PID: 10, TID: 10, Start: 0x1000, Size: 0x1000, Path: "/bin/a", Executable: true, BuildID: "12345678"},
		&Fork{PID: 10, TID: 11, ParentPID: 10, ParentTID: 10}, &KSymbol{Start: 8, Size: 8, Name: "bpf"}, &Lost{Count: 3},
		&Sample{Mode: ModeUser, IP: 0x1004, Period: 9, Callchain: []Address{ContextUser, 0x1004}, UserRegs: []uint64{1, 2}, UserStack: make([]byte, 16)},
		&Round{}, &DeferredCallchain{Cookie: 1, Callchain: []Address{5}}, &Sample{Mode: ModeKernel, Period: 1},
	}
	for shape := range 8 {
		h := smallHeader()
		h.Pipe, h.BigEndian = shape&1 != 0, shape&2 != 0
		if e := h.Events[0]; shape&4 != 0 {
			e.SampleFields |= SampleIdentifier | SampleCallchain | SampleRaw | SampleBranchStack | SampleUserRegs | SampleUserStack
			e.UserRegs, e.UserStack = 3, 16
			second := *e
			second.IDs = []uint64{8}
			h.Events, h.Groups, h.BuildIDs = append(h.Events, &second), []Group{{Size: 2}}, []FileID{{Path: "/bin/a", BuildID: "12345678"}}
		}
		f.Add(writeFile(f, path, h, records))
	}
	compressed, _ := compressedPipe(f, rawSamples(f, 3)[:100], rawSamples(f, 3)[100:])
	f.Add(compressed)
	f.Add(append(pipeOf(f, f.TempDir(), smallRecords(2)), "[ perf record: Woken up ]\n"...))
}

func FuzzReader(f *testing.F) {
	addSeeds(f)
	path := filepath.Join(f.TempDir(), "perf.data")
	f.Fuzz(func(t *testing.T, data []byte) {
		must(t, os.WriteFile(path, data, 0o600))
		r, err := Open(path)
		if err != nil {
			return
		}
		mapped := drain(t, r)
		if !r.Header().Pipe {
			return
		}
		// How a stream arrives must make no difference.
		r, err = NewReader(iotest.OneByteReader(bytes.NewReader(data)))
		must(t, err)
		if diff := cmp.Diff(mapped, drain(t, r)); diff != "" {
			t.Errorf("-mapped +streamed:\n%s", diff)
		}
	})
}

// drain reads up to the end or an error, and returns the positions of the records.
func drain(t *testing.T, r *Reader) (positions []uint64) {
	defer r.Close()
	for len(positions) < 100_000 {
		record, err := r.Next()
		if err != nil {
			break
		}
		if s, ok := record.(*Sample); ok && s.Event >= len(r.Header().Events) {
			t.Fatalf("a sample of event %d, of %d", s.Event, len(r.Header().Events))
		}
		positions = append(positions, record.When().Position)
	}
	return positions
}
