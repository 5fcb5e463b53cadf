package profile_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

func TestParallelism(t *testing.T) {
	at := func(time uint64) perfdata.Moment { return perfdata.Moment{Time: time} }
	in := func(time uint64, tid int32) perfdata.Record {
		return &perfdata.Switch{Moment: at(time), PID: 1, TID: tid}
	}
	out := func(time uint64, tid int32) perfdata.Record {
		return &perfdata.Switch{Moment: at(time), PID: 1, TID: tid, Out: true}
	}
	exit := func(time uint64, tid int32) perfdata.Record {
		return &perfdata.Exit{Moment: at(time), PID: 1, TID: tid}
	}
	sample := func(time uint64, tid int32) perfdata.Record {
		return &perfdata.Sample{Moment: at(time), PID: 1, TID: tid, Period: 1, Mode: perfdata.ModeUser}
	}
	round := &perfdata.Round{}
	for name, c := range map[string]struct {
		records []perfdata.Record
		want    map[uint64]uint64 // by a sample's time
		cpuTime time.Duration
	}{
		"switches that come a round after the samples": {
			[]perfdata.Record{
				in(10, 1), sample(15, 1), sample(25, 1), round, in(20, 2), out(30, 2), sample(35, 1), round,
				in(33, 3), sample(40, 1), round, sample(50, 1), round, sample(60, 1), round, exit(65, 3), sample(70, 1),
			},
			map[uint64]uint64{15: 1, 25: 2, 35: 2, 40: 2, 50: 2, 60: 2, 70: 1}, 60 + 10 + 32,
		},
		"threads that ran before the recording": {
			[]perfdata.Record{sample(10, 1), sample(20, 2), sample(30, 1), out(40, 2), sample(50, 1)},
			map[uint64]uint64{10: 1, 20: 2, 30: 2, 50: 1}, 40 + 20,
		},
		"a lost switch": {
			[]perfdata.Record{in(10, 1), in(10, 2), in(20, 2), sample(25, 1), out(30, 2), sample(40, 1)},
			map[uint64]uint64{25: 2, 40: 1}, 30 + 20,
		},
		"the idle task, and a thread after its exit": {
			[]perfdata.Record{in(10, 0), in(10, 1), in(10, 2), exit(20, 2), in(25, 2), sample(30, 1)},
			map[uint64]uint64{30: 1}, 20 + 10,
		},
		"an exec by another thread than the first": {
			[]perfdata.Record{in(10, 2), exit(15, 1), &perfdata.Comm{Moment: at(20), PID: 1, TID: 1, Name: "new", Exec: true}, sample(30, 1)},
			map[uint64]uint64{30: 1}, 20,
		},
	} {
		h, path := newHeader(), filepath.Join(t.TempDir(), "perf.data")
		h.Events[0].Flags |= perfdata.FlagContextSwitch
		writeFile(t, path, h, c.records)
		opts := profile.Options{CPUTime: true, Labels: []profile.Label{profile.TimeLabel(1), profile.ParallelismLabel()}}
		p, err := profile.ReadFile(path, opts)
		must(t, err)
		got := map[uint64]uint64{}
		for _, s := range p.Samples {
			got[p.LabelSets[s.Labels][0].Number] = p.LabelSets[s.Labels][1].Number
		}
		if diff := cmp.Diff(c.want, got); diff != "" || p.Stats.CPUTime != c.cpuTime {
			t.Errorf("%s: the CPU time is %v, want %v; -want +got:\n%s", name, p.Stats.CPUTime, c.cpuTime, diff)
		}
		clear(got)
		usual.stream(t, path, opts, func(stream *profile.Stream, s *profile.ResolvedSample) bool {
			got[s.Sample.Time] = stream.Labels()[1].Number
			return true
		})
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s, in a stream: -want +got:\n%s", name, diff)
		}
	}
}
