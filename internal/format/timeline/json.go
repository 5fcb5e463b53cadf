package timeline

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/perfrep/perfrep/internal/format/jsonvalue"
	"github.com/perfrep/perfrep/internal/text/printable"
)

// A jsonWriter writes compact JSON piece by piece, where encoding/json would hold the whole document.
type jsonWriter struct {
	out     *bufio.Writer // it keeps the first error for Flush
	encoder *jsonvalue.Encoder
}

func newJSONWriter(w io.Writer) *jsonWriter {
	return &jsonWriter{out: bufio.NewWriterSize(w, 1<<16), encoder: jsonvalue.NewEncoder()}
}

// raw writes JSON as it is.
func (j *jsonWriter) raw(text string) { _, _ = j.out.WriteString(text) }

func (j *jsonWriter) value(v any) { _, _ = j.out.Write(j.encoder.Encode(v)) }

func (j *jsonWriter) string(s string) { j.value(printable.String(s)) }

func (j *jsonWriter) uint(n uint64) {
	_, _ = j.out.Write(strconv.AppendUint(j.out.AvailableBuffer(), n, 10))
}

func (j *jsonWriter) int(n int) {
	_, _ = j.out.Write(strconv.AppendInt(j.out.AvailableBuffer(), int64(n), 10))
}

// index writes a negative one as null.
func (j *jsonWriter) index(i int32) {
	if i < 0 {
		j.raw("null")
	} else {
		j.int(int(i))
	}
}

// line writes 0 as null.
func (j *jsonWriter) line(n int) {
	if n == 0 {
		j.raw("null")
	} else {
		j.int(n)
	}
}

// milliseconds writes nanoseconds as milliseconds, with no rounding.
func (j *jsonWriter) milliseconds(nanoseconds uint64) {
	j.uint(nanoseconds / 1e6)
	if fraction := nanoseconds % 1e6; fraction > 0 {
		digits := strconv.AppendUint(j.out.AvailableBuffer(), 1e6+fraction, 10)
		digits[0] = '.'
		_, _ = j.out.Write(bytes.TrimRight(digits, "0"))
	}
}

// writeSeq writes an array, with a call of write for each item.
func writeSeq[T any](j *jsonWriter, items iter.Seq[T], write func(T)) {
	j.raw("[")
	separator := ""
	for item := range items {
		j.raw(separator)
		write(item)
		separator = ","
	}
	j.raw("]")
}

func writeArray[T any](j *jsonWriter, items []T, write func(T)) {
	writeSeq(j, slices.Values(items), write)
}

// indexes gives 0 to n-1.
func indexes(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}
