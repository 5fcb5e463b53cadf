// Package textfile undoes what editors, shells and other systems do to a file of lines.
package textfile

import (
	"bufio"
	"bytes"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// PlainString returns text as UTF-8 without a byte order mark, each line ended
// by LF. Text that is so already, as nearly all is, is not copied.
func PlainString(text string) string {
	// Only a mark makes the decoder act, and a pass over the kernel's symbol list would add a fifth to a small report.
	if start := text[:min(len(text), utf8.UTFMax)]; decode(start) != start {
		text = decode(text)
	}
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	return text
}

// decode heeds a byte order mark. Invalid UTF-16 becomes U+FFFD.
func decode(text string) string {
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text)
	return text
}

// Plain is [PlainString] for bytes, whose result must not be changed. Unlike
// [transform.Bytes], it doesn't copy the megabytes of a kernel's symbol list.
func Plain(text []byte) []byte {
	plain := PlainString(unsafe.String(unsafe.SliceData(text), len(text)))
	return unsafe.Slice(unsafe.StringData(plain), len(plain))
}

// ScanLines returns a function like [bufio.ScanLines] for which a lone CR ends
// a line too. It does not wait to see whether an LF follows.
func ScanLines() bufio.SplitFunc {
	afterCR := false
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		if afterCR && len(data) > 0 && data[0] == '\n' {
			advance, data = 1, data[1:]
		}
		switch end := bytes.IndexAny(data, "\r\n"); {
		case end >= 0:
			afterCR = data[end] == '\r'
			return advance + end + 1, data[:end], nil
		case atEOF && len(data) > 0:
			return advance + len(data), data, nil
		}
		return 0, nil, nil
	}
}
