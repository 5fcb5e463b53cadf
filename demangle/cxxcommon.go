package demangle

import (
	"strconv"
	"strings"
)

// A cxxDecoder prints the commonest C++ names in the default style, without
// the syntax tree that makes the library many times slower. It knows the part
// of the Itanium grammar whose text comes in the order of its mangling, so
// that a substitution is a copy of earlier output. On anything else (pointers
// to functions, template parameters, expressions) it fails, and the name goes
// to the library.
type cxxDecoder struct {
	cursor
	out []byte

	substitutions [maxSubstitutions]textRange // in out
	candidates    int
}

type textRange struct{ start, end int }

// maxSubstitutions is how many can be referred to with one base-36 digit, or none.
const maxSubstitutions = 37

func appendCommonCXX(dst []byte, mangled string) ([]byte, bool) {
	in, ok := strings.CutPrefix(mangled, "_Z")
	if !ok {
		return nil, false
	}
	d := cxxDecoder{cursor: cursor{in: in}, out: dst}
	d.name()
	return d.out, !d.failed && len(d.out) < MaxLength
}

func (d *cxxDecoder) print(s string) { d.out = append(d.out, s...) }

func (d *cxxDecoder) endsWith(c byte) bool { return len(d.out) > 0 && d.out[len(d.out)-1] == c }

// addSubstitution makes the output since start the next substitution.
func (d *cxxDecoder) addSubstitution(start int) {
	if d.candidates < maxSubstitutions {
		d.substitutions[d.candidates] = textRange{start, len(d.out)}
		d.candidates++
	}
}

func (d *cxxDecoder) eatPrefix(prefix string) bool {
	if !strings.HasPrefix(d.in[d.pos:], prefix) {
		return false
	}
	d.pos += len(prefix)
	return true
}

// name prints any name, and reports whether it is that of a const method.
func (d *cxxDecoder) name() (isConst bool) {
	switch {
	case d.eat('N'):
		isConst = d.eat('K')
		d.nestedName()
	case d.eat('Z'):
		isConst = d.localName()
	default:
		d.unscopedName()
	}
	return isConst
}

// localName prints what follows a "Z": a function, and a name inside it.
func (d *cxxDecoder) localName() (isConst bool) {
	d.descend()
	inConstMethod := d.name()
	if d.endsWith('>') { // a template, whose return type comes before its name
		d.fail()
	}
	if !d.eat('E') { // an extern "C" function has no parameters here
		d.parameters()
	}
	if inConstMethod {
		d.print(" const")
	}
	d.print("::")
	isConst = d.name()
	d.ascend()
	return isConst
}

// closure prints what follows a "Ul".
func (d *cxxDecoder) closure() {
	d.print("{lambda")
	d.parameters()
	number := 1
	if !d.eat('_') {
		number = d.length() + 2
		d.expect('_')
	}
	d.print("#")
	d.out = strconv.AppendInt(d.out, int64(number), 10)
	d.print("}")
}

// unscopedName prints a name in the global namespace or in std.
func (d *cxxDecoder) unscopedName() {
	start := len(d.out)
	if d.eatPrefix("St") {
		d.print("std::")
	}
	d.unqualifiedName("")
	if d.eat('I') {
		d.addSubstitution(start)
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
		d.addPrefixSubstitution(start)
	}
	for d.before('E') {
		if d.eat('I') {
			d.templateArgs()
		} else {
			d.print("::")
			class = d.unqualifiedName(class)
		}
		d.addPrefixSubstitution(start)
	}
}

func (d *cxxDecoder) addPrefixSubstitution(start int) {
	if d.peek() != 'E' {
		d.addSubstitution(start)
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
	case d.eatPrefix("Ul"):
		d.closure()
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
	case "D0", "D1", "D2":
		d.print("~")
		fallthrough
	case "C1", "C2":
		if class == "" {
			d.fail()
		}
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
