package tracefmt

import (
	"strings"
	"sync"
)

// Limits on one format. The largest of Linux 7.3 are far below them.
const (
	maxFormatSize = 256 << 10
	maxFields     = 256
)

// An Event is a tracepoint. Its methods take the raw data of one of its samples.
type Event struct {
	// Fields are in the order of the format, without the common_ ones that all tracepoints have.
	Fields []*Field

	formats      *Formats
	system, name string
	source       []byte // the format file, after its ID
	compiled     sync.Once
	common       []*Field
}

func (e *Event) compile() {
	if len(e.source) > maxFormatSize {
		return
	}
	declarations, _, _ := strings.Cut(string(e.source), "\nprint fmt: ")
	for line := range strings.Lines(declarations) {
		switch field := parseField(line, e.formats); {
		case field == nil || len(e.common)+len(e.Fields) == maxFields:
		case len(e.Fields) == 0 && strings.HasPrefix(field.Name, "common_"):
			e.common = append(e.common, field)
		default:
			e.Fields = append(e.Fields, field)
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

// AppendText appends what perf script prints after the event's name.
func (e *Event) AppendText(b, raw []byte) []byte {
	return e.AppendFields(b, raw)
}

// AppendFields appends name=value for each field, as perf report --raw-trace does.
func (e *Event) AppendFields(b, raw []byte) []byte {
	for i, field := range e.Fields {
		if i > 0 {
			b = append(b, ' ')
		}
		b = field.AppendText(append(append(b, field.Name...), '='), raw)
	}
	return b
}
