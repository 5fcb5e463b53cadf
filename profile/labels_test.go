package profile_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

func TestLabelsTellSamplesApart(t *testing.T) {
	labels := []profile.Label{
		{Name: "second", Value: func(s *perfdata.Sample) uint64 { return s.Time / 1e9 }},
		{
			Name: "parity", Value: func(s *perfdata.Sample) uint64 { return s.Period % 2 },
			Text: func(value uint64, _ *dso.Timeline) string { return []string{"even", "odd"}[value] },
		},
	}
	path := t.TempDir() + "/perf.data"
	writeFile(t, path, newHeader(), []perfdata.Record{
		sample(1, 1, 0x10, 2), sample(2, 1, 0x10, 3), sample(3, 2, 0x10, 4), sample(1e9, 1, 0x10, 5), sample(2e9, 1, 0x10, 7), sample(2e9, 1, 0x10, 9),
	})
	for _, d := range divisions {
		for _, stacks := range []bool{false, true} {
			var sum profile.Sum
			sum.Add(d.read(t, path, profile.Options{Labels: labels, Stacks: stacks}))
			sum.Add(usual.read(t, path, profile.Options{Labels: labels, Stacks: stacks, Times: []profile.TimeRange{{From: 2e9, To: 2e9}}}))
			p, got := sum.Profile(), map[string]uint64{}
			for _, s := range p.Samples {
				set := p.LabelSets[s.Labels]
				got[fmt.Sprintf("%s %d %s %s", p.Labels[0], set[0].Number, p.Labels[1], set[1].Text)] += s.Period
			}
			want := map[string]uint64{"second 0 parity even": 6, "second 0 parity odd": 3, "second 1 parity odd": 5, "second 2 parity odd": 32}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%+v:\n%s", d, diff)
			}
		}
	}
}
