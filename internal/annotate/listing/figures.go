package listing

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
)

// Percent says what a share is of. The zero value is the function's period.
type Percent struct {
	Global bool // of the recording
	Hits   bool // by number of samples
}

func (p Percent) String() string {
	scope, measure := "local", "period"
	if p.Global {
		scope = "global"
	}
	if p.Hits {
		measure = "hits"
	}
	return scope + " " + measure
}

// perf's thresholds for red and green, in percent.
const hot, warm = 5, 0.5

func (w *writer) share(costs annotate.Costs, event int) float64 {
	part, whole := costs.Of(event).Period, w.whole.Of(event).Period
	if w.Percent.Hits {
		part, whole = costs.Of(event).Samples, w.whole.Of(event).Samples
	}
	if whole == 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}

// shares returns the percentages for use in a sentence.
func (w *writer) shares(costs annotate.Costs) string {
	each := make([]string, len(w.events))
	for i, event := range w.events {
		each[i] = fmt.Sprintf("%.2f%%", w.share(costs, event))
	}
	return strings.Join(each, " ")
}

func (w *writer) columnWidth() int {
	if w.Period {
		return 12
	}
	return 8
}

func (w *writer) columnTitle() string {
	switch {
	case w.Period:
		return "Period"
	case w.Samples:
		return "Samples"
	}
	return "Percent"
}

func (w *writer) figure(costs annotate.Costs, event int) string {
	switch {
	case w.Period:
		return strconv.FormatUint(costs.Of(event).Period, 10)
	case w.Samples:
		return strconv.FormatUint(costs.Of(event).Samples, 10)
	}
	return strconv.FormatFloat(w.share(costs, event), 'f', 2, 64)
}

// figures starts a row with a column for each event.
func (w *writer) figures(out *bytes.Buffer, costs annotate.Costs) {
	for _, event := range w.events {
		share := w.share(costs, event)
		colored := w.Color && share > warm
		if colored && share >= hot {
			out.WriteString("\x1b[31m")
		} else if colored {
			out.WriteString("\x1b[32m")
		}
		fmt.Fprintf(out, " %*s", w.columnWidth()-1, w.figure(costs, event))
		if colored {
			out.WriteString("\x1b[m")
		}
	}
}
