package tracefmt

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/internal/obj/binread"
)

// A Field is a member of a tracepoint's raw data.
type Field struct {
	Name   string
	Signed bool

	formats      *Formats
	offset, size int
	array        bool
	dynamic      bool        // the field holds the length and offset of its data
	relative     bool        // and that offset counts from the field's end
	text         bool        // an array of characters or bytes
	hex          bool        // a pointer or an unsigned long
	element      ctype       // of an array, if known
	conversion   *conversion // by which the print format shows this number, if it does
}

var fieldLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*field(?: special)?:\s*(.*?)\s*(\w+)(\[.*\])?;\s*offset:(\d{1,5});\s*size:(\d{1,5});(?:\s*signed:(\d))?`)
})

// parseField reads a line such as "field:char comm[16]; offset:8; size:16; signed:0;", or returns nil.
func parseField(line string, formats *Formats) *Field {
	match := fieldLine().FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	typeName := match[1]
	f := &Field{Name: match[2], Signed: match[6] == "1", formats: formats}
	f.offset, _ = strconv.Atoi(match[4])
	f.size, _ = strconv.Atoi(match[5])
	f.relative = strings.HasPrefix(typeName, "__rel_loc")
	f.dynamic = f.relative || strings.HasPrefix(typeName, "__data_loc")
	f.array = f.dynamic || match[3] != "" || !isIntegerSize(f.size)
	f.text = f.array && (strings.Contains(typeName, "char") || strings.Contains(typeName, "u8") || strings.Contains(typeName, "s8"))
	f.hex = strings.Contains(typeName, "*") || !f.Signed && strings.Contains(typeName, "long")
	f.element, _ = formats.integerType(strings.Fields(strings.TrimSuffix(typeName, "[]")))
	if n, _ := strconv.Atoi(strings.Trim(match[3], "[]")); n > 0 && isIntegerSize(f.size/n) {
		f.element.size = f.size / n
	}
	f.element.signed = f.Signed
	return f
}

func isIntegerSize(size int) bool { return size == 1 || size == 2 || size == 4 || size == 8 }

// IsNumber reports whether the field is an integer or a pointer, not a string or an array.
func (f *Field) IsNumber() bool { return !f.array }

// Number returns the field's value, with its sign extended if it is Signed. It
// returns false if the field isn't a number or raw is too short to hold it.
func (f *Field) Number(raw []byte) (uint64, bool) {
	data, ok := f.bytes(raw)
	if !ok || f.array {
		return 0, false
	}
	return extend(f.formats.integer(data), f.size, f.Signed), true
}

// AppendText appends the field's value, or nothing if raw is too short to hold it.
func (f *Field) AppendText(b, raw []byte) []byte {
	data, ok := f.bytes(raw)
	switch n, _ := f.Number(raw); {
	case !ok:
		return b
	case f.text && isPrintable(untilNUL(data)):
		return append(b, untilNUL(data)...)
	case f.array:
		return append(appendHex(append(b, "ARRAY["...), data, ", "), ']')
	case f.conversion != nil:
		if strings.HasSuffix(f.conversion.before, "0x") {
			b = append(b, "0x"...)
		}
		s := sample{formats: f.formats, raw: raw}
		return s.appendConversion(b, f.conversion)
	case f.hex:
		return appendHexNumber(b, n)
	case f.Signed:
		return strconv.AppendInt(b, int64(n), 10)
	default:
		return strconv.AppendUint(b, n, 10)
	}
}

// bytes returns the field's data, or false if it lies outside raw.
func (f *Field) bytes(raw []byte) ([]byte, bool) {
	start, end := f.offset, f.offset+f.size
	switch {
	case end > len(raw):
		return nil, false
	case f.size == 0: // a flexible array member
		return raw[start:], true
	case !f.dynamic || !isIntegerSize(f.size):
		return raw[start:end], true
	}
	location := f.formats.integer(raw[start:end])
	if start = int(location & 0xffff); f.relative {
		start += end
	}
	if end = start + int(location>>16&0xffff); end > len(raw) {
		return nil, false
	}
	return raw[start:end], true
}

// integer reads 1 to 8 bytes in the recording's byte order.
func (f *Formats) integer(data []byte) uint64 {
	r := binread.Reader{Data: data, BigEndian: f.bigEndian}
	return r.Uint(len(data))
}

// extend converts n to an integer of size bytes, and widens that again.
func extend(n uint64, size int, signed bool) uint64 {
	unused := 64 - 8*size
	if signed {
		return uint64(int64(n<<unused) >> unused)
	}
	return n << unused >> unused
}

func untilNUL(data []byte) []byte {
	text, _, _ := bytes.Cut(data, []byte{0})
	return text
}

func isPrintable(text []byte) bool {
	for _, c := range text {
		if (c < ' ' || c > '~') && (c < '\t' || c > '\r') {
			return false
		}
	}
	return true
}

func appendHex(b, data []byte, separator string) []byte {
	const digits = "0123456789abcdef"
	for i, c := range data {
		if i > 0 {
			b = append(b, separator...)
		}
		b = append(b, digits[c>>4], digits[c&15])
	}
	return b
}
