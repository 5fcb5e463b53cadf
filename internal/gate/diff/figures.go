package diff

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/perfrep/perfrep/internal/gate/verdict"
)

var outcomeWords = map[verdict.Outcome]string{
	verdict.Untested: "untested", verdict.Unchanged: "unchanged", verdict.Moved: "moved", verdict.Improved: "improved", verdict.Regressed: "regressed",
}

func isNew(r verdict.Change) bool      { return r.Before == 0 && r.After > 0 }
func isVanished(r verdict.Change) bool { return r.After == 0 && r.Before > 0 }

// isReportable reports whether a row is shown without --all. Small rows come and go by chance.
func isReportable(r verdict.Change) bool {
	return r.Outcome > verdict.Unchanged || r.Outcome == verdict.Unchanged && (isNew(r) || isVanished(r))
}

func resultText(r verdict.Change) string {
	if r.Outcome == verdict.Unchanged && isReportable(r) {
		return "unproven"
	}
	return outcomeWords[r.Outcome]
}

// figures returns the cells from Before to Interval.
func figures(r verdict.Change, unit Unit) []string {
	var interval string
	if !isNew(r) && !isVanished(r) && r.Outcome != verdict.Untested {
		interval = formatChange(r.Low) + " to " + formatChange(r.High)
	}
	return []string{unit.format(r.Before), unit.format(r.After), changeText(r), interval}
}

func changeText(r verdict.Change) string {
	switch {
	case isNew(r):
		return "new"
	case isVanished(r):
		return "vanished"
	case r.Outcome == verdict.Untested:
		return ""
	}
	return formatChange(r.Change)
}

// formatSize writes a change without its sign.
func formatSize(fraction float64) string { return strings.TrimLeft(formatChange(fraction), "+-") }

// largestChange is the limit of the changes that are written out.
const largestChange = 1000

func formatChange(fraction float64) string {
	switch percent := 100 * fraction; {
	case !(fraction < largestChange): // or not a number
		return ">1000x"
	case math.Abs(percent) >= 99.95:
		return fmt.Sprintf("%+.0f%%", percent)
	default:
		return fmt.Sprintf("%+.1f%%", percent)
	}
}

// format writes a cost with three or four digits.
func (u Unit) format(cost float64) string {
	switch {
	case cost == 0:
		return "-"
	case u == Percent:
		return fmt.Sprintf("%.1f%%", cost)
	case u != Nanoseconds && cost < 100 && cost == math.Trunc(cost):
		return fmt.Sprint(cost)
	}
	suffixes, limit := []string{"", "K", "M", "G", "T"}, 9999.5
	if u == Nanoseconds {
		suffixes, limit = []string{" ns", " us", " ms", " s"}, 999.5
	}
	for len(suffixes) > 1 && cost >= limit {
		cost, suffixes = cost/1000, suffixes[1:]
	}
	decimals := 0
	if cost < 9.995 {
		decimals = 2
	} else if cost < 99.95 {
		decimals = 1
	}
	return fmt.Sprintf("%.*f%s", decimals, cost, suffixes[0])
}

// amount writes a cost for a sentence, where no heading gives its unit.
func (e *Event) amount(cost float64) string {
	switch text := e.Unit.format(cost); e.Unit {
	case Nanoseconds:
		return text
	case Percent:
		return text + " of the run"
	case Events:
		return text + " " + cmp.Or(e.Name, string(Events))
	default:
		return text + " " + string(e.Unit)
	}
}
