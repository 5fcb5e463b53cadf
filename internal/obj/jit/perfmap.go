// Package jit reads the two kinds of file in which a runtime names the code that
// it generates: perf maps and jitdump files.
package jit

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/text/textfile"
)

// A Function is generated code, from Start up to but not including End.
type Function struct {
	Name       string
	Start, End addr.Offset
}

// ParseMap reads a perf map, whose lines are "START SIZE name" in hexadecimal,
// and skips any other line. The result is sorted and disjoint: runtimes append
// to the file as they reuse memory, so where lines overlap the later one wins.
func ParseMap(text string) []Function {
	const shortestLine = len("0 0 f\n")
	text = textfile.PlainString(text)
	lines := make([]Function, 0, min(strings.Count(text, "\n"), len(text)/shortestLine)+1)
	for line := range strings.Lines(text) {
		if symbol, ok := parseLine(line); ok {
			lines = append(lines, symbol)
		}
	}
	return visibleParts(lines)
}

func parseLine(line string) (symbol Function, ok bool) {
	start, line, okStart := cutHex(strings.TrimSpace(line))
	size, name, okSize := cutHex(line)
	size = max(size, 1) // as in perf, a line without a size names just its address
	// A crash leaves zeros where the rest of a name was.
	if !okStart || !okSize || size > math.MaxUint32 || start+size < start || strings.Contains(name, "\x00") {
		return symbol, false
	}
	return Function{Name: name, Start: addr.Offset(start), End: addr.Offset(start + size)}, true
}

// cutHex cuts a number, and the blanks that must follow it, off the start of s.
func cutHex(s string) (n uint64, rest string, ok bool) {
	end := strings.IndexFunc(s, isBlank)
	if end < 0 {
		return 0, "", false
	}
	digits := s[:end]
	if strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X") {
		digits = digits[2:]
	}
	n, err := strconv.ParseUint(digits, 16, 64)
	return n, strings.TrimLeftFunc(s[end:], isBlank), err == nil
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// visibleParts returns what no later line covers, by a sweep over the addresses.
func visibleParts(lines []Function) []Function {
	starts := make([]lineStart, len(lines))
	for i, line := range lines {
		starts[i] = lineStart{line.Start, i}
	}
	slices.SortFunc(starts, func(a, b lineStart) int { return cmp.Compare(a.at, b.at) })

	parts := make([]Function, 0, len(lines))
	var open latestFirst
	shown := -1 // the line of the last part
	for i, start := range starts {
		at, limit := start.at, addr.Offset(math.MaxUint64)
		if i+1 < len(starts) {
			limit = starts[i+1].at
		}
		heap.Push(&open, &starts[i])
		for len(open) > 0 && at < limit {
			top := open[0].line
			end := min(lines[top].End, limit)
			switch {
			case end <= at:
				heap.Pop(&open)
			case top == shown:
				parts[len(parts)-1].End, at = end, end
			default:
				parts = append(parts, Function{Name: lines[top].Name, Start: at, End: end})
				shown, at = top, end
			}
		}
	}
	return parts
}

type lineStart struct {
	at   addr.Offset
	line int
}

// latestFirst is a heap of the lines that have started.
type latestFirst []*lineStart

func (h *latestFirst) Len() int           { return len(*h) }
func (h *latestFirst) Less(i, j int) bool { return (*h)[i].line > (*h)[j].line }
func (h *latestFirst) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *latestFirst) Push(x any)         { *h = append(*h, x.(*lineStart)) }

func (h *latestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
