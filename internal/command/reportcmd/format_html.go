package reportcmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/command/cli"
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
	built, err := r.build(p)
	if err != nil {
		return console.NoResult, r.explain(err, p)
	}
	page.Profile, page.Facts, page.Warnings = p, pageFacts(p.Header), built.warnings()
	switch {
	case r.input.Waiting.IsOn() || r.options.Branches != profile.IgnoreBranches: // no sample stands for its instruction
	case page.Slices.Count > 0 && len(needs.Labels) == 1 && !r.memMode && waits.Recorded(h): // waits have few of the other keys
		var warnings []string
		if page.Waits, warnings, err = r.input.ReadWaits(needs); err != nil {
			warnings = []string{fmt.Sprintf("the time line shows no waits: %v", err)}
		}
		page.Warnings = append(page.Warnings, warnings...)
		fallthrough
	default:
		r.annotation.code.NoText = !r.annotation.sources
		if page.Annotator, err = r.annotator(p); err != nil {
			return console.NoResult, err
		}
	}
	err = r.write(c, func(w io.Writer) error { return webpage.Write(w, page) })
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
	if first, span, ok := r.input.Span(h); ok {
		page.Slices = webpage.NewSlices(first, span)
		r.input.Waiting.SliceLabel, r.input.Waiting.NextSlice = webpage.SliceLabel, page.Slices.Next
	}
	return page
}

// filterOptions are those that leave samples or frames out.
const filterOptions = "comms dsos symbols symbol-filter pid tid percentage hide-unresolved cpu time socket-filter " +
	"state parallelism max-stack ignore-callees parent exclude-other switch-on switch-off"

// noteFilters makes those options keep what was typed, for a page to show.
func (r *Command) noteFilters(command *cli.Command) *cli.Command {
	for o := range command.Options() {
		if name, isSwitch, set := "--"+o.Name, o.Value == "", o.Set; slices.Contains(strings.Fields(filterOptions), o.Name) {
			o.Set = func(value string) error {
				r.filtersGiven = slices.DeleteFunc(r.filtersGiven, func(given string) bool { return strings.HasPrefix(given+" ", name+" ") })
				if !isSwitch {
					r.filtersGiven = append(r.filtersGiven, name+" "+value)
				} else if value != o.Negated {
					r.filtersGiven = append(r.filtersGiven, name)
				}
				return set(value)
			}
		}
	}
	return command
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
