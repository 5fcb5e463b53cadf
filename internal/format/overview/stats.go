package overview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// RecordCounts returns the number of records of each type.
func RecordCounts(records map[perfdata.RecordType]uint64) string {
	var total uint64
	for _, count := range records {
		total += count
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\nAggregated stats:\n%20s events: %10d\n", "TOTAL", total)
	for _, kind := range slices.Sorted(maps.Keys(records)) {
		if count := records[kind]; count > 0 {
			fmt.Fprintf(&b, "%20s events: %10d  (%4.1f%%)\n", kind, count, 100*float64(count)/float64(total))
		}
	}
	return b.String()
}

// Stats returns the number of records of each type, and of samples of each event.
func Stats(p *profile.Profile) string {
	var b strings.Builder
	b.WriteString(RecordCounts(p.Stats.Records))
	// One record can be a sample of each event of a group, by its counter readings.
	samples := make([]uint64, len(p.Header.Events))
	for _, s := range p.Samples {
		samples[s.Event] += s.Count
	}
	for i, count := range samples {
		if count > 0 {
			fmt.Fprintf(&b, "%s stats:\n%20s events: %10d\n", printable.String(p.Header.Events[i].Name), perfdata.TypeSample, count)
			if lost := p.Stats.LostSamples[i]; lost > 0 {
				fmt.Fprintf(&b, "%20s events: %10d\n", perfdata.TypeLostSamples, lost)
			}
		}
	}
	return b.String()
}
