package tracefmt

import (
	"strings"
	"sync"
)

// Limits on one format.
const (
	maxFormatSize = 256 << 10
	maxFields     = 256
)

// maxText is the length after which no more fields of a sample are printed.
const maxText = 256 << 10

// An Event is a tracepoint. Its methods take the raw data of one of its samples.
type Event struct {
	// Fields are in the order of the format, without the common_ ones that all tracepoints have.
	Fields []*Field

	formats      *Formats
	system, name string
	source       []byte // the format file, after its ID
	compiled     sync.Once
	common       []*Field
	printFormat  []conversion // nil if it isn't understood
}

func (e *Event) compile() {
	if len(e.source) > maxFormatSize {
		return
	}
	declarations, printFormat, _ := strings.Cut(string(e.source), "\nprint fmt: ")
	for line := range strings.Lines(declarations) {
		switch field := parseField(line, e.formats); {
		case field == nil || len(e.common)+len(e.Fields) == maxFields:
		case len(e.Fields) == 0 && strings.HasPrefix(field.Name, "common_"):
			e.common = append(e.common, field)
		default:
			e.Fields = append(e.Fields, field)
		}
	}
	e.printFormat = parsePrintFormat(e, printFormat)
	for i := range e.printFormat {
		c := &e.printFormat[i]
		argument := c.argument
		for argument != nil && (argument.op == opCast || argument.op == opToText) {
			argument = argument.x
		}
		if argument != nil && argument.op == opField && argument.kind == kindNumber && argument.field.conversion == nil {
			argument.field.conversion = c
		}
	}
}

// Field returns the field of that name, which may be a common one, or nil.
func (e *Event) Field(name string) *Field {
	for _, fields := range [][]*Field{e.Fields, e.common} {
		for _, field := range fields {
			if field.Name == name {
				return field
			}
		}
	}
	return nil
}

// AppendText appends what perf script prints after the event's name. Where
// the print format isn't understood, or doesn't fit raw, that is perf's mark
// "[FAILED TO PARSE]" and the fields. Strings are copied as they are.
func (e *Event) AppendText(b, raw []byte) []byte {
	start, s := len(b), sample{formats: e.formats, raw: raw, bad: e.printFormat == nil}
	for i := 0; i < len(e.printFormat) && !s.bad; i++ {
		c := &e.printFormat[i]
		b = s.appendConversion(append(b, c.before...), c)
		s.bad = s.bad || len(b)-start > maxText
	}
	if s.bad {
		return e.AppendFields(append(b[:start], "[FAILED TO PARSE] "...), raw)
	}
	return b
}

// AppendFields appends name=value for each field, as perf report --raw-trace does.
func (e *Event) AppendFields(b, raw []byte) []byte {
	start := len(b)
	for i, field := range e.Fields {
		if len(b)-start > maxText {
			return append(b, " ..."...)
		}
		if i > 0 {
			b = append(b, ' ')
		}
		b = field.AppendText(append(append(b, field.Name...), '='), raw)
	}
	return b
}
