package report

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/text/stable"
	"github.com/perfrep/perfrep/internal/text/suggest"
)

// A nameSet is the names that a filter's list stands for. An empty list stands for all.
type nameSet struct {
	exact map[string]bool
	globs []string
	// normalize, unless nil, gives a name's stable form. Names that share it match alike.
	normalize func(string) string
}

// newNameSet reads each item that has a wildcard as a glob, unless it is one
// of the known names, as "operator*" may be.
func newNameSet(items, known []string, normalize func(string) string) nameSet {
	s := nameSet{exact: make(map[string]bool, len(items)), normalize: normalize}
	for _, item := range items {
		if strings.ContainsAny(item, "*?") && !slices.Contains(known, item) {
			s.globs = append(s.globs, item)
		}
		if normalize != nil {
			// So "libfoo-*.so" finds a name that was saved without its hash.
			item = normalize(strings.Replace(item, "-*", "", 1))
		}
		s.exact[item] = true
	}
	return s
}

// has reports whether the set has a thing that goes by two names.
func (s nameSet) has(name, alias string) bool {
	return len(s.exact) == 0 || s.hasName(name) || s.hasName(alias)
}

// hasFile reports whether the set has a file, which may be nil, by any of its names. Stable names are short already.
func (s nameSet) hasFile(f *dso.File) bool {
	name, path := fileNames(f)
	return s.has(name, path) || s.normalize == nil && (s.hasShortNameOf(name) || s.hasShortNameOf(path))
}

func (s nameSet) hasName(name string) bool {
	return s.matches(name) || s.normalize != nil && s.matches(s.normalize(name))
}

func (s nameSet) matches(name string) bool {
	return s.exact[name] || name != "" && slices.ContainsFunc(s.globs, func(glob string) bool { return matchGlob(glob, name) })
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

// expandShortNames replaces each item that matches none of the known files by those that it is short for, if any.
func expandShortNames(items, known []string) (expanded []string) {
	for _, item := range items {
		set, meant := newNameSet([]string{item}, nil, nil), []string(nil)
		if !slices.ContainsFunc(known, set.hasName) {
			meant = slices.DeleteFunc(slices.Clone(known), func(file string) bool { return !set.hasShortNameOf(file) })
		}
		if len(meant) == 0 {
			meant = []string{item}
		}
		expanded = append(expanded, meant...)
	}
	return expanded
}

// hasShortNameOf reports whether the set has a file's stable name, its soname, or the name that it is linked by.
func (s nameSet) hasShortNameOf(file string) bool {
	short := stable.File(file)
	if short == file {
		return false
	}
	name := strings.TrimSuffix(file, " (deleted)")
	for !s.matches(name) && strings.Contains(path.Base(name), ".so.") {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return s.matches(name) || s.matches(short)
}

// firstUnknown returns the first item that stands for none of the known names.
func firstUnknown(items, known []string, normalize func(string) string) (string, bool) {
	for _, item := range items {
		if !slices.ContainsFunc(known, newNameSet([]string{item}, nil, normalize).hasName) {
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
