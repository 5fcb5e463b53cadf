package tui

import (
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/report"
)

func functionName(loc *report.Location) string {
	switch {
	case loc.Inlined:
		return loc.String() + " (inlined)"
	case loc.Name != "" && loc.Offset != 0: // under --verbose
		return fmt.Sprintf("%s at %#x", loc.Name, uint64(loc.Offset))
	}
	return loc.String()
}

// shorten puts ~ in place of leading namespaces and of a package's folders, until
// a name fits. Cutting its end instead would leave a column of the same prefix.
// The separator stays, or else Foo::Foo would read as the destructor ~Foo.
func shorten(name string, width int) string {
	for rest := name; widthOf(name) > width; {
		i := strings.IndexAny(rest, "/:<[( ")
		if i < 0 || rest[i] != '/' && !strings.HasPrefix(rest[i:], "::") {
			break
		}
		name, rest = "~"+rest[i:], strings.TrimPrefix(rest[i+1:], ":")
	}
	return name
}

// shortenUnmarked is shorten without the ~ and its separator.
func shortenUnmarked(name string, width int) string {
	return strings.TrimPrefix(strings.TrimPrefix(shorten(name, width), "~::"), "~/")
}
