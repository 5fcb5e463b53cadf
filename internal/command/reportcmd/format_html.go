package reportcmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/format/webpage"
	"github.com/perfrep/perfrep/perfdata"
)

func writeHTML(w io.Writer, r *results) error {
	return webpage.Write(w, &webpage.Page{Title: r.title, Facts: pageFacts(r.profile.Header), Warnings: r.warnings(), Stacks: r.stacks})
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
