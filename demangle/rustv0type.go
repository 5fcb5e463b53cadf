package demangle

import "strings"

// v0BasicTypes is indexed by a type's tag.
var v0BasicTypes = [256]string{
	'a': "i8", 's': "i16", 'l': "i32", 'x': "i64", 'n': "i128", 'i': "isize",
	'h': "u8", 't': "u16", 'm': "u32", 'y': "u64", 'o': "u128", 'j': "usize",
	'f': "f32", 'd': "f64", 'b': "bool", 'c': "char", 'e': "str",
	'u': "()", 'z': "!", 'v': "...", 'p': "_",
}

func (d *v0Decoder) typ() {
	d.descend()
	switch d.peek() {
	case 'C', 'N', 'M', 'X', 'Y', 'I':
		d.path(inType)
	default:
		d.unnamedType(d.next())
	}
	d.ascend()
}

func (d *v0Decoder) unnamedType(tag byte) {
	switch tag {
	case 'B':
		d.backref(d.typ)
	case 'R':
		d.reference("")
	case 'Q':
		d.reference("mut ")
	case 'P':
		d.print("*const ")
		d.typ()
	case 'O':
		d.print("*mut ")
		d.typ()
	case 'A', 'S':
		d.print("[")
		d.typ()
		if tag == 'A' {
			d.print("; ")
			d.constant(inExpression)
		}
		d.print("]")
	case 'T':
		d.tuple(d.typ)
	case 'F':
		d.binder(d.signature)
	case 'D':
		d.traitObject()
	case 'W':
		d.typ()
		d.print(" is ")
		d.pattern()
	default:
		if v0BasicTypes[tag] == "" {
			d.fail()
		}
		d.print(v0BasicTypes[tag])
	}
}

func (d *v0Decoder) reference(mutability string) {
	d.print("&")
	if d.eat('L') {
		if index := d.base62(); index != 0 {
			d.printLifetime(index)
			d.print(" ")
		}
	}
	d.print(mutability)
	d.typ()
}

func (d *v0Decoder) tuple(element func()) {
	d.print("(")
	if d.list(", ", element) == 1 {
		d.print(",")
	}
	d.print(")")
}

func (d *v0Decoder) signature() {
	if d.eat('U') {
		d.print("unsafe ")
	}
	if d.eat('K') {
		abi := "C"
		if !d.eat('C') {
			abi = strings.ReplaceAll(d.identifier(), "_", "-")
		}
		d.print(`extern "`)
		d.print(abi)
		d.print(`" `)
	}
	d.print("fn(")
	d.list(", ", d.typ)
	d.print(")")
	if !d.eat('u') {
		d.print(" -> ")
		d.typ()
	}
}

func (d *v0Decoder) traitObject() {
	d.print("dyn ")
	d.binder(func() { d.list(" + ", d.traitBound) })
	d.expect('L')
	if index := d.base62(); index != 0 {
		d.print(" + ")
		d.printLifetime(index)
	}
}

// traitBound prints a trait with its associated types, which share the
// brackets of its generic arguments: "Fn<(u8,), Output = ()>".
func (d *v0Decoder) traitBound() {
	start := len(d.out)
	d.path(inType)
	d.generics(func() {
		for d.eat('p') {
			if !d.skipPrinting && len(d.out) > start && d.out[len(d.out)-1] == '>' {
				d.out = d.out[:len(d.out)-1]
				d.print(", ")
			} else {
				d.print("<")
			}
			d.print(d.identifier())
			d.print(" = ")
			d.typeOrConstant()
			d.print(">")
		}
	})
}

func (d *v0Decoder) pattern() {
	d.descend()
	switch d.next() {
	case 'R':
		d.constant(inType)
		d.print("..=")
		d.constant(inType)
	case 'O':
		d.list(" | ", d.pattern)
	case 'u':
		d.print("!null")
	default:
		d.fail()
	}
	d.ascend()
}

// binder parses body in the scope of an optional "for<'a, 'b>".
func (d *v0Decoder) binder(body func()) {
	count := d.optionalBase62('G')
	if count >= MaxLength {
		d.fail()
		return
	}
	d.lifetimes += count
	if count > 0 && !d.skipPrinting {
		d.print("for<")
		for index := count; index > 0 && !d.failed; index-- {
			d.printLifetime(index)
			if index > 1 {
				d.print(", ")
			}
		}
		d.print("> ")
	}
	body()
	d.lifetimes -= count
}

// printLifetime names a lifetime by its De Bruijn index: 1 is the one bound
// last, and 0 is an erased one.
func (d *v0Decoder) printLifetime(index uint64) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	switch level := d.lifetimes - index; {
	case index == 0:
		d.print("'_")
	case index > d.lifetimes:
		d.fail()
	case level < uint64(len(letters)):
		d.print("'")
		d.print(letters[level : level+1])
	default:
		d.print("'_")
		d.printNumber(level, 10)
	}
}
