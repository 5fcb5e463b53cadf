package flame

import (
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/stable"
)

// shorten fits a name into columns. It gives up generic arguments first, then
// the trait and the outer scopes, and the end of the function's own name last.
func shorten(name string, columns int) string {
	const longestRead = 4096
	if name = printable.String(fit(name, longestRead)); fit(name, columns) == name {
		return name
	}
	if strings.Contains(name, "<") {
		name = withoutTrait(stable.ShortSymbol(name))
	}
	isGo := strings.Index(name, "/") > 0 || strings.HasPrefix(name, "runtime.")
	for fit(name, columns) != name {
		inner := withoutOuterScope(name)
		if inner == "" {
			break
		}
		name = inner
	}
	if _, function, found := strings.Cut(name, "."); found && isGo && fit(name, columns) != name {
		name = function
	}
	return fit(name, columns)
}

// withoutTrait turns Rust's <Type as Trait>::method into Type::method.
func withoutTrait(name string) string {
	inside, method, found := strings.Cut(name, ">::")
	if !found || !strings.HasPrefix(inside, "<") {
		return name
	}
	self, _, _ := strings.Cut(inside[1:], " as ")
	return self + "::" + method
}

// withoutOuterScope returns "" if what would be left tells nothing, as a closure alone does.
func withoutOuterScope(name string) string {
	scoped, _, _ := strings.Cut(name, "(")
	for _, separator := range []string{"::", "/"} {
		if i := strings.Index(scoped, separator); i >= 0 {
			if inner := name[i+len(separator):]; !strings.HasPrefix(inner, "{") && !strings.HasPrefix(inner, "operator") {
				return inner
			}
			break
		}
	}
	return ""
}

// fit cuts text to columns, with an ellipsis.
func fit(text string, columns int) string {
	const firstWide = 0x2e80 // from here on, most letters take two columns
	used, cut := 0, 0
	for i, r := range text {
		if used < columns {
			cut = i
		}
		if used++; r >= firstWide {
			used++
		}
		if used > columns {
			return text[:cut] + "…"
		}
	}
	return text
}
