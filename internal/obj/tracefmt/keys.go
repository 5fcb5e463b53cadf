package tracefmt

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// Data returns the bytes of raw that make the field's value.
func (f *Field) Data(raw []byte) []byte {
	data, _ := f.bytes(raw)
	if f.text && isPrintable(untilNUL(data)) { // what follows a string's end is left over from others
		return untilNUL(data)
	}
	return data
}

// AppendShown appends a field as the event's text shows it: for a number, the
// word after "name=" if there is just one such, as in prev_state=S. Else it is [Field.AppendText].
func (e *Event) AppendShown(b []byte, f *Field, raw []byte) []byte {
	if !f.IsNumber() {
		return f.AppendText(b, raw)
	}
	var values [][]byte
	for word := range bytes.FieldsSeq(e.AppendText(nil, raw)) {
		if value, ok := bytes.CutPrefix(word, []byte(f.Name+"=")); ok {
			values = append(values, value)
		}
	}
	if len(values) != 1 {
		return f.AppendText(b, raw)
	}
	return append(b, values[0]...)
}

// A Key is a sort key in perf's form [EVENT.]FIELD[/raw].
type Key struct {
	Event, Field string
	Raw          bool
}

// ParseKey splits a key into its parts.
func ParseKey(text string) (k Key) {
	k.Field, k.Raw = strings.CutSuffix(text, "/raw")
	if dot := strings.LastIndexByte(k.Field, '.'); dot >= 0 { // an event's name may have dots too
		k.Event, k.Field = k.Field[:dot], k.Field[dot+1:]
	}
	return k
}

func (k Key) String() string {
	text := k.Field
	if k.Event != "" {
		text = k.Event + "." + text
	}
	if k.Raw {
		text += "/raw"
	}
	return text
}

// FindEvent returns which of the names k.Event means: the Nth for %N, or else the one
// that is it, with or without its system, or else the only one that holds it.
func (k Key) FindEvent(names []string) (int, error) {
	if digits, ok := strings.CutPrefix(k.Event, "%"); ok {
		if n, _ := strconv.Atoi(digits); n >= 1 && n <= len(names) {
			return n - 1, nil
		}
	}
	for _, matches := range []func(string) bool{
		func(name string) bool { return name == k.Event },
		func(name string) bool { return strings.HasSuffix(name, ":"+k.Event) },
		func(name string) bool { return strings.Contains(name, k.Event) },
	} {
		found := -1
		for i, name := range names {
			if !matches(name) {
				continue
			}
			if found >= 0 && names[found] != name {
				return 0, fmt.Errorf("%q in the key %q may be %q or %q", k.Event, k, names[found], name)
			}
			found = i
		}
		if found >= 0 {
			return found, nil
		}
	}
	return 0, fmt.Errorf("the key %q names no event of the recording, which has %q", k, names)
}
