package saved

import (
	"iter"
	"strings"
	"unicode"
)

// A stack is a line of folded stacks.
type stack struct {
	lineEntry
	root, leaf string // the outermost and innermost frames, which are one unless it is deep
	weight     string
}

func (s stack) line() int    { return int(s.index) }
func (s stack) isDeep() bool { return s.middle != unsplit }

// prose is words, as a log has them, and none of the marks of a function's name.
var prose = pattern(`^[^<(]*[^<(,] [^<(]*$`)

// weightLast is the usual order.
func weightLast(s stack) stack {
	s.leaf, s.weight = cutLastWord(s.leaf)
	if !s.isDeep() {
		s.root = s.leaf
	}
	return s
}

// weightFirst is the order of perf report -g folded.
func weightFirst(s stack) stack {
	weight, root, found := strings.Cut(s.root, " ")
	if found {
		s.root, s.weight = trimLeft(root), weight
	}
	if !s.isDeep() {
		s.leaf = s.root
	}
	return s
}

// cutLastWord finds no word in a text without blanks.
func cutLastWord(text string) (rest, word string) {
	i := strings.LastIndexAny(text, " \t")
	if i < 0 {
		return text, ""
	}
	return trimRight(text[:i]), text[i+1:]
}

func trimLeft(text string) string  { return strings.TrimLeftFunc(text, unicode.IsSpace) }
func trimRight(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }

func readFolded(doc *document) (*Input, error) {
	stacks, others := findStacks(&doc.table, weightLast)
	logLines := count(others)
	if logLines > 0 {
		reversed, rest := findStacks(&doc.table, weightFirst)
		if n := count(rest); n < logLines {
			stacks, others, logLines = reversed, rest, n
		}
	}
	stacks, err := withoutLog(doc, stacks, others, logLines)
	if err != nil {
		return nil, err
	}
	weights, err := weighStacks(stacks)
	if err != nil {
		return nil, err
	}
	return buildFolded(doc, stacks, weights)
}

// findStacks returns the lines that could be stacks, and the rest, apart from
// blank lines and comments. As slices they would take more memory than the table.
func findStacks(t *lineTable, split func(stack) stack) (stacks, others iter.Seq[stack]) {
	lines := func(weighted bool) iter.Seq[stack] {
		return func(yield func(stack) bool) {
			for _, e := range t.entries {
				s := stack{lineEntry: e, root: trimLeft(t.parts.list[e.first]), leaf: trimRight(t.parts.list[e.last])}
				if !s.isDeep() {
					s.root = trimRight(s.root)
					s.leaf = s.root
				}
				if s.root == "" && !s.isDeep() || strings.HasPrefix(s.root, "#") {
					continue
				}
				if s = split(s); isWeight(s.weight) == weighted && !yield(s) {
					return
				}
			}
		}
	}
	return lines(true), lines(false)
}

// withoutLog drops the lines of a log that happen to end in a number, and makes
// sure that none of the other lines is a damaged stack.
func withoutLog(doc *document, stacks, others iter.Seq[stack], logLines int) (iter.Seq[stack], error) {
	roots := make(map[string]bool)
	first, last, deep, hasFlat := -1, -1, 0, false
	for s := range stacks {
		if s.isDeep() {
			if deep++; deep == 1 {
				first = s.line()
			}
			roots[s.root], last = true, s.line()
		} else {
			hasFlat = true
		}
	}
	isProse := func(s stack) bool { return !s.isDeep() && !roots[s.root] && prose().MatchString(s.root) }
	if deep == 0 {
		if logLines > 0 || every(stacks, isProse) {
			return nil, ErrUnknown
		}
		return stacks, nil
	}
	if logLines == 0 && !hasFlat {
		return stacks, nil
	}
	if deep < 3 && logLines > 10*deep { // some other text, with a stray semicolon
		return nil, ErrUnknown
	}
	if logLines == 0 {
		if s, ok := find(stacks, isProse); ok && (s.line() < first || s.line() > last) {
			return nil, lineError(s.line(), "%q could be a stack or a line of a log: remove it, or put # before it", doc.table.text(s.lineEntry))
		}
		return stacks, nil
	}
	for other := range others {
		i, line := other.line(), strings.TrimSpace(doc.table.text(other.lineEntry))
		root, _, isDeep := strings.Cut(line, ";")
		switch {
		case doc.unended && i == doc.count-1 && i == last+1 && (isDeep || !strings.Contains(line, " ")):
			return nil, lineError(i, "the last stack has no weight: the file is cut short")
		case isDeep && (roots[root] || i > first && !strings.Contains(line, "; ")):
			return nil, lineError(i, "the stack has no weight, or one that is not a plain number")
		}
	}
	return func(yield func(stack) bool) {
		stacks(func(s stack) bool { return isProse(s) || yield(s) })
	}, nil
}

func count(stacks iter.Seq[stack]) (n int) {
	for range stacks {
		n++
	}
	return n
}

func find(stacks iter.Seq[stack], is func(stack) bool) (stack, bool) {
	for s := range stacks {
		if is(s) {
			return s, true
		}
	}
	return stack{}, false
}

func some(stacks iter.Seq[stack], is func(stack) bool) bool {
	_, found := find(stacks, is)
	return found
}

func every(stacks iter.Seq[stack], is func(stack) bool) bool {
	return !some(stacks, func(s stack) bool { return !is(s) })
}
