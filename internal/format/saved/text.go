package saved

import (
	"cmp"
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

	rows    []row   // of a hierarchy, only the deepest
	parents []place // by depth: what a row inherits
	margin  int     // of the first row
	last    int     // the line of the last row
	summed  bool    // a stable table's last line was seen
	closed  bool    // something shows that no rows were lost from its end
}

type row struct {
	place
	figures []figures // by event
}

// A textReader gathers the tables of a text report.
type textReader struct {
	*document
	tables []*table
	pins   []report.Field
	pinned place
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
	r := &textReader{document: doc, pinned: nowhere}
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
	r.tables = append(r.tables, &table{start: line, parents: []place{r.pinned}})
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
		if _, _, err := t.parseRow(line, 0, nowhere); err == nil {
			return t.events
		}
	}
	return most
}

func (r *textReader) build() (*Input, error) {
	b := newBuilder("a text report", r.size)
	b.Profile.Stats.LostSamples = map[int]uint64{-1: r.lost}
	for _, key := range r.pins {
		b.addField(key)
	}
	for _, t := range r.tables {
		if err := r.checkEnd(t, b); err != nil {
			return nil, err
		}
		names, err := t.eventNames()
		if err != nil {
			return nil, err
		}
		for _, f := range slices.Concat(t.levels...) {
			if f != ignored {
				b.addField(f)
			}
		}
		weights, totals, uncounted := t.weigh()
		b.Uncounted = cmp.Or(b.Uncounted, uncounted)
		for e, name := range names {
			event := b.addEvent(name, totals[e])
			for i, row := range t.rows {
				if err := b.addRow(event, row.place, weights[e][i]); err != nil {
					return nil, err
				}
			}
		}
	}
	return b.finish(), nil
}

// eventNames returns a name for each event that has numbers.
func (t *table) eventNames() ([]string, error) {
	names := t.names
	if names == nil {
		return []string{""}, nil
	}
	if t.events = cmp.Or(t.events, len(names)); t.events < len(names) {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasPrefix(name, "dummy") })
	}
	if t.events != len(names) {
		return nil, lineError(t.start, "the group has %d events, but its rows have numbers for %d and don't say which: save it with --no-group", len(t.names), t.events)
	}
	return names, nil
}

// checkEnd looks for rows that were lost. A report doesn't say that a filter or
// a limit hid some, so the shares alone can't tell. perf follows a table with
// blank lines, but perfrep doesn't.
func (r *textReader) checkEnd(t *table, b *builder) error {
	const largeShare = whole / 100
	if t.stable {
		if t.layout == nil || !t.summed {
			return lineError(max(t.start, t.last), "the table lacks its last line, (smaller rows): the report is cut short")
		}
		return nil
	}
	if t.layout == nil || len(t.rows) == 0 && !t.closed && (len(r.tables) == 1 || t.start+8 > len(r.lines) && r.lines[len(r.lines)-1] != "") {
		return lineError(len(r.lines)-1, "the report ends before the rows of its table: it is cut short, or a filter hid them all")
	}
	shown, complete := t.shown()
	tail := r.lines[min(max(t.last, t.start)+1, len(r.lines)):]
	if complete || t.closed || len(t.rows) == 0 || len(tail) > 1 && tail[len(tail)-1] == "" && tail[len(tail)-2] == "" {
		return nil
	}
	lacking := lineError(t.last, "the rows end here, at %.2f%% of the total", shown*100)
	last := t.rows[len(t.rows)-1].figures[0]
	switch {
	case r.unended && t.last == len(r.lines)-1:
		return explain(lacking, "and without a line break: the report is cut short")
	case r.byPerf && !slices.Contains(tail, ""):
		return explain(lacking, "and without perf's closing lines: the report is cut short")
	case len(r.pins) > 0:
	case max(last[report.Overhead], last[report.Children]) >= largeShare:
		b.Uncounted = explain(lacking, "so rows of 1% or more may have been cut off or hidden: save the whole report, or use --format json")
	default:
		b.Partial = explain(lacking, "so the rest were hidden by a filter or a limit, or cut off")
	}
	return nil
}
