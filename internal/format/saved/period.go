package saved

import "slices"

// samplePeriod works out what one sample weighs, given amounts that are either
// counts or sums of periods. It fails if the periods vary. If it errs, it gives
// a multiple of the period, and so too few samples.
func samplePeriod(amounts []uint64) (period uint64, ok bool) {
	const (
		shortestTick = 10_000 // in nanoseconds, of the kernel's sampling timer
		noAccident   = 10     // so many counts don't share a divisor by chance
		longTail     = 50     // among so many stacks, a quarter are rare
		rare         = 20
		plausible    = 20_000 // samples in a middling stack
	)
	sorted := slices.DeleteFunc(slices.Clone(amounts), func(n uint64) bool { return n == 0 })
	slices.Sort(sorted)
	if len(sorted) == 0 {
		return 1, true
	}
	for _, n := range sorted {
		for n != 0 {
			period, n = n, period%n
		}
	}
	if period < shortestTick && len(sorted) < noAccident {
		period = 1
	}
	if len(sorted) >= longTail {
		return period, sorted[len(sorted)/4]/period <= rare
	}
	return period, sorted[len(sorted)/2]/period <= plausible
}
