package demangle

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A legacy Rust symbol is a C++ nested name whose last component is a hash:
// "h" and 16 hex digits. The other components escape their punctuation.
const rustHashLength = 17

func isRustHash(s string) bool {
	return len(s) == rustHashLength && s[0] == 'h' && consistsOf(s[1:], isLowerHex)
}

// appendRustLegacy decodes a name such as "_ZN3foo3bar17h0123456789abcdefE".
func appendRustLegacy(dst []byte, symbol string, style Style) ([]byte, bool) {
	path := symbol[len("_ZN"):]
	last, rest := "", path
	for !strings.HasPrefix(rest, "E") {
		var ok bool
		if last, rest, ok = cutCounted(rest); !ok {
			return nil, false
		}
	}
	if !isRustHash(last) {
		return nil, false
	}
	path = path[:len(path)-len(rest)-len("17")-rustHashLength]

	start := len(dst)
	for path != "" {
		component, after, ok := cutCounted(path)
		if !ok {
			return nil, false
		}
		if dst, ok = appendRustComponent(dst, component, after != ""); !ok {
			return nil, false
		}
		path = after
	}
	return finishRustLegacy(dst, start, last, rest[len("E"):], style)
}

// appendRustEscaped decodes what a C++ demangler makes of a legacy name:
// components joined by "::", with their escapes and the hash still in place.
func appendRustEscaped(dst []byte, symbol string, style Style) ([]byte, bool) {
	end := strings.LastIndex(symbol, "::h")
	if end < 0 {
		return nil, false
	}
	hash, suffixes := cutBefore(symbol[end+len("::"):], '.')
	if !isRustHash(hash) {
		return nil, false
	}
	start := len(dst)
	for path, more := symbol[:end], true; more; {
		var component string
		var ok bool
		component, path, more = strings.Cut(path, "::")
		if dst, ok = appendRustComponent(dst, component, more); !ok {
			return nil, false
		}
	}
	return finishRustLegacy(dst, start, hash, suffixes, style)
}

// finishRustLegacy applies style to the decoded path in dst[start:].
func finishRustLegacy(dst []byte, start int, hash, suffixes string, style Style) ([]byte, bool) {
	if len(dst) == start || suffixes != "" && suffixes[0] != '.' {
		return nil, false
	}
	switch style {
	case Full:
		dst = append(append(dst, "::"...), hash...)
	case Short:
		dst = dst[:start+len(dropGenerics(dst[start:]))]
	case Default:
	}
	return appendSuffixes(dst, suffixes, style), true
}

// appendRustComponent unescapes one component, and adds "::" if more follow.
func appendRustComponent(dst []byte, s string, more bool) ([]byte, bool) {
	if strings.HasPrefix(s, "_$") {
		s = s[1:] // it only made the component a valid identifier
	}
	for s != "" {
		switch {
		case s[0] == '$':
			escape, rest, closed := strings.Cut(s[1:], "$")
			r, known := rustEscape(escape)
			if !closed || !known {
				return nil, false
			}
			dst, s = utf8.AppendRune(dst, r), rest
		case strings.HasPrefix(s, ".."):
			dst, s = append(dst, "::"...), s[2:]
		default:
			dst, s = append(dst, s[0]), s[1:]
		}
	}
	if more {
		dst = append(dst, "::"...)
	}
	return dst, true
}

// rustEscape decodes the text between two dollar signs.
func rustEscape(escape string) (rune, bool) {
	switch escape {
	case "SP":
		return '@', true
	case "BP":
		return '*', true
	case "RF":
		return '&', true
	case "LT":
		return '<', true
	case "GT":
		return '>', true
	case "LP":
		return '(', true
	case "RP":
		return ')', true
	case "C":
		return ',', true
	}
	hex, ok := strings.CutPrefix(escape, "u")
	if !ok {
		return 0, false
	}
	code, err := strconv.ParseUint(hex, 16, 31)
	r := rune(code)
	return r, err == nil && utf8.ValidRune(r) && !unicode.IsControl(r)
}

// dropGenerics removes, in place, each <...> that directly follows a name.
// Those of "<T as Trait>" and "<impl T>" follow none, and stay.
func dropGenerics(path []byte) []byte {
	kept := path[:0]
	depth := 0
	var previous byte
	for _, c := range path {
		switch {
		case c == '<' && (depth > 0 || isWordByte(previous) || previous >= utf8.RuneSelf):
			depth++
		case depth == 0:
			kept = append(kept, c)
		case c == '>' && previous != '.' && previous != '-': // rustc writes "->" as ".>"
			depth--
		}
		previous = c
	}
	return kept
}
