package demangle

import (
	"encoding/hex"
	"strconv"
	"unicode"
	"unicode/utf8"
)

func (d *v0Decoder) constant(at position) {
	d.descend()
	switch tag := d.next(); tag {
	case 'B':
		d.backref(func() { d.constant(at) })
	case 'p':
		d.print("_")
	case 'a', 's', 'l', 'x', 'n', 'i':
		if d.eat('n') {
			d.print("-")
		}
		d.integer(tag)
	case 'h', 't', 'm', 'y', 'o', 'j':
		d.integer(tag)
	case 'b':
		d.print(strconv.FormatBool(d.scalar(1) == 1))
	case 'c':
		d.char()
	default:
		switch {
		case tag == 'R' && d.eat('e'):
			d.str()
		case at == inExpression:
			d.compoundConstant(tag)
		default: // among generic arguments, only literals go without braces
			d.print("{")
			d.compoundConstant(tag)
			d.print("}")
		}
	}
	d.ascend()
}

func (d *v0Decoder) expression() { d.constant(inExpression) }

func (d *v0Decoder) compoundConstant(tag byte) {
	switch tag {
	case 'e':
		d.print("*")
		d.str()
	case 'R':
		d.print("&")
		d.expression()
	case 'Q':
		d.print("&mut ")
		d.expression()
	case 'A':
		d.print("[")
		d.list(", ", d.expression)
		d.print("]")
	case 'T':
		d.tuple(d.expression)
	case 'V':
		d.path(inExpression)
		d.fields()
	default:
		d.fail()
	}
}

// fields prints the contents of a struct or of an enum's variant.
func (d *v0Decoder) fields() {
	switch d.next() {
	case 'U':
	case 'T':
		d.print("(")
		d.list(", ", d.expression)
		d.print(")")
	case 'S':
		d.print(" { ")
		d.list(", ", func() {
			d.disambiguator()
			d.print(d.identifier())
			d.print(": ")
			d.expression()
		})
		d.print(" }")
	default:
		d.fail()
	}
}

func (d *v0Decoder) hexDigits() string {
	digits := d.takeWhile(isLowerHex)
	d.expect('_')
	return digits
}

func (d *v0Decoder) integer(typeTag byte) {
	digits := d.hexDigits()
	switch n, err := strconv.ParseUint(digits, 16, 64); {
	case err == nil:
		d.printNumber(n, 10)
	case digits == "":
		d.fail()
	default: // wider than 64 bits
		d.print("0x")
		d.print(digits)
	}
	if d.style == Full {
		d.print(v0BasicTypes[typeTag])
	}
}

// scalar reads a value no greater than limit.
func (d *v0Decoder) scalar(limit uint64) uint64 {
	n, err := strconv.ParseUint(d.hexDigits(), 16, 64)
	if err != nil || n > limit {
		d.fail()
		return 0
	}
	return n
}

func (d *v0Decoder) char() {
	r := rune(d.scalar(unicode.MaxRune))
	if !utf8.ValidRune(r) {
		d.fail()
	}
	d.print("'")
	d.printEscaped(r, '\'')
	d.print("'")
}

func (d *v0Decoder) str() {
	text, err := hex.DecodeString(d.hexDigits())
	if err != nil || !utf8.Valid(text) {
		d.fail()
		return
	}
	d.print(`"`)
	for _, r := range string(text) {
		d.printEscaped(r, '"')
	}
	d.print(`"`)
}

// printEscaped prints r as Rust writes it inside quote marks.
func (d *v0Decoder) printEscaped(r, quote rune) {
	switch {
	case r == quote || r == '\\':
		d.print(`\`)
		d.print(string(r))
	case r == 0:
		d.print(`\0`)
	case r == '\t':
		d.print(`\t`)
	case r == '\n':
		d.print(`\n`)
	case r == '\r':
		d.print(`\r`)
	case unicode.IsPrint(r):
		d.print(string(r))
	default:
		d.print(`\u{`)
		d.printNumber(uint64(r), 16)
		d.print("}")
	}
}
