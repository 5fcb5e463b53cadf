package saved

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// labelOf returns the label behind a key such as cgroup, if it is one that samples carry.
func labelOf(key report.Field) (label profile.Label, ok bool) {
	if labels := (report.Options{Sort: []report.Field{key}}).ProfileOptions().Labels; key.IsKey() && len(labels) > 0 {
		return labels[0], true
	}
	return label, false
}

func isLabel(key report.Field) bool {
	_, ok := labelOf(key)
	return ok
}

// withLabel returns p with a label's text, and leaves the rows that p was copied from alone.
func (p rowKeys) withLabel(key report.Field, text string) rowKeys {
	p.labels = append(slices.Clip(p.labels), report.Label{Key: key, Value: unescape(text)})
	return p
}

// labelSet returns the number that finishLabels will give a row's labels.
func (b *builder) labelSet(labels []report.Label) int32 {
	var id strings.Builder
	for _, label := range labels {
		fmt.Fprintf(&id, "%d:%d:", label.Key, len(label.Value))
		id.WriteString(label.Value)
	}
	number := b.labelIDs.Number(id.String())
	if int(number) == len(b.labelSets) {
		b.labelSets = append(b.labelSets, labels)
	}
	return number
}

// finishLabels fills in the profile's labels, once all keys are known.
func (b *builder) finishLabels() {
	p := b.Profile
	for _, key := range b.Keys {
		label, ok := labelOf(key)
		if !ok {
			continue
		}
		if p.Labels = append(p.Labels, label.Name); p.LabelSets == nil {
			p.LabelSets = make([][]profile.LabelValue, len(b.labelSets))
		}
		for set, labels := range b.labelSets {
			var value profile.LabelValue
			if i := slices.IndexFunc(labels, func(l report.Label) bool { return l.Key == key }); i >= 0 && (label.Text != nil || label.Code != nil) {
				value.Text = labels[i].Value
			} else if i >= 0 {
				value.Number = labelNumber(labels[i])
			}
			p.LabelSets[set] = append(p.LabelSets[set], value)
		}
	}
}

// labelNumber reads the text of a label that is a number. It is 0 for any other text.
func labelNumber(label report.Label) uint64 {
	if label.Key == report.Time {
		t, _ := time.ParseDuration(label.Value + "s")
		return uint64(max(t, 0))
	}
	n, _ := strconv.ParseUint(label.Value, 10, 64)
	return n
}
