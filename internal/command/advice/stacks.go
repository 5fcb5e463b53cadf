package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/text/table"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/unwind"
)

const (
	// shortStackPercent is the share of stack dumps that must end early to be worth a warning.
	shortStackPercent = 5
	// maxStackDump is the most bytes of stack that fit in a sample.
	maxStackDump = 65528
)

// ShortStacks returns a warning if too many stack dumps weren't unwound to their end, or else "".
func ShortStacks(p *profile.Profile) string {
	counts := p.Stats.Unwinds
	var all, short uint64
	var ends []unwind.End
	for end, n := range counts {
		all += n
		if n > 0 && end != unwind.Complete && end != unwind.Limit {
			short, ends = short+n, append(ends, end)
		}
	}
	if short == 0 || 100*short < shortStackPercent*all {
		return ""
	}
	slices.SortFunc(ends, func(a, b unwind.End) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	t := table.Table{Columns: []table.Column{{Title: "Stacks", Number: true}, {Title: "Cause"}, {Title: "Remedy"}}}
	for _, end := range ends {
		d := diagnoseEnd(end, p.Header)
		t.Add(fmt.Sprint(counts[end]), d.cause, d.remedy)
	}
	return fmt.Sprintf("%s: warning: %d of %d stacks (%.2f%%) end early, so outer callers get too little:\n",
		console.Program, short, all, 100*float64(short)/float64(all)) + t.Text("  ")
}

func diagnoseEnd(end unwind.End, h *perfdata.Header) diagnosis {
	switch end {
	case unwind.Unreadable:
		var size uint32
		for _, event := range h.Events {
			size = max(size, event.UserStack)
		}
		cause := fmt.Sprintf("deeper than the %d bytes recorded", size)
		if size >= maxStackDump {
			return diagnosis{cause, "no dump can be larger: build with frame pointers, and record with -g"}
		}
		return diagnosis{cause, fmt.Sprintf("record with --call-graph dwarf,%d", min(4*size, maxStackDump))}
	case unwind.MissingFile:
		return diagnosis{"a binary is missing", "give --binary-path a folder that holds it, or use perfrep archive"}
	case unwind.NoRules:
		return diagnosis{"code without unwind tables", "build with -fasynchronous-unwind-tables or frame pointers"}
	case unwind.Unsupported:
		return diagnosis{"neither x86-64 nor arm64", "build with frame pointers, and record with -g"}
	}
	return diagnosis{"unwind tables don't fit the stack", "check the CFI of assembly code and of code that switches stacks"}
}
