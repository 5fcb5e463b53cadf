package demangle

import "strings"

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isLowerHex(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'f' }
func isHex(c byte) bool      { return isLowerHex(c) || 'A' <= c && c <= 'F' }
func isWordByte(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' }

// span returns the length of the longest prefix of s whose bytes are in class.
func span(s string, class func(byte) bool) int {
	n := 0
	for n < len(s) && class(s[n]) {
		n++
	}
	return n
}

// consistsOf reports whether s is one or more bytes of class.
func consistsOf(s string, class func(byte) bool) bool {
	return s != "" && span(s, class) == len(s)
}

// cutBefore splits s in front of its first sep, or else at its end.
func cutBefore(s string, sep byte) (before, rest string) {
	if i := strings.IndexByte(s, sep); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// cutCounted splits off the identifier that s starts with, written as its
// decimal length and then its bytes.
func cutCounted(s string) (ident, rest string, ok bool) {
	digits, length := 0, 0
	for ; digits < len(s) && isDigit(s[digits]) && length < len(s); digits++ {
		length = length*10 + int(s[digits]-'0')
	}
	if length == 0 || length > len(s)-digits {
		return "", s, false
	}
	return s[digits : digits+length], s[digits+length:], true
}
