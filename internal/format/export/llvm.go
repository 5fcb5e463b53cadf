package export

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/symtab"
)

// An execution says how often an instruction ran, in a unit that is the same for the whole profile.
type execution struct {
	offset  dso.Offset
	count   uint64
	head    uint64            // how often it began its function
	callees map[string]uint64 // how often it called each function, if that is known
}

// An LLVMProfile is a sample profile for clang -fprofile-sample-use. The zero value is empty.
type LLVMProfile struct {
	functions map[string]*llvmFunction
}

// An llvmFunction is a function, or one inlined copy of it.
type llvmFunction struct {
	head    uint64
	lines   map[llvmLine]uint64
	callees map[llvmLine]map[string]uint64
	inlined map[llvmCall]*llvmFunction
}

// An llvmLine counts from the function's declaration, so that a profile outlasts edits elsewhere.
type llvmLine struct {
	offset        uint16
	discriminator uint32
}

type llvmCall struct {
	llvmLine
	callee string
}

const llvmDetail = symtab.DebugName | symtab.InlinedCalls | symtab.SourceLines | symtab.LineOffsets

// add adds the instructions of the file that table describes. Functions of one name are merged.
func (p *LLVMProfile) add(table *symtab.Table, executions iter.Seq[execution]) {
	var frames []symtab.Frame
	for e := range executions {
		frames = table.AppendFrames(frames[:0], e.offset, llvmDetail)
		if slices.ContainsFunc(frames, isUnmatchable) {
			continue
		}
		f := llvmFunctionIn(&p.functions, frames[len(frames)-1].Symbol)
		f.head = max(f.head, e.head)
		if slices.ContainsFunc(frames, func(f symtab.Frame) bool { return f.Line == 0 }) {
			continue
		}
		for i := len(frames) - 1; i > 0; i-- {
			site, _ := llvmLineOf(frames[i])
			f = llvmFunctionIn(&f.inlined, llvmCall{site, frames[i-1].Symbol})
		}
		// A line ran as often as its busiest instruction.
		line, copies := llvmLineOf(frames[0])
		f.lines[line] = max(f.lines[line], e.count*copies)
		for callee, count := range e.callees {
			if f.callees[line] == nil {
				f.callees[line] = make(map[string]uint64)
			}
			f.callees[line][callee] += count
		}
	}
}

// isUnmatchable is true of a frame that LLVM could not find again, or whose name its parser would misread.
func isUnmatchable(f symtab.Frame) bool {
	return f.Symbol == "" || f.StartLine == 0 || f.Plain || strings.IndexByte("0123456789 #[!", f.Symbol[0]) >= 0
}

func llvmFunctionIn[K comparable](functions *map[K]*llvmFunction, key K) *llvmFunction {
	if *functions == nil {
		*functions = make(map[K]*llvmFunction)
	}
	if (*functions)[key] == nil {
		(*functions)[key] = &llvmFunction{lines: make(map[llvmLine]uint64), callees: make(map[llvmLine]map[string]uint64)}
	}
	return (*functions)[key]
}

// llvmLineOf also returns for how many runs of the line one of its instructions
// stands, after unrolling or vectorizing. LLVM packs that into the discriminator.
func llvmLineOf(f symtab.Frame) (line llvmLine, copies uint64) {
	base, rest := nextComponent(f.Discriminator)
	factor, _ := nextComponent(rest)
	return llvmLine{uint16(f.Line - f.StartLine), base}, uint64(max(factor, 1))
}

// nextComponent unpacks a number of a discriminator. It takes 1 bit if it is 0, and else 7 or 14.
func nextComponent(packed uint32) (value, rest uint32) {
	switch {
	case packed&1 != 0:
		return 0, packed >> 1
	case packed&0x40 == 0:
		return packed >> 1 & 0x1f, packed >> 7
	}
	return packed>>2&0xfe0 | packed>>1&0x1f, packed >> 14
}

// Write writes the profile in LLVM's text format, the busiest function first.
func (p *LLVMProfile) Write(w io.Writer) error {
	if len(p.functions) == 0 {
		return errors.New("no sampled function has the debug information that clang needs: " +
			"build with -gline-tables-only -fdebug-info-for-profiling, and record again")
	}
	totals := make(map[*llvmFunction]uint64)
	for _, f := range p.functions {
		f.sum(totals)
	}
	out := bufio.NewWriter(w)
	for _, name := range slices.SortedFunc(maps.Keys(p.functions), func(a, b string) int {
		return cmp.Or(cmp.Compare(totals[p.functions[b]], totals[p.functions[a]]), cmp.Compare(a, b))
	}) {
		// With a head count of 0, clang takes the function for cold.
		f := p.functions[name]
		fmt.Fprintf(out, "%s:%d:%d\n", printable.String(name), totals[f], max(f.head, 1))
		f.writeBody(out, " ", totals)
	}
	return out.Flush()
}

// sum finds the totals of f and of all that is inlined into it.
func (f *llvmFunction) sum(totals map[*llvmFunction]uint64) (total uint64) {
	for _, count := range f.lines {
		total += count
	}
	for _, callee := range f.inlined {
		total += callee.sum(totals)
	}
	totals[f] = total
	return total
}

func (f *llvmFunction) writeBody(out *bufio.Writer, indent string, totals map[*llvmFunction]uint64) {
	for _, line := range slices.SortedFunc(maps.Keys(f.lines), llvmLine.compare) {
		fmt.Fprintf(out, "%s%v: %d", indent, line, f.lines[line])
		for _, callee := range slices.Sorted(maps.Keys(f.callees[line])) {
			fmt.Fprintf(out, " %s:%d", printable.String(callee), f.callees[line][callee])
		}
		fmt.Fprintln(out)
	}
	for _, call := range slices.SortedFunc(maps.Keys(f.inlined), func(a, b llvmCall) int {
		return cmp.Or(a.compare(b.llvmLine), cmp.Compare(a.callee, b.callee))
	}) {
		callee := f.inlined[call]
		fmt.Fprintf(out, "%s%v: %s:%d\n", indent, call.llvmLine, printable.String(call.callee), totals[callee])
		callee.writeBody(out, indent+" ", totals)
	}
}

func (l llvmLine) compare(other llvmLine) int {
	return cmp.Or(cmp.Compare(l.offset, other.offset), cmp.Compare(l.discriminator, other.discriminator))
}

func (l llvmLine) String() string {
	if l.discriminator == 0 {
		return strconv.Itoa(int(l.offset))
	}
	return fmt.Sprintf("%d.%d", l.offset, l.discriminator)
}
