package report

import (
	"errors"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/profile"
)

// checkTotals refuses a profile whose sums could wrap, which [profile.Read] never
// returns. Every other sum here is of some of the samples, each taken once.
func checkTotals(p *profile.Profile) error {
	var samples, period uint64
	for i := range p.Samples {
		samples, period = capped.Add(samples, p.Samples[i].Count), capped.Add(period, p.Samples[i].Period)
	}
	if max(samples, period) == capped.Max {
		return errors.New("the samples or their periods add up to more than 64 bits hold")
	}
	return nil
}
