// Package printable makes names from other people's files safe to print.
package printable

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// String returns s with \xNN in place of each byte that could break a line,
// drive a terminal or reorder text, or that is not UTF-8.
func String(s string) string {
	if plainASCII(s) {
		return s
	}
	const hex = "0123456789abcdef"
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			for _, c := range []byte(s[:size]) {
				b.Write([]byte{'\\', 'x', hex[c>>4], hex[c&15]})
			}
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// plainASCII reports whether all of s is between ' ' and '~'. It tests eight
// bytes at a time, since every name in a report passes through it.
func plainASCII(s string) bool {
	const ones = 0x0101010101010101
	for ; len(s) >= 8; s = s[8:] {
		w := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if (w|(w-' '*ones)|(w+ones))&(0x80*ones) != 0 {
			return false
		}
	}
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Code is [String] for a line of source or assembly, whose tabs become blanks.
func Code(line string) string { return String(strings.ReplaceAll(line, "\t", "    ")) }
