package demangle

import itanium "github.com/ianlancetaylor/demangle"

func appendCXX(dst []byte, symbol string, style Style) ([]byte, bool) {
	opts := []itanium.Option{itanium.NoRust, itanium.MaxLength(maxLengthLog2)}
	if style != Full {
		opts = append(opts, itanium.NoParams)
	}
	if style == Short {
		opts = append(opts, itanium.NoTemplateParams)
	}
	name, err := itanium.ToString(symbol, opts...)
	return append(dst, name...), err == nil && len(name) < MaxLength
}

func appendRustV0(dst []byte, symbol string, style Style) ([]byte, bool) {
	return appendCXX(dst, symbol, style)
}
