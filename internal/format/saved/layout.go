package saved

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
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

// verboseAddress is what -v puts before a symbol: its address and its source.
var verboseAddress = pattern(`(0x[0-9a-f]+|\b0) +[^ ] (\[[.kguH]\] )`)

// cut divides a line into a cell for each column, or returns nil.
func (l *layout) cut(line string, columns []report.Field) []string {
	if l.separator != "" {
		cells := strings.Split(line, l.separator)
		if len(cells) == len(columns)-1 && columns[len(cells)] == report.SourceFile { // an empty cell after a tab
			cells = append(cells, "")
		}
		if len(cells) != len(columns) {
			return nil
		}
		return cells
	}
	if cells := l.cutAtGaps(withoutAddress(line), columns); cells != nil {
		return cells
	}
	return l.cutBySpans(line, len(columns))
}

func withoutAddress(text string) string {
	if m := verboseAddress().FindStringSubmatchIndex(text); m != nil {
		return text[:m[0]] + text[m[4]:]
	}
	return text
}

// cutAtGaps goes by runs of blanks, since names and numbers can overflow their columns.
func (l *layout) cutAtGaps(rest string, columns []report.Field) []string {
	cells := make([]string, len(columns))
	for i, f := range columns {
		rest = strings.TrimLeft(rest, " \t")
		end := 0
		if isFigure(f) { // a group's numbers may have just one blank between them
			for range l.events - 1 {
				end += strings.IndexByte(rest[end:], ' ') + 1
				end = len(rest) - len(strings.TrimLeft(rest[end:], " "))
			}
		}
		if at := gap().FindStringIndex(rest[end:]); at != nil {
			end += at[0]
		} else {
			end = len(rest)
		}
		if cells[i], rest = rest[:end], rest[end:]; end == 0 {
			return nil
		}
	}
	if rest != "" && columns[len(columns)-1] != ignored {
		return nil
	}
	return cells
}

// cutBySpans is for a line with an empty cell, or a name that has a run of blanks.
func (l *layout) cutBySpans(line string, n int) []string {
	if len(l.spans) != n || len(l.levels) > 1 {
		return nil
	}
	cells := make([]string, n)
	for i := n - 1; i >= 0; i-- {
		start := min(l.spans[i][0], len(line))
		if i == 0 {
			start = 0
		}
		if start > 0 && start < len(line) && line[start-1] != ' ' {
			return nil
		}
		line, cells[i] = line[:start], line[start:]
	}
	return cells
}

// figures is a row's numbers for one event, by field. Shares are in millionths of a percent.
type figures [report.Children + 1]uint64

// whole is a share of 100%.
const whole = 100_000_000

var errNotRow = errors.New("it doesn't fit the table's columns")

// parseRow reads a row at a depth. at has the keys that it inherits.
func (l *layout) parseRow(line string, depth int, at place) (place, []figures, error) {
	columns := l.levels[depth]
	cells := l.cut(line, columns)
	if cells == nil {
		return at, nil, errNotRow
	}
	var numbers []figures
	for i, f := range columns {
		cell := strings.TrimSpace(cells[i])
		if f.IsKey() {
			if !at.set(f, cell) {
				return at, nil, fmt.Errorf("%q is no %s", cell, f)
			}
			continue
		}
		words := strings.Fields(cell)
		if len(words) != l.events {
			return at, nil, errNotRow
		}
		if numbers == nil {
			numbers = make([]figures, l.events)
		}
		for event, word := range words {
			var ok bool
			if numbers[event][f], ok = parseFigure(f, word); !ok {
				return at, nil, fmt.Errorf("%q is no %s", word, f)
			}
		}
	}
	return at, numbers, nil
}

func parseFigure(f report.Field, word string) (uint64, bool) {
	if !isShare(f) {
		return parseCount(word)
	}
	share, ok := parseMillionths(word)
	return share, ok && strings.HasSuffix(word, "%") && share <= 100*whole || word == "N/A"
}

// set reads a key's cell, and reports whether it has the key's form.
func (p *place) set(key report.Field, cell string) bool {
	switch key {
	case report.Comm:
		p.comm = cell
	case report.Thread:
		return parseTask(&p.thread, cell)
	case report.Process:
		return parseTask(&p.process, cell)
	case report.DSO:
		p.dso = cell
	case report.Symbol:
		cell, p.inlined = strings.CutSuffix(withoutAddress(cell), " (inlined)")
		if hasLevel(cell) {
			p.level, cell = cell[1], cell[len("[.] "):]
		}
		p.symbol = cell
	case report.CPU:
		cpu, err := strconv.ParseInt(cell, 10, 32)
		p.cpu = int32(cpu)
		return err == nil
	case report.SourceLine:
		p.srcline = strings.TrimSuffix(cell, " (inlined)")
	case report.SourceFile:
		p.srcfile = cell
		return true
	case ignored:
	default:
		*p = p.withLabel(key, cell)
	}
	return cell != ""
}

func hasLevel(cell string) bool {
	return len(cell) > len("[.] ") && cell[0] == '[' && cell[2:4] == "] "
}

func parseTask(task *report.Task, cell string) bool {
	number, name, _ := strings.Cut(cell, ":")
	id, err := strconv.ParseInt(number, 10, 32)
	*task = report.Task{ID: int32(id), Name: name}
	return err == nil
}
