package diff

import (
	"strings"
	"unicode/utf8"
)

// abbreviate fits a name into so many characters. It drops template arguments,
// the most deeply nested first, then parameters, and then the start of the path,
// so that the function's own name goes last.
func abbreviate(name string, width int) string {
	const deepest = 3
	fits := func(s string) bool { return utf8.RuneCountInString(s) <= width }
	for _, brackets := range []string{"<>", "()"} {
		for depth := deepest; depth > 0 && !fits(name); depth-- {
			name = elide(name, brackets, depth)
		}
	}
	if fits(name) {
		return name
	}
	runes := []rune(name)
	return "…" + string(runes[len(runes)-width+1:])
}

// elide empties the brackets at a depth of nesting. It leaves a name whose brackets don't pair, as with operator<.
func elide(name, brackets string, at int) string {
	var kept strings.Builder
	depth, start := 0, 0
	for i := range len(name) {
		switch name[i] {
		case brackets[0]:
			if depth++; depth == at {
				kept.WriteString(name[start : i+1])
				start = i + 1
			}
		case brackets[1]:
			if depth--; depth == at-1 && i-start > len("…") {
				kept.WriteString("…")
				start = i
			}
		}
		if depth < 0 {
			return name
		}
	}
	if depth != 0 {
		return name
	}
	return kept.String() + name[start:]
}
