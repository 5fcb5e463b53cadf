package waits

import (
	"encoding/binary"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

func (s *sum) labelsOf(span *Span) int32 {
	if len(s.opts.Labels) == 0 {
		return 0
	}
	if s.record = (perfdata.Sample{PID: span.PID, TID: span.TID, CPU: span.CPU}); span.Sample != nil {
		s.record = *span.Sample.Sample
	}
	s.values, s.record.Time = s.values[:0], span.Start
	for _, label := range s.opts.Labels {
		value := uint64(span.State)
		if label.Name != StateLabel {
			value = label.Value(&s.record)
		}
		s.values = append(s.values, value)
	}
	return s.labelSet(s.values)
}

func (s *sum) labelSet(values []uint64) int32 {
	s.key = s.key[:0]
	for _, value := range values {
		s.key = binary.LittleEndian.AppendUint64(s.key, value)
	}
	n, isNew := number(s.labelSets, s.key)
	if isNew {
		s.labels = append(s.labels, slices.Clone(values))
	}
	return n
}

func (s *sum) fillLabels(p *profile.Profile) {
	for _, label := range s.opts.Labels {
		p.Labels = append(p.Labels, label.Name)
	}
	cgroups := dso.NewTimeline(p.Header)
	for _, record := range s.join.cgroups {
		cgroups.Apply(record, record.Moment)
	}
	for _, values := range s.labels {
		set := make([]profile.LabelValue, len(values))
		for i, label := range s.opts.Labels {
			switch {
			case label.Name == StateLabel:
				set[i].Text = State(values[i]).String()
			case label.Text != nil:
				set[i].Text = label.Text(values[i], cgroups)
			default:
				set[i].Number = values[i]
			}
		}
		p.LabelSets = append(p.LabelSets, set)
	}
}
