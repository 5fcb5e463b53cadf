package reportcmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/format/webpage"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// printPage is printReport for a page, which does its own summing.
func (r *Command) printPage(c *console.Console, recording *perfdata.Reader) (console.Status, error) {
	h := recording.Header()
	if err := r.resolveForHeader(h); err != nil {
		return console.NoResult, err
	}
	page := r.newPage(h)
	needs := r.withReadOptions(h, page.Needs(r.input.Waiting.Wall))
	p, result, err := r.read(c, recording, needs)
	if err != nil {
		return result, err
	}
	if err := r.keepEvent(p); err != nil {
		return console.NoResult, r.explain(err, p)
	}
	page.Profile, page.Facts = p, pageFacts(p.Header)
	switch {
	case r.input.Waiting.IsOn() || r.options.Branches != profile.IgnoreBranches: // no sample stands for its instruction
	case page.Slices.Count > 0 && len(needs.Labels) == 1 && !r.memMode && waits.Recorded(h): // waits have few of the other keys
		if page.Waits, page.Warnings, err = r.input.ReadWaits(needs); err != nil {
			page.Warnings = []string{fmt.Sprintf("the time line shows no waits: %v", err)}
		}
		fallthrough
	default:
		r.annotation.code.NoText = !r.annotation.sources
		if page.Annotator, err = r.annotator(p); err != nil {
			return console.NoResult, err
		}
	}
	summary, err := webpage.Summarize(page)
	if err != nil {
		return console.NoResult, r.explain(err, p)
	}
	built := &results{command: r, profile: p, unnamed: summary.Unnamed}
	r.gatherAdvice(built)
	page.Warnings = append(built.warnings(), page.Warnings...)
	err = r.write(c, summary.Write)
	return max(result, r.advise(c, built)), err
}

// newPage returns a page with all that is known before the recording is read.
func (r *Command) newPage(h *perfdata.Header) *webpage.Page {
	page := &webpage.Page{
		Title: r.input.Name(), Filters: r.filtersGiven, Options: r.options,
		Weighted: r.memMode || r.options.Branches == profile.EachBranch || r.options.Branches == profile.EachBlock,
	}
	if i := slices.IndexFunc(r.options.Sort, func(f report.Field) bool { return !f.IsKey() }); i >= 0 {
		page.ByLatency = isLatency(r.options.Sort[i])
	}
	if first, spans := r.input.Spans(h); len(spans) > 0 {
		page.Slices = webpage.NewSlices(first, spans)
		r.input.Waiting.SliceLabel, r.input.Waiting.NextSlice = webpage.SliceLabel, page.Slices.Next
	}
	return page
}

// pageFacts returns what h states, the briefest first. It leaves out the file's
// time, so that a copy of a recording gives the same page.
func pageFacts(h *perfdata.Header) []webpage.Fact {
	var duration, cpus, memory, version string
	if h.LastSample > h.FirstSample {
		duration = time.Duration(h.LastSample - h.FirstSample).Round(time.Millisecond).String()
	}
	if h.CPUsOnline > 0 {
		cpus = fmt.Sprintf("%d × %s", h.CPUsOnline, cmp.Or(h.CPUDesc, "CPU"))
	}
	if h.MemoryKB > 0 {
		memory = fmt.Sprintf("%.1f GiB", float64(h.MemoryKB)/(1<<20))
	}
	if h.PerfVersion != "" {
		version = "perf " + h.PerfVersion
	}
	facts := []webpage.Fact{
		{Name: "Duration", Value: duration},
		{Name: "Processors", Value: cpus},
		{Name: "Architecture", Value: h.Arch},
		{Name: "Memory", Value: memory},
		{Name: "Host", Value: h.Hostname},
		{Name: "Kernel", Value: h.OSRelease},
		{Name: "Recorder", Value: version},
		{Name: "Command", Value: strings.Join(h.Cmdline, " ")},
	}
	return slices.DeleteFunc(facts, func(f webpage.Fact) bool { return f.Value == "" })
}
