package profile_test

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

func expectPeriods(t *testing.T, p *profile.Profile, want map[string]uint64) {
	t.Helper()
	if diff := cmp.Diff(want, periods(p)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestEqualTimesKeepFileOrder(t *testing.T) {
	p := profileOf(t, newHeader(), profile.Options{},
		sample(50, 1, 0x1008, 1), mmap(50, 1, 0x1000, 0x100, "/gone/a"), sample(50, 1, 0x1008, 2))
	expectPeriods(t, p, map[string]uint64{"0 :1 [unknown]+1008": 1, "0 :1 a+8": 2})
}

// perf gives such a sample to the newest mapping, though that came after it.
func TestLateSampleSeesItsOwnTime(t *testing.T) {
	round := &perfdata.Round{}
	p := profileOf(t, newHeader(), profile.Options{},
		mmap(10, 1, 0x1000, 0x100, "/gone/old"), mmap(30, 1, 0x1000, 0x100, "/gone/new"), round, round, round, sample(20, 1, 0x1008, 1))
	expectPeriods(t, p, map[string]uint64{"0 :1 old+8": 1})
}

func TestFirstNameReachesBackAcrossRounds(t *testing.T) {
	round := &perfdata.Round{}
	p := profileOf(t, newHeader(), profile.Options{},
		sample(10, 1, 8, 1), round, round, round, &perfdata.Comm{Moment: at(20), PID: 1, TID: 1, Name: "first"}, sample(30, 1, 8, 2),
		&perfdata.Comm{Moment: at(40), PID: 1, TID: 1, Name: "second"}, sample(50, 1, 8, 4))
	expectPeriods(t, p, map[string]uint64{"0 first [unknown]+8": 3, "0 second [unknown]+8": 4})
}

func TestCounterReadingsBecomeSamples(t *testing.T) {
	h := newHeader()
	leader := h.Events[0]
	leader.SampleFields |= perfdata.SampleRead | perfdata.SampleID
	leader.ReadFields = perfdata.ReadID | perfdata.ReadGroup
	member := *leader
	member.IDs = []uint64{2}
	h.Events = append(h.Events, &member)
	reading := func(time uint64, tid int32, first, second uint64) *perfdata.Sample {
		s := sample(time, tid, perfdata.Address(time), 999)
		s.Counters = []perfdata.Counter{{ID: 1, Value: first}, {ID: 2, Value: second}, {ID: 77, Value: 5}}
		return s
	}
	opts := profile.Options{Times: []profile.TimeRange{{From: 2, To: 3}}}
	records := []perfdata.Record{reading(1, 5, 10, 100), reading(2, 6, 30, 100), reading(3, 5, 70, 400)}
	expectPeriods(t, profileOf(t, h, opts, records...),
		map[string]uint64{"0 :6 [unknown]+2": 20, "0 :5 [unknown]+3": 40, "1 :5 [unknown]+3": 300})

	leader.Flags |= perfdata.FlagWriteBackward
	newestFirst := []perfdata.Record{records[2], &perfdata.Round{}, &perfdata.Round{}, records[1], records[0]}
	expectPeriods(t, profileOf(t, h, opts, newestFirst...),
		map[string]uint64{"0 :6 [unknown]+2": 20, "0 :5 [unknown]+3": 40, "1 :5 [unknown]+3": 300})

	leader.Flags ^= perfdata.FlagWriteBackward | perfdata.FlagInherit // each thread then has counters of its own
	expectPeriods(t, profileOf(t, h, opts, records...),
		map[string]uint64{"0 :6 [unknown]+2": 30, "1 :6 [unknown]+2": 100, "0 :5 [unknown]+3": 60, "1 :5 [unknown]+3": 300})
}

func TestOffCPUSamplesAreInTheirRawData(t *testing.T) {
	h := newHeader()
	event := h.Events[0]
	event.Name, event.Type, event.Config = "offcpu-time", 1, 10
	event.SampleFields |= perfdata.SampleRaw
	wait := func(time, nanoseconds uint64, address perfdata.Address) *perfdata.Sample {
		s := sample(time, 9, 0, 1) // as the task that ran before
		s.Mode = perfdata.ModeKernel
		s.Raw, _ = binary.Append(nil, binary.LittleEndian, []uint64{1<<32 | 1, nanoseconds, 2, uint64(perfdata.ContextUser), uint64(address), 0})
		s.Raw = append(s.Raw, 0, 0, 0, 0)
		return s
	}
	p := profileOf(t, h, profile.Options{}, mmap(1, 1, 0x1000, 0x100, "/gone/app"), wait(5, 3e9, 0x1008), wait(1<<64-1<<32, 1e9, 0x1010))
	expectPeriods(t, p, map[string]uint64{"0 :1 app+8": 3e9, "0 :1 app+10": 1e9})
	if p.Stats.Duration != 4 {
		t.Errorf("the time of the final sums made the recording last %v", p.Stats.Duration)
	}
}

func TestEmptyTimeRangeKeepsNothing(t *testing.T) {
	records := []perfdata.Record{sample(80, 1, 1, 1), sample(150, 1, 1, 2), sample(350, 1, 1, 4)}
	empty := profile.TimeRange{From: 200, To: 50}
	among := profile.Options{Times: []profile.TimeRange{{From: 0, To: 100}, empty, {From: 300, To: 400}}}
	expectPeriods(t, profileOf(t, newHeader(), among, records...), map[string]uint64{"0 :1 [unknown]+1": 5})
	expectPeriods(t, profileOf(t, newHeader(), profile.Options{Times: []profile.TimeRange{empty}}, records...), map[string]uint64{})
}

func TestUnwantedFileIsOneFrameAndStaysClosed(t *testing.T) {
	opts := profile.Options{Named: func(f *dso.File) bool { return f.Name == "wanted" }}
	p := profileOf(t, newHeader(), opts, mmap(1, 1, 0x1000, 0x100, "/gone/wanted"), mmap(1, 1, 0x2000, 0x100, "/gone/other"),
		sample(2, 1, 0x1008, 1), sample(2, 1, 0x2008, 2), sample(2, 1, 0x2010, 4))
	expectPeriods(t, p, map[string]uint64{"0 :1 wanted+8": 1, "0 :1 other+0": 6})
	if len(p.Unnamed) != 1 || p.Unnamed[p.Files[0]] == nil {
		t.Errorf("only the wanted file should have been looked for: %v", p.Unnamed)
	}
}

func TestLossesAreSummed(t *testing.T) {
	p := profileOf(t, newHeader(), profile.Options{}, sample(1, 1, 8, 1), &perfdata.Lost{Count: 1},
		&perfdata.Lost{Count: 2, Samples: true}, &perfdata.Lost{Count: 4, Samples: true}, &perfdata.Lost{Count: 8, Samples: true, Filtered: true})
	if p.Stats.Lost != 6 || p.Stats.LostSamples[0] != 6 {
		t.Errorf("got %+v", p.Stats)
	}
}

// heapAtEndOf streams samples into Read, and returns the live heap just before the stream ends.
func heapAtEndOf(t *testing.T, samples int, markRounds bool) uint64 {
	t.Helper()
	var heap runtime.MemStats
	source, sink := io.Pipe()
	go func() {
		h := newHeader()
		h.Pipe = true
		w, err := perfdata.NewWriter(sink, h)
		for i, s := 0, sample(0, 1, 0, 1); i < samples && err == nil; i++ {
			s.Time, s.IP = uint64(i+1), perfdata.Address(i%1000)
			if err = w.Write(s); err == nil && markRounds && i%10000 == 0 {
				err = w.Write(&perfdata.Round{})
			}
		}
		runtime.GC()
		runtime.ReadMemStats(&heap)
		if err == nil {
			err = w.Close()
		}
		sink.CloseWithError(err)
	}()
	r, err := perfdata.NewReader(source)
	must(t, err)
	defer r.Close()
	p, err := profile.ReadTuned(r, profile.Options{Workers: 2}, 1<<16, 1<<20)
	must(t, err)
	if got := periods(p)["0 :1 [unknown]+0"]; got != uint64(samples/1000) {
		t.Fatalf("address 0 has %d samples of %d", got, samples)
	}
	return heap.HeapAlloc
}

func TestMemoryDoesntGrowWithSamples(t *testing.T) {
	for _, markRounds := range []bool{true, false} {
		short, long := heapAtEndOf(t, 100_000, markRounds), heapAtEndOf(t, 1_000_000, markRounds)
		if long > short+4<<20 { // the extra samples are 36 MB
			t.Errorf("rounds %v: the heap grew from %d to %d bytes", markRounds, short, long)
		}
	}
}

func TestDamageIsAnErrorThatComesWithTheRest(t *testing.T) {
	data, err := os.ReadFile(testenv.Fixture("pipe.data"))
	must(t, err)
	path := filepath.Join(t.TempDir(), "cut.data")
	must(t, os.WriteFile(path, data[:len(data)-1001], 0o600))
	p, err := profile.ReadFile(path, profile.Options{})
	if !errors.Is(err, profile.ErrDamaged) || p == nil || len(p.Samples) == 0 || !errors.Is(err, p.Damage[0]) {
		t.Errorf("got %v, with a profile: %v", err, p != nil)
	}
}
