package report

import (
	"slices"

	"github.com/perfrep/perfrep/profile"
)

// withDerivedLabels returns p with the values of the keys that follow from a
// sample's thread or stack, in a copy if there are any.
func (o *Options) withDerivedLabels(p *profile.Profile) *profile.Profile {
	for _, f := range o.neededFields() {
		if info := &fieldInfos[f]; info.derive != nil {
			p = withLabel(p, info.name, info.derive(o, p))
		}
	}
	return p
}

// withLabel returns a copy of p in which each sample has a text for a label.
// One that it has already, as from a saved report, stays.
func withLabel(p *profile.Profile, name string, textOf func(*profile.Sample) string) *profile.Profile {
	labelled := *p
	labelled.Samples, labelled.LabelSets = slices.Clone(p.Samples), nil
	at := slices.Index(p.Labels, name)
	if at < 0 {
		at, labelled.Labels = len(p.Labels), append(slices.Clip(p.Labels), name)
	}
	type extension struct {
		set  int32
		text string
	}
	numbers := map[extension]int32{}
	for i := range labelled.Samples {
		s := &labelled.Samples[i]
		e := extension{s.Labels, textOf(s)}
		number, known := numbers[e]
		if !known {
			values := make([]profile.LabelValue, len(labelled.Labels))
			if len(p.Labels) > 0 {
				copy(values, p.LabelSets[e.set])
			}
			if values[at].Text == "" {
				values[at].Text = e.text
			}
			number = int32(len(labelled.LabelSets))
			numbers[e], labelled.LabelSets = number, append(labelled.LabelSets, values)
		}
		s.Labels = number
	}
	return &labelled
}
