package saved

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/report"
)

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
func (l *layout) parseRow(line string, depth int, at rowKeys) (rowKeys, []figures, error) {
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
func (p *rowKeys) set(key report.Field, cell string) bool {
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
