// Package demangle turns the names in symbol tables into the names that
// programmers wrote. It knows Rust (legacy and v0), C++ (the Itanium ABI),
// OCaml and Java's method descriptors, and the suffixes that GCC and LLVM give
// to the copies and pieces that they make of a function.
//
// A name that cannot be decoded is returned as it is, never in part.
package demangle

import (
	"strings"
	"sync"
)

// A Style says how much of a name to show.
type Style uint8

// The values of Style.
const (
	// Default drops Rust hashes, C++ parameters and return types, and
	// compiler suffixes such as ".llvm.123", ".isra.0" and ".cold".
	Default Style = iota
	// Full keeps all of those.
	Full
	// Short drops what Default does, and generic arguments as well.
	Short
	// Raw leaves a name as its file spells it.
	Raw
)

// Back-references let a short name stand for an exponentially long one, so
// decoding is bounded.
const (
	// MaxLength is the length in bytes at which a name, mangled or demangled,
	// is too long to decode. [Name] returns such a name as it is. So it does
	// a C++ symbol of a quarter of this length or whose template parameters
	// may expand to a million parts, and a Rust symbol whose parts nest more than 500 deep.
	MaxLength = 1 << maxLengthLog2

	maxLengthLog2 = 16
)

// A scratch has room for nearly any name, so that only the result is allocated.
type scratch [4096]byte

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Name returns the display name of the symbol raw. A trailing "@plt" or symbol
// version is kept. A name that isn't mangled comes back as it is, but for the
// compiler suffixes that the style drops.
//
// Name is safe for concurrent use.
func Name(raw string, style Style) string {
	if style == Raw || len(raw) >= MaxLength {
		return raw
	}
	symbol, tag := cutBefore(raw, '@')
	buf := scratches.Get().(*scratch)
	defer scratches.Put(buf)
	if name, ok := appendDemangled(buf[:0], symbol, style); ok {
		return string(append(name, tag...))
	}
	if function, suffix := cutBefore(symbol, '.'); style != Full && isCClone(function, suffix) {
		return function + tag
	}
	return raw
}

// IsRust reports whether raw is a well-formed Rust symbol: legacy, v0, or a
// legacy one that a C++ demangler has left half done.
func IsRust(raw string) bool {
	symbol, _ := cutBefore(raw, '@')
	buf := scratches.Get().(*scratch)
	defer scratches.Put(buf)
	_, ok := appendRust(buf[:0], symbol, Short)
	return ok
}

// appendDemangled tries each scheme in turn. Like all the decoders, it returns
// the extended buffer and true, or false if symbol is not one that it can read.
func appendDemangled(dst []byte, symbol string, style Style) ([]byte, bool) {
	// Rust is first because its legacy names are also valid C++.
	if name, ok := appendRust(dst, symbol, style); ok {
		return name, true
	}
	switch {
	case isCXX(symbol):
		return appendCXX(dst, symbol, style)
	case isOCaml(symbol):
		return appendOCaml(dst, symbol), true
	case isJava(symbol):
		return appendJava(dst, symbol, style)
	}
	return nil, false
}

func appendRust(dst []byte, symbol string, style Style) ([]byte, bool) {
	switch {
	case strings.HasPrefix(symbol, "_R"):
		return appendRustV0(dst, symbol, style)
	case strings.HasPrefix(symbol, "_ZN"):
		return appendRustLegacy(dst, symbol, style)
	}
	return appendRustEscaped(dst, symbol, style)
}
