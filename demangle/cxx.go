package demangle

import (
	"strings"

	itanium "github.com/ianlancetaylor/demangle"
)

// maxCXXSymbol bounds a mangled name, because the library takes time quadratic
// in the depth of its nesting.
const maxCXXSymbol = MaxLength / 4

// cxxOptions returns the library's options for style.
func cxxOptions(style Style) []itanium.Option {
	options := append(make([]itanium.Option, 0, 5), itanium.NoRust, itanium.MaxLength(maxLengthLog2))
	switch style {
	case Default:
		return append(options, itanium.NoParams)
	case Short:
		return append(options, itanium.NoParams, itanium.NoTemplateParams, itanium.NoEnclosingParams)
	default:
		return options
	}
}

// isCXX reports whether symbol starts as a function, a block or a static
// constructor does.
func isCXX(symbol string) bool {
	return strings.HasPrefix(symbol, "_Z") || strings.HasPrefix(symbol, "___Z") ||
		strings.HasPrefix(symbol, "_GLOBAL__I_") || strings.HasPrefix(symbol, "_GLOBAL__D_")
}

func appendCXX(dst []byte, symbol string, style Style) ([]byte, bool) {
	if len(symbol) >= maxCXXSymbol {
		return nil, false
	}
	if style == Full {
		return appendAnyCXX(dst, symbol, style) // writes suffixes as " [clone .cold]"
	}
	mangled, suffixes := symbol, ""
	if strings.HasPrefix(symbol, "_Z") { // the others may end in a file's name
		mangled, suffixes = cutBefore(symbol, '.')
	}
	if style == Default {
		if name, ok := appendCommonCXX(dst, mangled); ok {
			return appendSuffixes(name, suffixes, style), true
		}
	}
	name, ok := appendAnyCXX(dst, mangled, style)
	return appendSuffixes(name, suffixes, style), ok
}

// appendAnyCXX decodes with the library.
func appendAnyCXX(dst []byte, symbol string, style Style) (_ []byte, ok bool) {
	defer func() {
		if recover() != nil { // a name that trips the library must not cost the whole report
			ok = false
		}
	}()
	name, err := itanium.ToString(symbol, cxxOptions(style)...)
	return append(dst, name...), err == nil && name != "" && len(name) < MaxLength
}
