package demangle

import (
	"strconv"
	"strings"
)

const ocamlPrefix = "caml"

// isOCaml tells a module's symbols from the runtime's, such as "caml_alloc":
// a module's name is capitalised.
func isOCaml(symbol string) bool {
	path, ok := strings.CutPrefix(symbol, ocamlPrefix)
	return ok && path != "" && isUpper(path[0])
}

// appendOCaml decodes a name in which "__" separates modules, and "$" and two
// hex digits stand for a byte.
func appendOCaml(dst []byte, symbol string) []byte {
	for s := symbol[len(ocamlPrefix):]; s != ""; {
		if c, ok := ocamlEscape(s); ok {
			dst, s = append(dst, c), s[len("$00"):]
		} else if rest, ok := strings.CutPrefix(s, "__"); ok {
			dst, s = append(dst, '.'), rest
		} else {
			dst, s = append(dst, s[0]), s[1:]
		}
	}
	return dst
}

// ocamlEscape decodes the escape that s starts with. Only operators need one.
// That matters where "$" also separates modules: "List$add_12" has no escape.
func ocamlEscape(s string) (byte, bool) {
	if len(s) < len("$00") || s[0] != '$' {
		return 0, false
	}
	c, err := strconv.ParseUint(s[1:3], 16, 8)
	return byte(c), err == nil && ' ' <= c && c <= '~'
}
