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
func appendAnyCXX(dst []byte, symbol string, style Style) ([]byte, bool) {
	var name string
	if needsWatching(symbol) {
		name = watched(func() string { return libraryName(symbol, style) })
	} else {
		name = libraryName(symbol, style)
	}
	return append(dst, name...), name != ""
}

// libraryName returns "" for a symbol that the library can't be trusted with.
func libraryName(symbol string, style Style) string {
	defer func() { _ = recover() }() // a name that trips the library must not cost the whole report
	options := cxxOptions(style)
	name, err := itanium.ToString(symbol, options...)
	if err != nil || len(name) >= MaxLength || libraryMiscounts(symbol, options) {
		return ""
	}
	return name
}

// libraryMiscounts reports whether the library may have misread symbol. It
// takes the template in a dependent name such as "is_same<T, U>::value" for a
// substitution, which the ABI does not, and so prints the wrong type for every
// substitution after it.
func libraryMiscounts(symbol string, options []itanium.Option) bool {
	var spoiled []byte
	for i := range len(symbol) {
		if startsDependentTemplate(symbol[i:]) {
			if spoiled == nil {
				spoiled = []byte(symbol)
			}
			spoiled[i] = '?'
		}
	}
	if spoiled == nil {
		return false
	}
	// Spoiling does no harm inside an identifier, or in parameters left unread.
	_, err := itanium.ToAST(string(spoiled), options...)
	return err != nil
}

// startsDependentTemplate reports whether s starts with "sr", some
// identifiers, and template arguments.
func startsDependentTemplate(s string) bool {
	s, ok := strings.CutPrefix(s, "sr")
	for ok {
		if _, s, ok = cutCounted(s); ok && strings.HasPrefix(s, "I") {
			return true
		}
	}
	return false
}
