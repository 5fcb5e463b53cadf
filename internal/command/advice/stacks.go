package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/table"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/unwind"
)

const (
	// shortStackPercent is the share of stacks that must end early to be worth a warning.
	shortStackPercent = 5
	// maxStackDump is the most bytes of stack that fit in a sample.
	maxStackDump = 65528
	// maxChain is the most frames that a profile keeps of a stack.
	maxChain     = 4096
	maxShortRows = 6

	useFramePointers     = "build with frame pointers, and record with -g"
	keepJITFramePointers = "have the runtime keep frame pointers, as with java -XX:+PreserveFramePointer"
)

// A shortStacks is the stacks that end early for one reason.
type shortStacks struct {
	count uint64
	diagnosis
}

// ShortStacks returns a warning if too many stacks end before their thread's start, or else "".
func ShortStacks(p *profile.Profile) string {
	all, causes := p.Stats.Chains.Count, diagnoseChains(&p.Stats.Chains, p.Header)
	for end, n := range p.Stats.Unwinds {
		if all += n; end != unwind.Complete && end != unwind.Limit {
			causes = append(causes, shortStacks{n, diagnoseEnd(end, p)})
		}
	}
	causes = slices.DeleteFunc(causes, func(c shortStacks) bool { return c.count == 0 })
	var short uint64
	for _, c := range causes {
		short += c.count
	}
	if short == 0 || 100*short < shortStackPercent*all {
		return ""
	}
	slices.SortFunc(causes, func(a, b shortStacks) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.cause, b.cause))
	})
	t := table.Table{Columns: []table.Column{{Title: "Stacks", Number: true}, {Title: "Cause"}, {Title: "Remedy"}}}
	for _, c := range causes[:min(len(causes), maxShortRows)] {
		t.Add(fmt.Sprint(c.count), c.cause, c.remedy)
	}
	return fmt.Sprintf("%s: warning: %d of %d stacks (%.2f%%) end early, so outer callers get too little:\n",
		console.Program, short, all, 100*float64(short)/float64(all)) + t.Text("  ")
}

func diagnoseChains(chains *profile.ChainStats, h *perfdata.Header) []shortStacks {
	causes := []shortStacks{
		{chains.Cut, diagnosis{
			fmt.Sprintf("cut by the kernel at %d frames", chains.Limit),
			fmt.Sprintf("as root, run sysctl kernel.perf_event_max_stack=%d; then record with -g", min(max(8*chains.Limit, 1024), maxChain)),
		}},
		{chains.BrokenInJIT, diagnosis{"no frame pointers in JIT code", keepJITFramePointers}},
	}
	remedy := "build it with -fno-omit-frame-pointer or the like"
	if _, unwinds := unwind.ArchOf(h.Arch); unwinds {
		remedy = "record with --call-graph dwarf instead of -g, or " + remedy
	}
	for file, n := range chains.Broken {
		causes = append(causes, shortStacks{n, diagnosis{"no frame pointers in " + printable.String(file), remedy}})
	}
	return causes
}

func diagnoseEnd(end unwind.End, p *profile.Profile) diagnosis {
	switch end {
	case unwind.Unreadable:
		var size uint32
		for _, event := range p.Header.Events {
			size = max(size, event.UserStack)
		}
		cause := fmt.Sprintf("deeper than the %d bytes recorded", size)
		if size >= maxStackDump {
			return diagnosis{cause, "no dump can be larger: " + useFramePointers}
		}
		return diagnosis{cause, fmt.Sprintf("record with --call-graph dwarf,%d", maxStackDump)}
	case unwind.OutOfReach:
		return diagnosis{"a frame is too large or too deep for any dump", useFramePointers}
	case unwind.OtherStack:
		return diagnosis{"it goes on in another stack, as after sigaltstack or cgo", useFramePointers}
	case unwind.MissingFile:
		if slices.ContainsFunc(slices.Collect(maps.Values(p.Unnamed)), isOfArchive) {
			return diagnosis{"a binary is missing", supplyMissingFile}
		}
		return diagnosis{"a binary is missing", "give --binary-path a folder that holds it, or use perfrep archive"}
	case unwind.NoRules:
		if 2*stacksEndingInJIT(p) > p.Stats.Unwinds[end] {
			return diagnosis{"JIT code without unwind tables", keepJITFramePointers}
		}
		return diagnosis{"code without unwind tables", "build with -fasynchronous-unwind-tables or frame pointers"}
	case unwind.Unsupported:
		return diagnosis{"neither x86-64 nor arm64", useFramePointers}
	}
	return diagnosis{"unwind tables don't fit the stack", "check the CFI of assembly code and of code that switches stacks"}
}

func stacksEndingInJIT(p *profile.Profile) (count uint64) {
	for i := range p.Samples {
		if stack := p.Samples[i].Stack; len(stack) > 0 {
			if file := p.Frames[stack[len(stack)-1]].File; file != nil && file.Kind == dso.JIT {
				count += p.Samples[i].Count
			}
		}
	}
	return count
}
