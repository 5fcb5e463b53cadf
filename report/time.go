package report

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// defaultTimeQuantum is perf's.
const defaultTimeQuantum = 100 * time.Millisecond

func timeLabel(o *Options) profile.Label {
	return profile.TimeLabel(cmp.Or(max(o.TimeQuantum, 0), defaultTimeQuantum))
}

func timeText(r *Row) string {
	ns := r.names.label(r.namedOrigin(), Time.String()).Number
	if r.names.options.Nanoseconds {
		return fmt.Sprintf("%d.%09d", ns/1e9, ns%1e9)
	}
	return fmt.Sprintf("%d.%06d", ns/1e9, ns%1e9/1e3)
}

// timeWidth is at least perf's.
func timeWidth(r *Row, t *textTable) int {
	least := 12
	if t.report.options.Nanoseconds {
		least = 16
	}
	return max(least, len(timeText(r)))
}

// writeTimes writes what the recording tells of its wall time and CPU time.
func writeTimes(w io.Writer, s *profile.Stats) {
	if s.Duration == 0 {
		return
	}
	fmt.Fprintf(w, "# wall time : %.3f s\n", s.Duration.Seconds())
	average := s.CPUTime.Seconds() / s.Duration.Seconds()
	switch {
	case s.MostRunning > 0:
		fmt.Fprintf(w, "# CPU time : %.3f s\n# threads running : %.2f on average, %d at most\n", s.CPUTime.Seconds(), average, s.MostRunning)
	case s.CPUTime > 0:
		fmt.Fprintf(w, "# CPU time : %.3f s, estimated from the samples\n# threads running : %.2f on average\n", s.CPUTime.Seconds(), average)
	case s.Records[perfdata.TypeSwitch]+s.Records[perfdata.TypeSwitchCPUWide] == 0:
		fmt.Fprintln(w, "# CPU time : unknown; record with --switch-events")
	}
}
