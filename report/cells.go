package report

import (
	"cmp"
	"math"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/internal/text/printable"
)

// perf's widths, in bytes.
const (
	percentWidth = 8
	countWidth   = 12
	taskIDWidth  = 7
	addressWidth = len("0x0123456789abcdef")
	levelWidth   = len("[.] ")
	verboseWidth = addressWidth + len(" ! ")
	// unresolvedDSOWidth is the least width of the DSO column once a row has no symbol.
	unresolvedDSOWidth = 16
)

// measure sets the width of each key's column, and of each event's part of a figure's.
func (t *textTable) measure() {
	for f, info := range knownFields() {
		if t.widths[f] = len(info.perfTitle); Field(f).isShare() {
			t.widen(Field(f), percentWidth)
		}
	}
	t.widths[Samples], t.widths[Period] = countWidth, countWidth

	unresolved := false
	var mu sync.Mutex
	_ = parallel.Each(t.rowCount()+len(t.belowLimit), func(from, to int) error {
		widths, lacksSymbol := t.measureRows(from, to)
		mu.Lock()
		defer mu.Unlock()
		for f, width := range widths {
			t.widen(Field(f), width)
		}
		unresolved = unresolved || lacksSymbol
		return nil
	})
	if unresolved && t.Separator == "" && len(t.Widths) == 0 && len(t.report.options.Filter.DSOs) == 0 {
		t.widen(DSO, unresolvedDSOWidth)
	}
	for _, f := range t.report.Columns {
		if width := t.Widths[f]; width > 0 && f.IsKey() {
			t.widths[f] = width
		} else {
			t.widen(f, width)
		}
	}
}

// measureRows returns the width that each key needs, and whether a row has no symbol.
func (t *textTable) measureRows(from, to int) (widths [maxFields]int, lacksSymbol bool) {
	var cell []byte
	var scratch Row
	for i := from; i < to; i++ {
		row := t.rowInAnyOrder(i, &scratch)
		for _, key := range t.keys[row.Depth] {
			if width := fieldInfos[key].width; width != nil {
				widths[key] = max(widths[key], width(row, t))
			} else {
				cell = t.appendKey(cell[:0], row, key)
				widths[key] = max(widths[key], len(cell))
			}
		}
		lacksSymbol = lacksSymbol || row.Symbol != nil && row.Symbol.Name == ""
	}
	return widths, lacksSymbol
}

func (t *textTable) widen(f Field, width int) { t.widths[f] = max(t.widths[f], width) }

func (t *textTable) columnWidth(f Field) int {
	if f.IsKey() {
		return t.widths[f]
	}
	return t.widths[f] * len(t.Events)
}

// appendFigureCell appends a figure for each event. They are aligned to the
// right, or with a separator packed to the left.
func (t *textTable) appendFigureCell(b []byte, row *Row, f Field) []byte {
	width := 0
	var buffer [32]byte
	weights, totals := t.weightsFor(row, f)
	for event, weight := range weights {
		var figure []byte
		var begin, end string
		if f.isShare() {
			percent := weight.share(f, totals[event])
			figure = appendPercent(buffer[:0], percent)
			begin, end = t.colorOf(percent)
		} else {
			figure = strconv.AppendUint(buffer[:0], weight.amount(f), 10)
		}
		padding := 1
		if t.Separator == "" {
			padding = max(1, t.widths[f]-len(figure))
		}
		b = append(append(appendSpaces(append(b, begin...), padding), figure...), end...)
		width += padding + len(figure)
	}
	return appendSpaces(b, t.columnWidth(f)-width)
}

// colorOf returns what goes before and after a share: perf's red from 5%, and its green above 0.5%.
func (o *TextOptions) colorOf(percent float64) (begin, end string) {
	switch {
	case !o.Color || percent <= 0.5:
		return "", ""
	case percent < 5:
		return "\x1b[32m", "\x1b[m"
	}
	return "\x1b[31m", "\x1b[m"
}

// appendPercent appends what "%.2f%%" prints.
func appendPercent(b []byte, percent float64) []byte {
	scaled := percent * 100
	rounded := math.Floor(scaled + 0.5)
	// Near a half, the error of the multiplication could decide the last digit.
	if math.Abs(scaled-rounded) > 0.499999 || scaled > 1e6 {
		return append(strconv.AppendFloat(b, percent, 'f', 2, 64), '%')
	}
	n := uint64(rounded)
	return append(strconv.AppendUint(b, n/100, 10), '.', '0'+byte(n/10%10), '0'+byte(n%10), '%')
}

