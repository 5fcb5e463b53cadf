package stable

import (
	"strings"

	"github.com/perfrep/perfrep/demangle"
)

var (
	// Flame graph tools mark kernel, JIT, inlined and waker frames.
	frameMarks = pattern(`(.)(?:_\[[kjiw01]\]|\+0x[0-9a-f]+| \(inlined\))+$`)
	elfVersion = pattern(`^([^@]+)@@?[A-Z][\w.]*$`)
	address    = pattern(`^(0x[0-9a-f]+|0{16})$`)

	nodeFunction = pattern(`^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):(?:[~^+*]'?)?([^:].*?)(?::\d+)*(?:-liftoff|-turbofan)?$`)

	javaHiddenClass = pattern(`(\$\$Lambda|LambdaForm\$\w+)(?:\$\d+)?(?:[/.+]0x[0-9a-f]+|[/.]\d+)?`)
	javaMethod      = pattern(`^(?:[\w.$/\[\]]+ )?([\w$/]+\.[\w.$/<>]+\([^()]*\))$`)

	// One digit is more likely the programmer's, as in Java's "App.phase_1".
	ocamlStamp = pattern(`^([A-Z][\w']*[.$]\S*?)(?:_\d+_\d+_code|_\d\d+)$`)

	rustCrateID     = pattern(`(\w)\[[0-9a-f]{1,16}\]::`)
	rustConstType   = pattern(`\b(\d+|true|false|'.')(?:: (?:bool|char)|(?:: )?[iu](?:8|16|32|64|128|size))\b`)
	bracketedSuffix = pattern(` (?:\[clone (\.[\w.]+)\]|\((\.[\w.]+)\))`)
	dottedSuffixes  = pattern(`(?:\.\w+)+$`)
)

// Symbol returns a function's name in [demangle.Default] style, without symbol
// versions, offsets and the numbers that compilers and JITs make up. The name
// may be mangled, or demangled by perf, c++filt or this program.
func Symbol(shown string) string {
	if len(shown) >= demangle.MaxLength || isIdentifier(shown) && !mayBeMangled(shown) {
		return shown
	}
	return toFixedPoint(shown, symbolOnce)
}

// Overload is [Symbol] followed by a C++ function's parameters and qualifiers, where shown has them.
func Overload(shown string) string {
	name, isStub := strings.CutSuffix(Symbol(shown), "@plt")
	full, _, _ := strings.Cut(withoutMarks(shown), "@")
	signature := dottedSuffixes().ReplaceAllString(bracketedSuffix().ReplaceAllString(demangle.Name(full, demangle.Full), ""), "")
	if !strings.HasSuffix(name, ")") || strings.HasSuffix(name, "operator()") { // as Java's keep theirs
		name += normalizeCXXSpelling(parameters(signature))
	}
	if isStub {
		name += "@plt"
	}
	return name
}

// IsAddress reports whether shown is what reports have in place of an unknown name.
func IsAddress(shown string) bool {
	return strings.HasPrefix(shown, "0") && address().MatchString(shown)
}

func symbolOnce(name string) string {
	if strings.HasPrefix(name, "[") {
		return unnamedCode(withoutMarks(name))
	}
	name, isStub := strings.CutSuffix(withoutMarks(name), "@plt")
	if strings.Contains(name, "@") {
		name = elfVersion().ReplaceAllString(name, "$1")
	}
	name = function(withoutMarks(name))
	if isStub {
		name += "@plt"
	}
	return name
}

func withoutMarks(name string) string {
	if !strings.Contains(name, "_[") && !strings.Contains(name, "+0x") && !strings.HasSuffix(name, " (inlined)") {
		return name
	}
	return frameMarks().ReplaceAllString(name, "$1")
}

// unnamedCode handles a file's name in brackets, which stands for its code without a name.
func unnamedCode(name string) string {
	if file := File(name); !strings.HasSuffix(name, "]") || file == kernelName {
		return file
	}
	file := File(name[1 : len(name)-1])
	if strings.HasPrefix(file, "[") && strings.HasSuffix(file, "]") {
		return file
	}
	return "[" + file + "]"
}

func function(name string) string {
	if m := nodeFunction().FindStringSubmatch(name); m != nil {
		return "JS:" + m[1]
	}
	name = demangled(name)
	if strings.Contains(name, "Lambda") {
		name = javaHiddenClass().ReplaceAllString(name, "$1")
	}
	if m := javaMethod().FindStringSubmatch(name); m != nil {
		return m[1]
	}
	if m := ocamlStamp().FindStringSubmatch(name); m != nil {
		if ocamlStamp().MatchString(m[1]) {
			return m[1] + "_" // or the next pass would take the 64 of "Int.add_64" for a stamp
		}
		return m[1]
	}
	return native(name)
}

// demangled also finishes the legacy Rust names that have lost their hash but
// kept their escapes.
func demangled(name string) string {
	name = demangle.Name(name, demangle.Default)
	if strings.Contains(name, "::") && (strings.Contains(name, "$LT$") || strings.Contains(name, "$u7b$")) {
		if hashed := name + "::h0000000000000000"; demangle.IsRust(hashed) {
			return demangle.Name(hashed, demangle.Default)
		}
	}
	return name
}

// native handles demangled Rust and C++.
func native(name string) string {
	if strings.Contains(name, "]::") && rustCrateID().MatchString(name) {
		// The style that shows these shows the types of constants too.
		name = rustConstType().ReplaceAllString(rustCrateID().ReplaceAllString(name, "$1::"), "$1")
	}
	if strings.Contains(name, " [clone .") || strings.Contains(name, " (.") {
		name = bracketedSuffix().ReplaceAllString(name, "$1$2")
	}
	suffixes := ""
	if strings.Contains(name, ".") {
		suffixes = dottedSuffixes().FindString(name)
	}
	signature := strings.TrimSuffix(name, suffixes)
	bare := withoutSignature(signature)
	if bare == signature && !strings.Contains(bare, "::") && !strings.HasSuffix(bare, " >") {
		return name // in Go, say, dots are no suffixes
	}
	return normalizeCXXSpelling(bare) + withoutClones(suffixes)
}

// withoutClones leaves it to the demangler to know which suffixes mark a clone.
func withoutClones(suffixes string) string {
	if suffixes == "" {
		return ""
	}
	if kept, ok := strings.CutPrefix(demangle.Name("_Z1fv"+suffixes, demangle.Default), "f"); ok {
		return kept
	}
	return suffixes
}

func mayBeMangled(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, "caml")
}

func isIdentifier(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r > 'z' || !isWordByte(byte(r)) })
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
