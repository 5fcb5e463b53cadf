package diff

import (
	"time"

	"github.com/perfrep/perfrep/internal/gate/verdict"
)

// A Sequential comparison adds pairs of runs until there is a verdict. Its
// interim analyses, or looks, share the thresholds' alpha.
type Sequential struct {
	Runs
	Options  Options
	sequence verdict.Sequence
}

// Look returns the result if the pairs so far prove a regression, rule one out
// or can't be trusted. It returns nil if more are needed.
func (s *Sequential) Look() (*Result, error) {
	part := s.sequence.Look(len(s.sides[Head]))
	if part == 0 {
		return nil, nil
	}
	r, err := s.compare(part)
	if err != nil || !r.hasRegressed() && !r.RuledOut() && len(r.Doubts) == 0 { // a budget waits for the mean of all runs
		return nil, err
	}
	r.Conclusive = true
	return r, nil
}

// LastLook returns the result when the time limit is up.
func (s *Sequential) LastLook(limit time.Duration) (*Result, error) {
	r, err := s.compare(s.sequence.LastLook())
	if err != nil {
		return nil, err
	}
	if r.Conclusive = r.Verdict() != Pass || r.RuledOut(); !r.Conclusive {
		r.TimeLimit = limit
	}
	return r, nil
}

func (s *Sequential) compare(part float64) (*Result, error) {
	opts := s.Options
	opts.Pairing, opts.Thresholds.Alpha = Paired, part*opts.Thresholds.Alpha
	return Compare(&s.Runs, opts)
}
