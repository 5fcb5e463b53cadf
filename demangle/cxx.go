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
	name := libraryName(symbol, style)
	return append(dst, name...), name != ""
}

// libraryName returns "" for a symbol that the library can't be trusted with.
func libraryName(symbol string, style Style) string {
	defer func() { _ = recover() }() // a name that trips the library must not cost the whole report
	options := cxxOptions(style)
	if !hasBoundedCost(symbol, options) {
		return ""
	}
	name, err := itanium.ToString(symbol, options...)
	// The library takes the template in a dependent name such as "is_same<T, U>::value" for a
	// substitution, which the ABI does not, and so prints the wrong type for every later one.
	if err != nil || len(name) >= MaxLength || mayParse(symbol, startsDependentTemplate, options) {
		return ""
	}
	return name
}

// mayParse reports whether the library may meet a construct while it parses symbol.
// It makes each place that starts like one invalid, and parses again: that does
// no harm inside an identifier, or in parameters that the options leave unread.
func mayParse(symbol string, startsConstruct func(string) bool, options []itanium.Option) bool {
	var probe []byte
	for i := range len(symbol) {
		if startsConstruct(symbol[i:]) {
			if probe == nil {
				probe = []byte(symbol)
			}
			probe[i] = '?'
			if strings.HasPrefix(symbol[i:], "T_") {
				probe[i] = 'B' // as invalid, unless this is the end of a substitution such as "ST_"
			}
		}
	}
	if probe == nil {
		return false
	}
	_, err := itanium.ToAST(string(probe), options...)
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
