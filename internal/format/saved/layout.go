package saved

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/report"
)

// ignored stands for any column that perfrep doesn't have, such as IPC.
const ignored = report.Field(255)

// A layout is the columns of a text table.
type layout struct {
	// levels has the columns of each depth of a hierarchy, or just those of a flat table.
	levels    [][]report.Field
	separator string  // of -t; empty where blanks divide the columns
	spans     [][]int // where the line of dots has each column
	events    int     // the numbers in each column of figures
}

var titles = []struct {
	title string
	field report.Field
}{
	{"Overhead", report.Overhead}, {"Self", report.Overhead}, {"Children", report.Children},
	{"Samples", report.Samples}, {"Period", report.Period},
	{"Command", report.Comm}, {"Pid:Command", report.Thread}, {"Tid:Command", report.Thread}, {"Tgid:Command", report.Process},
	{"Thread", report.Comm}, {"Process", report.Comm}, // a stable report has only their names
	{"Shared Object", report.DSO}, {"Symbol", report.Symbol}, {"CPU", report.CPU},
	{"Source:Line", report.SourceLine}, {"Source File", report.SourceFile},
}

// fieldTitled also knows a key's title that -w has cut.
func fieldTitled(title string) report.Field {
	title = strings.TrimSpace(title)
	for _, t := range titles {
		if t.title == title || t.field.IsKey() && title != "" && strings.HasPrefix(t.title, title) {
			return t.field
		}
	}
	for key := range report.Fields() {
		if key.Title() == title && isLabel(key) {
			return key
		}
	}
	return ignored
}

var (
	gap = pattern(`\s{2,}|\t`)
	// titleSeparator is the text between the first two titles, which may be cut.
	titleSeparator = pattern(`^(?:[A-Za-z]+(?:[ :][A-Za-z]+)?) *([^A-Za-z ]+)`)
	// groupMembers follows the title of a share in a stable report.
	groupMembers = pattern(` \([^()]*\)`)
	dots         = pattern(`\.+`)
)

// parseTitles reads a comment, if it is the titles of a table.
func parseTitles(comment string) (*layout, bool) {
	l := &layout{levels: [][]report.Field{nil}}
	comment = groupMembers().ReplaceAllString(comment, "")
	words := gap().Split(comment, -1)
	if m := titleSeparator().FindStringSubmatch(comment); m != nil && !strings.Contains(comment, "Samples:") && fieldTitled(strings.TrimSuffix(m[0], m[1])) != ignored {
		if m[1] != ":" || !strings.HasSuffix(m[0], "id:") {
			l.separator, words = m[1], strings.Split(comment, m[1])
		}
	}
	for _, word := range words[:len(words)-1] {
		l.levels[0] = append(l.levels[0], fieldTitled(word))
	}
	// The last title of a hierarchy is like "Command+Shared Object / Symbol".
	figures := l.levels[0]
	l.levels = nil
	for level := range strings.SplitSeq(words[len(words)-1], " / ") {
		columns := slices.Clone(figures)
		for word := range strings.SplitSeq(level, "+") {
			columns = append(columns, fieldTitled(word))
		}
		if l.levels = append(l.levels, columns); len(columns) > maxColumns || len(l.levels) > maxColumns {
			return nil, false
		}
	}
	return l, slices.ContainsFunc(l.levels[0], isFigure) && len(l.levels[0]) > 1
}

// maxColumns is more than any report has, and bounds the work for each line.
const maxColumns = 64

func isFigure(f report.Field) bool { return !f.IsKey() }
func isShare(f report.Field) bool  { return f == report.Overhead || f == report.Children }

func (l *layout) has(f report.Field) bool {
	return slices.ContainsFunc(l.levels, func(columns []report.Field) bool { return slices.Contains(columns, f) })
}
