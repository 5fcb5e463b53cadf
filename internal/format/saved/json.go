package saved

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/format/export"
	"github.com/perfrep/perfrep/report"
)

func readJSON(doc *document) (*Input, error) {
	start, ok := findJSON(doc.lines)
	if !ok {
		return nil, ErrUnknown
	}
	text := strings.Join(doc.lines[start:], "\n")
	// The version comes first, since a newer one may give any member another type.
	var head struct{ Version int }
	if err := decodeJSON(text, start, &head); err != nil {
		return nil, err
	}
	switch {
	case head.Version > export.JSONVersion:
		return nil, fmt.Errorf("the JSON report has version %d, and this perfrep reads up to version %d: upgrade perfrep", head.Version, export.JSONVersion)
	case head.Version < 1:
		return nil, errors.New("the JSON report has no version")
	}
	if err := checkRowCount(text, start); err != nil {
		return nil, err
	}
	var all export.Document
	if err := decodeJSON(text, start, &all); err != nil {
		return nil, err
	}
	if len(all.Tables) == 0 {
		return nil, errors.New("the JSON report has no tables")
	}
	// The keys that are labels have no field in a row, so they take a second reading.
	var loose struct {
		Tables []struct{ Rows []map[string]any }
	}
	if slices.ContainsFunc(all.Tables, func(t export.Table) bool { return len(labelKeys(&t)) > 0 }) {
		if err := decodeJSON(text, start, &loose); err != nil {
			return nil, err
		}
	}
	b := newBuilder("a JSON report", doc.size)
	b.addRecording(&all.Recording)
	for i := range all.Tables {
		if err := b.addJSONTable(&all.Tables[i], func(row int) map[string]any { return loose.Tables[i].Rows[row] }); err != nil {
			return nil, fmt.Errorf("table %d of the JSON report: %w", i+1, err)
		}
	}
	return b.finish(), nil
}

// checkRowCount counts the tables and rows without storing them, since one of
// three bytes would take over a hundred.
func checkRowCount(text string, line int) error {
	var outline struct {
		Tables []struct {
			Rows []struct{} `json:"rows"`
		} `json:"tables"`
	}
	if err := decodeJSON(text, line, &outline); err != nil {
		return err
	}
	count := len(outline.Tables)
	for _, t := range outline.Tables {
		count += len(t.Rows)
	}
	if count > len(text)/len(`{"weights":[{}]}`) {
		return errors.New("the JSON report is damaged: its rows are empty")
	}
	return nil
}

// findJSON returns the line where a report starts. A log above it may hold other JSON.
func findJSON(lines []string) (start int, ok bool) {
	outermost := -1
	for i, line := range lines {
		text := strings.TrimLeft(line, " \t")
		if indent := len(line) - len(text); strings.HasPrefix(text, "{") && (outermost < 0 || indent <= outermost) {
			start, outermost = i, indent
		}
		if outermost >= 0 && strings.Contains(line, `"format"`) && strings.Contains(line, `"`+export.JSONFormat+`"`) {
			return start, true
		}
	}
	return 0, false
}

// decodeJSON decodes the value that text starts with, which is at a line of the input.
func decodeJSON(text string, line int, into any) error {
	err := json.NewDecoder(strings.NewReader(text)).Decode(into)
	lineAt := func(offset int64) int { return line + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return lineError(lineAt(int64(len(text))), "the JSON report is cut short")
	}
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return lineError(lineAt(bad.Offset-1), "the JSON report is damaged: %w", err)
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return lineError(lineAt(bad.Offset), "%s can't be a %s", bad.Field, bad.Value)
	}
	return err
}

func (b *builder) addRecording(r *export.Recording) {
	h := b.Profile.Header
	h.Hostname, h.OSRelease, h.PerfVersion, h.Arch = r.Hostname, r.OSRelease, r.PerfVersion, r.Arch
	h.CPUDesc, h.CPUsOnline, h.MemoryKB, h.Cmdline = r.CPU, r.CPUsOnline, r.MemoryKB, r.Command
	b.Profile.Stats.LostSamples = map[int]uint64{-1: r.LostSamples}
}

func labelKeys(t *export.Table) (keys []report.Field) {
	for key := range report.Fields() {
		if slices.Contains(t.Columns, key.String()) && isLabel(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (b *builder) addJSONTable(t *export.Table, members func(row int) map[string]any) error {
	if len(t.Events) == 0 || len(t.Totals) != len(t.Events) {
		return fmt.Errorf("it has %d events and %d totals", len(t.Events), len(t.Totals))
	}
	first := len(b.Totals)
	for i, name := range t.Events {
		b.addEvent(name, report.Weight{Samples: t.Totals[i].Samples, Period: t.Totals[i].Period})
	}
	labels := labelKeys(t)
	parents := []rowKeys{b.addJSONFields(t)} // by depth: what a row inherits
	for i := range t.Rows {
		row := &t.Rows[i]
		depth := int(row.Depth)
		switch {
		case len(row.Weights) != len(t.Events):
			return fmt.Errorf("row %d has %d weights for %d events", i+1, len(row.Weights), len(t.Events))
		case depth < 0 || depth >= len(parents) || depth >= max(1, len(t.Levels)):
			return fmt.Errorf("row %d can't be at depth %d", i+1, depth)
		}
		at := parents[depth].withJSON(row)
		for _, key := range labels {
			if text, ok := members(i)[key.String()].(string); ok {
				at = at.withLabel(key, text)
			}
		}
		parents = append(parents[:depth+1], at)
		if depth+1 < len(t.Levels) {
			continue
		}
		for event, w := range row.Weights {
			if err := b.addRow(first+event, at, report.Weight{Samples: w.Samples, Period: w.Period, Children: w.Children}); err != nil {
				return err
			}
		}
	}
	return nil
}

// addJSONFields returns the pinned keys. It passes over
// fields that it doesn't know, whose rows are then summed.
func (b *builder) addJSONFields(t *export.Table) rowKeys {
	for _, name := range slices.Concat(t.Columns, slices.Concat(t.Levels...)) {
		if f, ok := report.FieldNamed(name); ok {
			b.addField(f)
		}
	}
	pinned := noKeys
	for name, value := range t.Pinned {
		if f, ok := report.FieldNamed(name); ok {
			b.addField(f)
			pinned.pin(f, value)
		}
	}
	return pinned
}

func (p rowKeys) withJSON(row *export.Row) rowKeys {
	override(&p.comm, row.Comm)
	override(&p.thread, (*report.Task)(row.Thread))
	override(&p.process, (*report.Task)(row.Process))
	override(&p.cpu, row.CPU)
	override(&p.dso, row.DSO)
	override(&p.srcline, row.SourceLine)
	override(&p.srcfile, row.SourceFile)
	if row.SymbolOffset != nil {
		p = p.withSymbolOffset(*row.SymbolOffset)
	}
	if row.Symbol != nil {
		p.symbol, p.level, p.inlined = cmp.Or(*row.Symbol, row.Address), cmp.Or(row.Level, ".")[0], row.Inlined
	}
	return p
}

func override[T any](to, from *T) {
	if from != nil {
		*to = *from
	}
}
