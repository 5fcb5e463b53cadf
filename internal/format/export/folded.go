package export

import (
	"bufio"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/report"
)

// Folded writes the first event's stacks, a line each: the command, any labels,
// the frames from the outermost, and the period. Lines are sorted, and equal ones summed.
func Folded(w io.Writer, s *report.Stacks) error {
	words, lines := foldedLines(s)
	slices.SortFunc(lines, func(a, b foldedLine) int { return slices.Compare(a.words, b.words) })
	out := bufio.NewWriterSize(w, 1<<16) // it keeps the first error for Flush
	var period uint64
	for i, line := range lines {
		if period += line.period; i+1 < len(lines) && slices.Equal(line.words, lines[i+1].words) {
			continue
		}
		for _, word := range line.words {
			_, _ = out.WriteString(words[word])
		}
		if _, err := out.WriteString(countText(period) + "\n"); err != nil {
			return err
		}
		period = 0
	}
	return out.Flush()
}

// A foldedLine holds the indexes of its words, since its text is often a hundred times as large.
type foldedLine struct {
	words  []int32
	period uint64
}

// foldedLines returns the sorted words, each with the separator that follows it, and the lines that index them.
func foldedLines(s *report.Stacks) (words []string, lines []foldedLine) {
	roots := make([]string, len(s.Origins))
	for i := range roots {
		roots[i] = foldedRoot(s.Origins[i].Comm) + ";"
		for _, label := range s.Labels[i] {
			roots[i] += foldedText(label.Value) + ";"
		}
	}
	callers, leaves := make([]string, len(s.Frames)), make([]string, len(s.Frames))
	for i := range s.Frames {
		name := foldedFrame(&s.Frames[i])
		callers[i], leaves[i] = name+";", name+" "
	}
	words = slices.Concat(roots, callers, leaves)
	slices.Sort(words)
	words = slices.Compact(words)
	number := func(word string) int32 {
		i, _ := slices.BinarySearch(words, word)
		return int32(i)
	}
	rootWord, callerWord, leafWord := each(roots, number), each(callers, number), each(leaves, number)

	for _, stack := range s.Samples {
		if stack.Event != 0 {
			break
		}
		line := append(make([]int32, 0, 1+len(stack.Frames)), rootWord[stack.Origin])
		last := len(stack.Frames) - 1
		for _, frame := range stack.Frames[:last] {
			line = append(line, callerWord[frame])
		}
		lines = append(lines, foldedLine{append(line, leafWord[stack.Frames[last]]), stack.Period})
	}
	return words, lines
}

// foldedRoot keeps a command from making its line a comment.
func foldedRoot(comm string) string {
	name := foldedText(cmp.Or(strings.TrimSpace(comm), "[unknown]"))
	if rest, ok := strings.CutPrefix(name, "#"); ok {
		return `\x23` + rest
	}
	return name
}

// foldedFrame has the marks of stackcollapse-perf, and like it names code without a symbol by its file.
func foldedFrame(f *report.Frame) string {
	name := f.Name
	if name == "" {
		if name = cmp.Or(f.DSO, "[unknown]"); name[0] != '[' {
			name = "[" + path.Base(name) + "]"
		}
	}
	name = foldedText(name)
	switch {
	case f.Inlined:
		return name + "_[i]"
	case f.Level == 'k':
		return name + "_[k]"
	}
	// A number at the end would be taken for the first of two weights.
	if i := strings.LastIndexByte(name, ' '); i >= 0 && strings.Trim(name[i+1:], "0123456789.") == "" {
		return name[:i] + `\x20` + name[i+1:]
	}
	return name
}

func foldedText(name string) string { return strings.ReplaceAll(printable.String(name), ";", `\x3b`) }