func (t *textTable) appendKeyCell(b []byte, row *Row, f Field, last bool) []byte {
	start := len(b)
	b = t.appendKey(b, row, f)
	end := start + t.widths[f]
	if len(b) > end && t.mayCut(row, f) {
		cut := end
		for cut > start && !utf8.RuneStart(b[cut]) {
			cut--
		}
		b = b[:cut]
	}
	if !last {
		b = appendSpaces(b, end-len(b))
	}
	if t.Separator != "" {
		for i := start; i < len(b); i++ {
			if b[i] == t.Separator[0] {
				b[i] = '.'
			}
		}
	}
	return b
}

// mayCut reports whether a key is cut to its column. A number never is.
func (t *textTable) mayCut(row *Row, f Field) bool {
	isNumber := fieldInfos[f].isNumber
	return f == Comm || t.Widths[f] > 0 && (isNumber == nil || !isNumber(row))
}

func (t *textTable) appendKey(b []byte, row *Row, f Field) []byte {
	if cell := fieldInfos[f].cell; cell != nil {
		return cell(b, row, t)
	}
	return append(b, printable.String(row.Text(f))...)
}

func cpuCell(b []byte, row *Row, t *textTable) []byte {
	cpu := int64(row.CPU)
	if cpu < 0 {
		b, cpu = append(b, '-'), -cpu
	}
	return appendDigits(b, uint64(cpu), 10, t.widths[CPU])
}

func symbolWidth(row *Row, t *textTable) int {
	switch loc := row.Symbol; {
	case loc.Name == "":
		return levelWidth + addressWidth
	case t.report.options.Verbose:
		return verboseWidth + levelWidth + len(loc.printableName())
	default:
		return levelWidth + len(loc.printableName())
	}
}

// offsetCell gives an address as many digits as perf does: those that fill its title, or a fixed width.
func offsetCell(b []byte, row *Row, t *textTable) []byte {
	loc := &row.namedFrame().location
	const overhang = 5 // perf's
	end := len(b) + t.Widths[SymbolOffset] + overhang
	b = append(b, '[', loc.Level, ']', ' ')
	if loc.Name == "" {
		return appendAddress(b, uint64(loc.Offset), cmp.Or(t.Widths[SymbolOffset], len(SymbolOffset.Title()))-levelWidth)
	}
	b = appendInlined(appendOffset(append(b, loc.printableName()...), &row.names.profile.Frames[row.frame]), loc)
	if t.Separator == "" || t.Widths[SymbolOffset] == 0 { // perf cuts this column only beside a separator
		return b
	}
	for end < len(b) && !utf8.RuneStart(b[end]) {
		end--
	}
	return b[:min(len(b), end)]
}

func appendTask(b []byte, task *Task) []byte {
	var buffer [16]byte
	id := strconv.AppendInt(buffer[:0], int64(task.ID), 10)
	b = append(appendSpaces(b, taskIDWidth-len(id)), id...)
	return append(append(b, ':'), printable.String(task.Name)...)
}

func symbolCell(b []byte, row *Row, t *textTable) []byte {
	loc := row.Symbol
	if t.report.options.Verbose {
		end := len(b) + addressWidth
		b = appendAddress(b, uint64(loc.Offset), 1)
		b = append(appendSpaces(b, end-len(b)), ' ', loc.source, ' ')
	}
	b = append(b, '[', loc.Level, ']', ' ')
	if loc.Name == "" {
		return appendAddress(b, uint64(loc.Offset), 16)
	}
	return appendInlined(append(b, loc.printableName()...), loc)
}

func appendInlined(b []byte, loc *Location) []byte {
	if loc.Inlined {
		return append(b, " (inlined)"...)
	}
	return b
}

// appendAddress follows C's "%#.*x", which gives zero no prefix.
func appendAddress(b []byte, address uint64, digits int) []byte {
	if address != 0 {
		b = append(b, "0x"...)
	}
	return appendDigits(b, address, 16, digits)
}

// appendDigits appends n with leading zeros up to a number of digits.
func appendDigits(b []byte, n uint64, base, digits int) []byte {
	var buffer [20]byte
	text := strconv.AppendUint(buffer[:0], n, base)
	for range digits - len(text) {
		b = append(b, '0')
	}
	return append(b, text...)
}

// appendSpaces appends n spaces, or none if n is negative.
func appendSpaces(b []byte, n int) []byte {
	const spaces = "                                "
	for ; n > 0; n -= len(spaces) {
		b = append(b, spaces[:min(n, len(spaces))]...)
	}
	return b
}
