package demangle

import (
	"bytes"
	"strings"
)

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
	if cxxBuiltinTypes[d.peek()] != "" {
		d.print(cxxBuiltinTypes[d.next()])
		return
	}
	d.descend()
	d.compoundType()
	d.ascend()
}

func (d *cxxDecoder) compoundType() {
	start := len(d.out)
	switch c := d.peek(); {
	case isDigit(c) || c == 'N' || c == 'Z' || strings.HasPrefix(d.in[d.pos:], "St"):
		if isConst := d.name(); isConst {
			d.fail()
		}
	case d.eat('A'):
		d.array()
	case d.eat('F'):
		d.modifiedType(" ")
		d.parameters()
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
	d.addSubstitution(start)
}

// modifiedType prints a type and then modifier. It fails where the modifier
// would go inside the type's text, or merge with its last one.
func (d *cxxDecoder) modifiedType(modifier string) {
	d.typ()
	wraps := d.endsWith(')') || d.endsWith(']') // as in "int (*)[2]"
	merges := d.endsWith('&') || modifier == " const" && bytes.HasSuffix(d.out, []byte(modifier))
	if wraps || merges {
		d.fail()
	}
	d.print(modifier)
}

// array prints what follows an "A".
func (d *cxxDecoder) array() {
	length := d.takeWhile(isDigit)
	d.expect('_')
	d.modifiedType(" [")
	d.print(length)
	d.print("]")
}

// parameters prints a function's parameters, up to an "E".
func (d *cxxDecoder) parameters() {
	d.print("(")
	if !d.eatPrefix("vE") {
		d.typ()
		for d.before('E') {
			d.print(", ")
			d.typ()
		}
	}
	d.print(")")
}
