package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfrep/perfrep/internal/suggest"
)

// A nameSet is the names that a filter's list stands for. An empty list stands for all.
type nameSet struct {
	exact map[string]bool
	globs []string
}

// newNameSet reads each item that has a wildcard as a glob, unless it is one
// of the known names, as "operator*" may be.
func newNameSet(items, known []string) nameSet {
	s := nameSet{exact: make(map[string]bool, len(items))}
	for _, item := range items {
		s.exact[item] = true
		if strings.ContainsAny(item, "*?") && !slices.Contains(known, item) {
			s.globs = append(s.globs, item)
		}
	}
	return s
}

// has reports whether the set has a thing that goes by two names.
func (s nameSet) has(name, alias string) bool {
	if len(s.exact) == 0 || s.exact[name] || s.exact[alias] {
		return true
	}
	return slices.ContainsFunc(s.globs, func(glob string) bool {
		return name != "" && matchGlob(glob, name) || alias != "" && matchGlob(glob, alias)
	})
}

// single returns the set's name if it can have only one.
func (s nameSet) single() (string, bool) {
	if len(s.exact) == 1 && len(s.globs) == 0 {
		for name := range s.exact {
			return name, true
		}
	}
	return "", false
}

// matchGlob knows only * and ?. Unlike path.Match it gives no meaning to
// brackets, slashes or backslashes: "[kernel.kallsyms]" is a name.
func matchGlob(glob, name string) bool {
	g, n := 0, 0
	star, resume := -1, 0 // the last * seen, and the end of what it has taken
	for n < len(name) {
		switch {
		case g < len(glob) && glob[g] == '*':
			star, resume = g, n
			g++
		case g < len(glob) && glob[g] == '?':
			_, size := utf8.DecodeRuneInString(name[n:])
			g, n = g+1, n+size
		case g < len(glob) && glob[g] == name[n]:
			g, n = g+1, n+1
		case star >= 0:
			_, size := utf8.DecodeRuneInString(name[resume:])
			resume += size
			g, n = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(glob[g:], "*") == ""
}

// firstUnknown returns the first item that stands for none of the known names.
func firstUnknown(items, known []string) (string, bool) {
	for _, item := range items {
		if !slices.ContainsFunc(known, func(name string) bool { return matchGlob(item, name) }) {
			return item, true
		}
	}
	return "", false
}

// noMatch is the error for a filter that names no such thing as what.
func noMatch(what, item string, known []string) error {
	const listed = 5
	var hint strings.Builder
	for i, name := range suggest.Nearest(strings.Trim(item, "*"), known, listed) {
		if i == 0 {
			hint.WriteString("; the nearest are ")
		} else {
			hint.WriteString(", ")
		}
		fmt.Fprintf(&hint, "%q", name)
	}
	return fmt.Errorf("no %s matches %q%s", what, item, &hint)
}
