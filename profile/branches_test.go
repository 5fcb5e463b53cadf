package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// loopRecording has three turns of a loop from 0x10 to 0x20, entered from 0x8. Then another file takes the addresses.
func loopRecording(t *testing.T) string {
	h := newHeader()
	h.Events[0].SampleFields |= perfdata.SampleBranchStack
	loop := func(time uint64) *perfdata.Sample {
		s, back := sample(time, 1, 0x1018, 1000), perfdata.Branch{From: 0x1020, To: 0x1010}
		s.Branches = []perfdata.Branch{back, back, back, {From: 0x1008, To: 0x1014}}
		s.BranchFlags = []perfdata.BranchFlag{5<<4 | perfdata.BranchMispredicted, 5 << 4, 3 << 4, 9 << 4}
		return s
	}
	path := t.TempDir() + "/perf.data"
	writeFile(t, path, h, []perfdata.Record{mmap(1, 1, 0x1000, 0x1000, "/a"), loop(2), loop(3), mmap(4, 1, 0x1000, 0x1000, "/b"), loop(5)})
	return path
}

func TestBranchesAsSamples(t *testing.T) {
	from := profile.Label{
		Value: func(s *perfdata.Sample) uint64 { return uint64(s.Branches[0].From) },
		Code: func(f *profile.Frame) profile.LabelValue {
			if f.File == nil {
				return profile.LabelValue{}
			}
			return profile.LabelValue{Text: fmt.Sprintf("%s+%x", f.File.Name, uint64(f.Address))}
		},
	}
	path := loopRecording(t)
	for use, want := range map[profile.BranchUse]map[string]uint64{
		profile.EachBranch: {"a+20 10": 6, "a+8 14": 2, "b+20 10": 3, "b+8 14": 1},
		profile.EachBlock:  {"a+20 10": 20, "a+20 14": 6, "b+20 10": 10, "b+20 14": 3},
	} {
		for _, d := range divisions {
			for _, stacks := range []bool{false, true} {
				p, got := d.read(t, path, profile.Options{Branches: use, Labels: []profile.Label{from}, Stacks: stacks}), map[string]uint64{}
				for _, s := range p.Samples {
					got[fmt.Sprintf("%s %x", p.LabelSets[s.Labels][0].Text, uint64(p.Frames[s.Frame].Offset))] += s.Period
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("use %d, %+v:\n%s", use, d, diff)
				}
			}
		}
	}
}

func TestBranchHistoryKeepsOneIteration(t *testing.T) {
	p := usual.read(t, loopRecording(t), profile.Options{Branches: profile.BranchHistory, Stacks: true})
	var got []uint64
	for _, id := range p.Samples[0].Stack {
		got = append(got, uint64(p.Frames[id].Offset))
	}
	if diff := cmp.Diff([]uint64{0x18, 0x10, 0x20, 0x14, 0x8}, got); diff != "" {
		t.Error(diff)
	}
}

func TestBranchCounts(t *testing.T) {
	p, got := usual.read(t, loopRecording(t), profile.Options{Branches: profile.CountBranches}), map[string]uint64{}
	for _, b := range p.Branches {
		got[fmt.Sprintf("%s taken %x", b.FromFile.Name, uint64(b.From))] += b.Taken
		got["mispredicted"] += b.Mispredicted
	}
	for _, b := range p.Blocks {
		got[fmt.Sprintf("%s ran %x-%x", b.File.Name, uint64(b.First), uint64(b.Last))] += b.Count
	}
	want := map[string]uint64{
		"a taken 20": 6, "a taken 8": 2, "b taken 20": 3, "b taken 8": 1, "mispredicted": 3,
		"a ran 10-20": 4, "a ran 14-20": 2, "b ran 10-20": 2, "b ran 14-20": 1,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBranchesNeedRecords(t *testing.T) {
	path := t.TempDir() + "/perf.data"
	writeFile(t, path, newHeader(), []perfdata.Record{sample(1, 1, 0x10, 1)})
	if _, err := profile.ReadFile(path, profile.Options{Branches: profile.EachBranch}); err == nil || !strings.Contains(err.Error(), "perf record -b") {
		t.Errorf("got %v, want to be told how to record", err)
	}
}
