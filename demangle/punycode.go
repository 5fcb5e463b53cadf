package demangle

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Punycode's parameters, from RFC 3492.
const (
	punyBase        = 36
	punyTMin        = 1
	punyTMax        = 26
	punySkew        = 38
	punyDamp        = 700
	punyInitialBias = 72
	punyInitialRune = 0x80
)

// maxPunycode bounds an encoded identifier, as decoding takes quadratic time.
const maxPunycode = 1024

// decodePunycode decodes Rust's variant, which has "_" for the delimiter.
func decodePunycode(s string) (string, bool) {
	if len(s) > maxPunycode {
		return "", false
	}
	delimiter := strings.LastIndexByte(s, '_')
	runes, deltas := []rune(s[:max(delimiter, 0)]), s[delimiter+1:]
	r, at, bias, damp := punyInitialRune, 0, punyInitialBias, punyDamp
	for deltas != "" {
		delta, rest, ok := cutPunycodeDelta(deltas, bias)
		if !ok {
			return "", false
		}
		slots := len(runes) + 1
		r, at = r+(at+delta)/slots, (at+delta)%slots
		if !utf8.ValidRune(rune(r)) || unicode.IsControl(rune(r)) {
			return "", false
		}
		runes = slices.Insert(runes, at, rune(r))
		at, bias, damp, deltas = at+1, adaptBias(delta/damp, slots), 2, rest
	}
	return string(runes), true
}

// cutPunycodeDelta splits off one variable-length integer.
func cutPunycodeDelta(s string, bias int) (delta int, rest string, ok bool) {
	const maxDelta = unicode.MaxRune * maxPunycode
	var sum, weight int64 = 0, 1
	for i := range len(s) {
		digit := strings.IndexByte("abcdefghijklmnopqrstuvwxyz0123456789", s[i])
		if sum += int64(digit) * weight; digit < 0 || sum > maxDelta {
			break
		}
		threshold := min(max((i+1)*punyBase-bias, punyTMin), punyTMax)
		if digit < threshold {
			return int(sum), s[i+1:], true
		}
		weight *= int64(punyBase - threshold)
	}
	return 0, "", false
}

func adaptBias(delta, slots int) int {
	delta += delta / slots
	bias := 0
	for ; delta > (punyBase-punyTMin)*punyTMax/2; bias += punyBase {
		delta /= punyBase - punyTMin
	}
	return bias + (punyBase-punyTMin+1)*delta/(delta+punySkew)
}
