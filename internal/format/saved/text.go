package saved

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/report"
)

// A table is the part of a text report for one event or group.
type table struct {
	*layout
	start int // its first line

	names []string // of its events, if it has a heading
	// The heading rounds the number of samples down, and sums both numbers over a group.
	leastSamples, mostSamples, period uint64
	hasPeriod                         bool
	stable                            bool // it has only rounded shares, and ends with the sum of its small rows

	rows    []row     // of a hierarchy, only the deepest
	parents []rowKeys // by depth: what a row inherits
	margin  int       // of the first row
	last    int       // the line of the last row
	summed  bool      // a stable table's last line was seen
	closed  bool      // something shows that no rows were lost from its end
}

type row struct {
	rowKeys
	figures []figures // by event
}

// A textReader gathers the tables of a text report.
type textReader struct {
	*document
	tables []*table
	pins   []report.Field
	pinned rowKeys
	lost   uint64
	byPerf bool
}

var (
	samplesLine  = pattern(`^Samples: (\d+) ?([KMG]?)\s+of events? '(.*)'`)
	decimalComma = pattern(`(\d),(\d\d?%)`)
	// rowStart tells a damaged row from a warning, or a line of a call graph.
	rowStart = pattern(`^\s*\d+(\.\d+)?%(\s{2,}|\t| *[,;|] *)\S`)
)

func readText(doc *document) (*Input, error) {
	r := &textReader{document: doc, pinned: noKeys}
	titled := slices.ContainsFunc(doc.lines, isHeading)
	for i, line := range doc.lines {
		var err error
		if comment, ok := cutComment(line); ok {
			err = r.readComment(i, comment)
		} else if line != "" && titled {
			err = r.readRow(i, withDecimalPoints(line))
		}
		if err != nil {
			return nil, err
		}
	}
	if !titled {
		if err := r.readUntitled(); err != nil {
			return nil, err
		}
	}
	return r.build()
}

func cutComment(line string) (string, bool) {
	comment, ok := strings.CutPrefix(strings.TrimSpace(line), "#")
	return strings.TrimSpace(comment), ok
}

func isHeading(line string) bool {
	comment, ok := cutComment(line)
	if ok && !samplesLine().MatchString(comment) {
		_, ok = parseTitles(comment)
	}
	return ok
}

func withDecimalPoints(line string) string {
	if !strings.Contains(line, ",") {
		return line
	}
	return decimalComma().ReplaceAllString(line, "$1.$2")
}

// current returns the table that is being read, or an empty one before the first.
func (r *textReader) current() *table {
	if len(r.tables) == 0 {
		return &table{}
	}
	return r.tables[len(r.tables)-1]
}

func (r *textReader) startTable(line int) *table {
	r.current().closed = true
	r.tables = append(r.tables, &table{start: line, parents: []rowKeys{r.pinned}})
	return r.current()
}

func (r *textReader) readComment(i int, comment string) error {
	t := r.current()
	label, value, _ := strings.Cut(comment, ": ")
	if m := samplesLine().FindStringSubmatch(comment); m != nil {
		r.startTable(i).setHeading(m[1], m[2], m[3])
	} else if label == "Event count (approx.)" {
		if t.period, t.hasPeriod = parseCount(strings.Map(withoutGrouping, value)); !t.hasPeriod {
			return lineError(i, "the event count %q is not a whole number", value)
		}
	} else if label == "Event" {
		t = r.startTable(i)
		t.stable, t.names = true, eventsOf(value)
	} else if label == "Total Lost Samples" {
		r.lost, _ = parseCount(value)
	} else if key, ok := report.FieldNamed(label); ok && (key == report.Comm || key == report.DSO || key == report.Symbol) {
		r.pinned.pin(key, value)
		r.pins = append(r.pins, key)
	} else if strings.HasPrefix(comment, "To display the perf.data header") || label == "# captured on" {
		r.byPerf = true
	} else if strings.HasPrefix(comment, "..") && t.layout != nil {
		t.spans = dots().FindAllStringIndex(r.lines[i], maxColumns)
	} else if l, ok := parseTitles(comment); ok {
		if t.layout != nil || t.names == nil {
			t = r.startTable(i)
		}
		t.layout = l
	} else if len(t.rows) > 0 && (comment == "" || comment[0] == '(') { // perf's tip
		t.closed = true
	}
	return nil
}

func withoutGrouping(r rune) rune {
	if strings.ContainsRune(",.' \u202f", r) {
		return -1
	}
	return r
}

func (t *table) setHeading(count, unit, title string) {
	scale := map[string]uint64{"": 1, "K": 1e3, "M": 1e6, "G": 1e9}[unit]
	n, _ := parseCount(count)
	t.leastSamples, t.mostSamples = n*scale, (n+1)*scale-1
	t.names = eventsOf(title)
}

// eventsOf reads the title of an event, or of a group: "name { a, b }" or "a, b".
func eventsOf(title string) []string {
	if _, members, ok := strings.Cut(title, " { "); ok {
		title = strings.TrimSuffix(members, " }")
	}
	return strings.Split(title, ", ")
}

func (r *textReader) readRow(i int, line string) error {
	t := r.current()
	if t.layout == nil {
		if t.names != nil && rowStart().MatchString(line) {
			return lineError(i, "the table's line of column titles is missing")
		}
		return nil
	}
	if t.stable && strings.HasSuffix(line, "%  (smaller rows)") {
		t.summed = true
		return nil
	}
	if len(t.parents) == 1 { // no row yet
		t.events, t.margin = t.countEvents(line), t.marginOf(line)
	}
	const levelIndent = 3
	depth, err := 0, errNotRow
	if len(t.levels) > 1 {
		depth = (t.marginOf(line) - t.margin) / levelIndent
	}
	if depth >= 0 && depth < min(len(t.levels), len(t.parents)) {
		err = t.addRow(i, line, depth)
	}
	switch {
	case err == nil || !rowStart().MatchString(line):
		return nil
	case r.unended && i == len(r.lines)-1:
		return lineError(i, "the report is cut short in the middle of a row")
	}
	return lineError(i, "the row can't be read: %w", err)
}

func (t *table) addRow(i int, line string, depth int) error {
	at, numbers, err := t.parseRow(line, depth, t.parents[depth])
	if err != nil {
		return err
	}
	t.parents, t.last, t.closed = append(t.parents[:depth+1], at), i, false
	if depth == len(t.levels)-1 {
		t.rows = append(t.rows, row{at, numbers})
	}
	return nil
}

// marginOf returns how far a row is set in. Without a separator, numbers are aligned by their ends.
func (t *table) marginOf(line string) int {
	text := strings.TrimLeft(line, " ")
	if t.separator != "" {
		return len(line) - len(text)
	}
	number, _, _ := strings.Cut(text, " ")
	return len(line) - len(text) + len(number)
}

// countEvents returns how many of a group's events have numbers: perf leaves out those without samples.
func (t *table) countEvents(line string) int {
	if len(t.names) < 2 {
		return 1
	}
	most := min(len(t.names), maxColumns)
	for t.events = most; t.events > 0; t.events-- {
		if _, _, err := t.parseRow(line, 0, noKeys); err == nil {
			return t.events
		}
	}
	return most
}
