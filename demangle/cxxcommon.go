package demangle

import "strings"

// A cxxDecoder prints the commonest C++ names in the default style, without
// the syntax tree that makes the library many times slower. It knows the part
// of the Itanium grammar whose text comes in the order of its mangling, so
// that a substitution is a copy of earlier output. On anything else (function
// and array types, template parameters, expressions) it fails, and the name
// goes to the library.
type cxxDecoder struct {
	cursor
	out []byte

	substitutions [64]struct{ start, end int32 } // in out
	candidates    int
}

func appendCommonCXX(dst []byte, mangled string) ([]byte, bool) {
	in, ok := strings.CutPrefix(mangled, "_Z")
	if !ok {
		return nil, false
	}
	d := cxxDecoder{cursor: cursor{in: in}, out: dst}
	if d.eat('N') {
		d.eat('K') // a const method
		d.nestedName()
	} else {
		d.unscopedName()
	}
	return d.out, !d.failed && len(d.out) < MaxLength
}

func (d *cxxDecoder) print(s string) { d.out = append(d.out, s...) }

func (d *cxxDecoder) endsWith(c byte) bool { return len(d.out) > 0 && d.out[len(d.out)-1] == c }

// remember makes the output since start the next substitution.
func (d *cxxDecoder) remember(start int) {
	if d.candidates == len(d.substitutions) {
		d.fail()
		return
	}
	s := &d.substitutions[d.candidates]
	s.start, s.end = int32(start), int32(len(d.out))
	d.candidates++
}

func (d *cxxDecoder) eatPrefix(prefix string) bool {
	if !strings.HasPrefix(d.in[d.pos:], prefix) {
		return false
	}
	d.pos += len(prefix)
	return true
}

// unscopedName prints a name in the global namespace or in std.
func (d *cxxDecoder) unscopedName() {
	start := len(d.out)
	if d.eatPrefix("St") {
		d.print("std::")
	}
	d.unqualifiedName("")
	if d.eat('I') {
		d.remember(start)
		d.templateArgs()
	}
}

// nestedName prints what follows an "N". Each prefix that is spelled out
// becomes a substitution.
func (d *cxxDecoder) nestedName() {
	start := len(d.out)
	class := ""
	switch {
	case d.eatPrefix("St"):
		d.print("std")
	case d.eat('S'):
		d.substitution()
	default:
		class = d.unqualifiedName("")
		d.rememberPrefix(start)
	}
	for d.before('E') {
		if d.eat('I') {
			d.templateArgs()
		} else {
			d.print("::")
			class = d.unqualifiedName(class)
		}
		d.rememberPrefix(start)
	}
}

func (d *cxxDecoder) rememberPrefix(start int) {
	if d.peek() != 'E' {
		d.remember(start)
	}
}

// unqualifiedName prints a member of class, whose name a constructor repeats.
// It returns the member's name if that could be a class in turn.
func (d *cxxDecoder) unqualifiedName(class string) (name string) {
	switch c := d.peek(); {
	case isDigit(c):
		name = d.sourceName()
	case d.eat('L'): // internal linkage
		name = d.sourceName()
	case class == "":
		d.fail()
	default:
		d.specialMember(class)
	}
	for d.eat('B') {
		d.print("[abi:")
		d.sourceName()
		d.print("]")
	}
	return name
}

func (d *cxxDecoder) specialMember(class string) {
	switch d.take(2) {
	case "C1", "C2":
		d.print(class)
	case "D0", "D1", "D2":
		d.print("~")
		d.print(class)
	case "aS":
		d.print("operator=")
	case "cl":
		d.print("operator()")
	case "eq":
		d.print("operator==")
	case "ix":
		d.print("operator[]")
	case "pp":
		d.print("operator++")
	default:
		d.fail()
	}
}

func (d *cxxDecoder) sourceName() string {
	name := d.take(d.length())
	switch {
	case name == "_GLOBAL__N_1":
		name = "(anonymous namespace)"
	case name == "" || strings.HasPrefix(name, "_GLOBAL_"):
		d.fail()
	}
	d.print(name)
	return name
}

// substitution prints what follows an "S".
func (d *cxxDecoder) substitution() {
	if d.eat('a') {
		d.print("std::allocator")
		return
	}
	index := 0
	if !d.eat('_') {
		index = 1 + strings.IndexByte("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", d.next())
		if index == 0 {
			d.fail()
		}
		d.expect('_')
	}
	if index >= d.candidates || len(d.out) >= MaxLength {
		d.fail()
		return
	}
	s := d.substitutions[index]
	d.out = append(d.out, d.out[s.start:s.end]...)
}

// templateArgs prints what follows an "I".
func (d *cxxDecoder) templateArgs() {
	d.print("<")
	d.argumentList(len(d.out))
	if d.endsWith('>') {
		d.print(" ")
	}
	d.print(">")
}

// argumentList prints arguments, and those of the packs among them, as part of
// the list whose output began at start.
func (d *cxxDecoder) argumentList(start int) {
	d.descend()
	for d.before('E') {
		if d.eat('J') {
			d.argumentList(start)
			continue
		}
		if len(d.out) > start {
			d.print(", ")
		}
		if d.eat('L') {
			d.literal()
		} else {
			d.typ()
		}
	}
	d.ascend()
}

// literal prints what follows an "L".
func (d *cxxDecoder) literal() {
	switch {
	case d.eatPrefix("b0"):
		d.print("false")
	case d.eatPrefix("b1"):
		d.print("true")
	case d.eat('i'):
		d.integer("")
	case d.eat('j'):
		d.integer("u")
	case d.eat('l'):
		d.integer("l")
	case d.eat('m'):
		d.integer("ul")
	case d.peek() == 'N': // an enumerator
		d.print("(")
		d.typ()
		d.print(")")
		d.integer("")
	default:
		d.fail()
	}
	d.expect('E')
}

func (d *cxxDecoder) integer(suffix string) {
	digits := d.takeWhile(isDigit)
	if digits == "" {
		d.fail()
	}
	d.print(digits)
	d.print(suffix)
}

// cxxBuiltinTypes is indexed by a type's code.
var cxxBuiltinTypes = [256]string{
	'v': "void", 'b': "bool", 'f': "float", 'd': "double",
	'c': "char", 'a': "signed char", 'h': "unsigned char", 'w': "wchar_t",
	's': "short", 't': "unsigned short", 'i': "int", 'j': "unsigned int",
	'l': "long", 'm': "unsigned long", 'x': "long long", 'y': "unsigned long long",
}

func (d *cxxDecoder) typ() {
	start := len(d.out)
	switch c := d.peek(); {
	case cxxBuiltinTypes[c] != "":
		d.print(cxxBuiltinTypes[d.next()])
		return
	case isDigit(c) || strings.HasPrefix(d.in[d.pos:], "St"):
		d.unscopedName()
	case d.eat('N'):
		d.nestedName()
	case d.eat('S'):
		d.substitution()
		if !d.eat('I') {
			return
		}
		d.templateArgs()
	case d.eat('P'):
		d.modifiedType("*")
	case d.eat('R'):
		d.modifiedType("&")
	case d.eat('O'):
		d.modifiedType("&&")
	case d.eat('K'):
		d.modifiedType(" const")
	default:
		d.fail()
	}
	d.remember(start)
}

func (d *cxxDecoder) modifiedType(modifier string) {
	d.descend()
	d.typ()
	d.ascend()
	if d.endsWith('&') { // references collapse
		d.fail()
	}
	d.print(modifier)
}
