package record

import (
	"time"

	"github.com/elastic/go-perf"
)

// A schedule turns sampling on and off. Its zero value never does.
type schedule struct {
	start    time.Time
	switches []time.Duration // on, off, on and so on
	done     int
}

func newSchedule(windows []Window) schedule {
	s := schedule{start: time.Now()}
	for _, w := range windows {
		if s.switches = append(s.switches, w.From); w.Until != 0 {
			s.switches = append(s.switches, w.Until)
		}
	}
	return s
}

// apply makes the switches that are due.
func (s *schedule) apply(leaders []*perf.Event) error {
	for ; s.done < len(s.switches) && s.switches[s.done] <= time.Since(s.start); s.done++ {
		turn := (*perf.Event).Enable
		if s.done%2 == 1 {
			turn = (*perf.Event).Disable
		}
		if err := each(leaders, turn); err != nil {
			return err
		}
	}
	return nil
}

// untilNext returns the time to the next switch, or longest if that is less.
func (s *schedule) untilNext(longest time.Duration) time.Duration {
	if s.done == len(s.switches) {
		return longest
	}
	return min(longest, max(0, s.switches[s.done]-time.Since(s.start)))
}

// isWaiting reports whether sampling has yet to begin.
func (s *schedule) isWaiting() bool { return s.done == 0 && len(s.switches) > 0 }
