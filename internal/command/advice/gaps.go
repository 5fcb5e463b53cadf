package advice

import (
	"fmt"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Gaps describes what the kernel left out of a recording.
func Gaps(s *profile.Stats) (warnings []string) {
	if s.Lost > 0 {
		share := percentOf(float64(s.Lost), float64(s.Lost)+float64(s.Records[perfdata.TypeSample]))
		warnings = append(warnings, fmt.Sprintf(
			"%s of the samples were lost while recording (%d lost, %d kept): lower perf record's -F, or raise its -m",
			share, s.Lost, s.Records[perfdata.TypeSample]))
	}
	if count := s.Records[perfdata.TypeThrottle]; count > 0 {
		times := fmt.Sprintf("%d times", count)
		if count == 1 {
			times = "once"
		}
		if s.Throttled > 0 {
			times += fmt.Sprintf(", for %s of the time", percentOf(float64(s.Throttled), float64(s.Duration)))
		}
		warnings = append(warnings, fmt.Sprintf("the kernel throttled sampling %s: lower perf record's -F", times))
	}
	return warnings
}

// percentOf formats a share, and never rounds a small one to 0.00%.
func percentOf(part, whole float64) string {
	if percent := 100 * part / max(whole, part); percent >= 0.01 {
		return fmt.Sprintf("%.2f%%", percent)
	}
	return "under 0.01%"
}
