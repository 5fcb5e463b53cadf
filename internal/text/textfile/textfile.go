// Package textfile undoes what editors, shells and other systems do to a file of lines.
package textfile

import (
	"bufio"
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Plain returns text as UTF-8 without a byte order mark, each line ended by LF.
// Text that is so already, as nearly all is, is not copied.
func Plain(text []byte) []byte {
	if isUTF16(text) {
		text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // what is not UTF-16 becomes U+FFFD
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

// PlainString is [Plain] for a string.
func PlainString(text string) string {
	if isUTF16(text) || strings.Contains(text, "\r") {
		return string(Plain([]byte(text)))
	}
	return strings.TrimPrefix(text, "\ufeff")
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

func isUTF16[T string | []byte](text T) bool {
	mark := string(text[:min(len(text), 2)])
	return mark == "\xff\xfe" || mark == "\xfe\xff"
}
