package profile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/number/capped"
)

// eventTotals returns the number of samples and the sum of their periods, by event.
func (p *Profile) eventTotals() (counts, periods []uint64) {
	counts, periods = make([]uint64, len(p.Header.Events)), make([]uint64, len(p.Header.Events))
	for i := range p.Samples {
		s := &p.Samples[i]
		counts[s.Event], periods[s.Event] = counts[s.Event]+s.Count, capped.Add(periods[s.Event], s.Period)
	}
	return counts, periods
}

// fitPeriods makes the sum of all periods fit in 64 bits, so that no sum of some
// of them can wrap. It takes the result of eventTotals.
//
// Periods that large are damaged. Capped sums would give false shares, and scaled
// ones would depend on how the work was divided, so the heaviest events fall back
// on their counts.
func (p *Profile) fitPeriods(counts, periods []uint64) {
	var total uint64
	for _, period := range periods {
		total = capped.Add(total, period)
	}
	if total < capped.Max {
		return
	}
	total = 0
	for _, count := range counts {
		total += count
	}
	unfit := make([]bool, len(periods))
	for _, event := range lightestFirst(periods) {
		if sum := capped.Add(total-counts[event], periods[event]); sum < capped.Max {
			total = sum
		} else {
			unfit[event] = true
			p.Damage = append(p.Damage, fmt.Errorf(
				"the periods of %s take the total past 64 bits, so each of its samples is given a period of 1", p.Header.Events[event].Name))
		}
	}
	for i := range p.Samples {
		if s := &p.Samples[i]; unfit[s.Event] {
			s.Period = s.Count
		}
	}
}

func lightestFirst(periods []uint64) []int {
	events := make([]int, len(periods))
	for i := range events {
		events[i] = i
	}
	slices.SortStableFunc(events, func(a, b int) int { return cmp.Compare(periods[a], periods[b]) })
	return events
}
