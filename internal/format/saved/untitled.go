package saved

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/report"
)

var (
	// untitledRow is shares, perhaps counts, and then keys.
	untitledRow  = pattern(`^\s*((?:\d+(?:\.\d+)?%\s*[,;|]?\s*)+)((?:(?:0|[1-9]\d*)(?:\s{2,}|\t|\s*[,;|]\s*))*)(\S.*)$`)
	rowSeparator = pattern(`%[ ]*([,;|\t])`)
	taskCell     = pattern(`^-?\d+:`)
	cpuCell      = pattern(`^-?\d{3,4}$`)
	srclineCell  = pattern(`^\S+:\d+$`)
)

// readUntitled reads a report that -q left without headings.
func (r *textReader) readUntitled() error {
	var lines []int
	for i, line := range r.lines {
		if rowStart().MatchString(withDecimalPoints(line)) {
			lines = append(lines, i)
		}
	}
	if len(lines) == 0 {
		return ErrUnknown
	}
	l, err := r.guessLayout(lines)
	if err != nil {
		return err
	}
	for n, i := range lines {
		line := withDecimalPoints(r.lines[i])
		_, numbers, err := l.parseRow(line, 0, noKeys)
		if err != nil {
			return lineError(i, "the row is unlike the first, and no titles tell the columns: save the report without -q")
		}
		// Another event's table starts after two blank lines, with its largest row.
		if first := l.levels[0][0]; n == 0 || r.lines[i-1] == "" && r.lines[max(0, i-2)] == "" &&
			numbers[0][first] > r.current().rows[len(r.current().rows)-1].figures[0][first] {
			r.startTable(i).layout = l
		}
		if err := r.current().addRow(i, line, 0); err != nil {
			return lineError(i, "%w", err)
		}
		if row := numbers[0]; l.has(report.Children) && row[report.Children] < row[report.Overhead] {
			return lineError(i, "the shares aren't Children and Self, and no titles name their events: save the report without -q")
		}
	}
	return nil
}

// guessLayout tells the columns by what the rows at some lines hold.
func (r *textReader) guessLayout(lines []int) (*layout, error) {
	first := withDecimalPoints(r.lines[lines[0]])
	m := untitledRow().FindStringSubmatch(first)
	if m == nil {
		return nil, ErrUnknown
	}
	l := &layout{events: 1}
	split := func(keys string) []string { return gap().Split(withoutAddress(keys), maxColumns) }
	if sep := rowSeparator().FindStringSubmatch(first); sep != nil {
		l.separator = sep[1]
		split = func(keys string) []string { return strings.SplitN(keys, l.separator, maxColumns) }
	}
	shares, counts := strings.Count(m[1], "%"), len(strings.FieldsFunc(m[2], func(r rune) bool { return r < '0' || r > '9' }))
	if shares > 2 || counts > 2 {
		return nil, lineError(lines[0], "the numbers are those of a group, and no titles name its events: save the report without -q")
	}
	// A lone count may be either. As a period it gives the shares, and claims no samples.
	columns := slices.Concat([]report.Field{report.Children, report.Overhead}[2-shares:], []report.Field{report.Samples, report.Period}[2-counts:])

	cells := make([][]string, len(split(m[3]))) // by column
	for _, i := range lines {
		if m := untitledRow().FindStringSubmatch(withDecimalPoints(r.lines[i])); m != nil {
			for column, cell := range split(m[3]) {
				if column < len(cells) {
					cells[column] = append(cells[column], strings.TrimSpace(cell))
				}
			}
		}
	}
	keys, ok := r.guessKeys(cells)
	switch {
	case !ok && len(lines) < 3 && len(r.lines) > 10: // a log that mentions a percentage
		return nil, ErrUnknown
	case !ok:
		return nil, lineError(lines[0], "the names could be commands or files, and no titles tell: save the report without -q")
	}
	l.levels = [][]report.Field{append(columns, keys...)}
	return l, nil
}

func (r *textReader) guessKeys(columns [][]string) (keys []report.Field, ok bool) {
	var unclear []int
	for i, cells := range columns {
		all := func(is func(string) bool) bool {
			return !slices.ContainsFunc(cells, func(cell string) bool { return !is(cell) })
		}
		key := ignored
		switch {
		case hasLevel(withoutAddress(cells[0])):
			key = report.Symbol
		case all(func(cell string) bool { return cell == "-" }): // IPC, when there is none
		case all(taskCell().MatchString):
			key = report.Thread
		case all(cpuCell().MatchString):
			key = report.CPU
		case !slices.Contains(keys, report.DSO) && slices.ContainsFunc(cells, looksLikeFile):
			key = report.DSO
		case slices.ContainsFunc(cells, srclineCell().MatchString) && !slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "/") }):
			key = report.SourceLine
		default:
			unclear = append(unclear, i)
		}
		keys = append(keys, key)
	}
	// The rest must be just what the default keys still lack.
	lacking := slices.DeleteFunc([]report.Field{report.Comm, report.DSO}, func(f report.Field) bool {
		return slices.Contains(keys, f) || slices.Contains(r.pins, f)
	})
	if len(unclear) > 0 && len(unclear) != len(lacking) {
		return nil, false
	}
	for n, i := range unclear {
		keys[i] = lacking[n]
	}
	return keys, true
}
