package recordcmd

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/record"
)

func (r *Command) sayWhatIsMissing(c *console.Console, result record.Result) {
	if result.WhyEmpty != "" {
		c.Say("warning: no samples: %s", result.WhyEmpty)
	}
	if len(result.LeftOut) > 0 && (!r.quiet || result.WhyEmpty != "") {
		c.Say("note: children that existed already were not sampled (%s); add --children", listPIDs(result.LeftOut))
	}
	if len(result.Denied) > 0 {
		c.Say("warning: some children may not be sampled by this user, and were left out (%s); run perfrep with sudo", listPIDs(result.Denied))
	}
}

func listPIDs(pids []int) string {
	const shown = 5
	var first []string
	for _, pid := range pids[:min(len(pids), shown)] {
		first = append(first, strconv.Itoa(pid))
	}
	list := "PID " + strings.Join(first, ", ")
	if len(pids) > shown {
		list += fmt.Sprintf(" and %d more", len(pids)-shown)
	}
	return list
}

func warnOfLosses(c *console.Console, result record.Result) {
	if lost := result.LostSamples; lost > 0 {
		all := lost + result.Samples
		c.Say("warning: lost %d of %d samples (%.1f%%); %s", lost, all, 100*float64(lost)/float64(all), result.LossRemedy)
	}
	if result.LostOthers > 0 {
		c.Say("warning: lost %d records of mappings and threads, so names may be missing; %s", result.LostOthers, result.LossRemedy)
	}
	if result.MoreLost {
		c.Say("warning: a buffer was full at the end, so samples may be lost that aren't counted")
	}
	if result.Throttled {
		c.Say("warning: the kernel paused sampling at times, since samples came faster than kernel.perf_event_max_sample_rate allows; lower -F or raise -c")
	}
}
