package demangle

import (
	"math"
	"strconv"
	"strings"
)

// A v0Decoder prints a Rust v0 symbol as it parses it. Its methods are the
// productions of the grammar in the rustc book, "v0 Symbol Format".
type v0Decoder struct {
	cursor
	out   []byte
	style Style

	skipPrinting  bool   // parsing a part that isn't shown
	lifetimes     uint64 // how many the enclosing binders have introduced
	reparsedBytes int    // bytes of input parsed again for back-references
}

// maxReparsedBytes bounds the time spent on back-references that print little.
const maxReparsedBytes = 16 * MaxLength

// A position says where a path or constant stands, which changes its syntax:
// "Vec<T>" in a type is "Vec::<T>" in an expression.
type position bool

const (
	inType       position = false
	inExpression position = true
)

func appendRustV0(dst []byte, symbol string, style Style) ([]byte, bool) {
	mangled, suffixes := cutBefore(symbol[len("_R"):], '.')
	d := v0Decoder{cursor: cursor{in: mangled}, out: dst, style: style}
	d.path(inExpression)
	if !d.atEnd() {
		d.skipPath() // the instantiating crate
	}
	return appendSuffixes(d.out, suffixes, style), !d.failed && d.atEnd()
}

func (d *v0Decoder) print(s string) {
	switch {
	case d.skipPrinting:
	case len(d.out)+len(s) >= MaxLength:
		d.fail()
	default:
		d.out = append(d.out, s...)
	}
}

func (d *v0Decoder) printNumber(n uint64, base int) {
	if !d.skipPrinting {
		d.out = strconv.AppendUint(d.out, n, base)
	}
}

// withoutPrinting parses without printing.
func (d *v0Decoder) withoutPrinting(parse func()) {
	was := d.skipPrinting
	d.skipPrinting = true
	parse()
	d.skipPrinting = was
}

// list parses items up to an "E", and returns how many there were.
func (d *v0Decoder) list(separator string, item func()) int {
	n := 0
	for ; d.before('E'); n++ {
		if n > 0 {
			d.print(separator)
		}
		item()
	}
	return n
}

// backref follows the reference whose "B" was just read, and parses there.
func (d *v0Decoder) backref(parse func()) {
	here := d.pos - 1
	target := d.base62()
	if d.failed || target >= uint64(here) || d.reparsedBytes > maxReparsedBytes {
		d.fail()
		return
	}
	if d.skipPrinting {
		return
	}
	resume := d.pos
	d.pos = int(target)
	parse()
	if !d.failed {
		d.reparsedBytes += d.pos - int(target)
		d.pos = resume
	}
}

// base62Digits holds each digit's value, and -1 for other bytes. Much of a name
// is hashes, on which comparisons would be mispredicted.
var base62Digits = func() (values [256]int8) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for c := range values {
		values[c] = int8(strings.IndexByte(digits, byte(c)))
	}
	return values
}()

// base62 reads a number: "_" is 0, and digits before the "_" count from 1.
func (d *v0Decoder) base62() uint64 {
	if d.eat('_') {
		return 0
	}
	var n uint64
	for _, c := range []byte(d.takeUntil('_')) {
		digit := base62Digits[c]
		if digit < 0 || n > math.MaxUint64/62 || n*62 > math.MaxUint64-2-uint64(digit) {
			d.fail()
			return 0
		}
		n = n*62 + uint64(digit)
	}
	d.expect('_')
	return n + 1
}

// optionalBase62 reads a number that is 0 unless tag introduces it.
func (d *v0Decoder) optionalBase62(tag byte) uint64 {
	if !d.eat(tag) {
		return 0
	}
	return d.base62() + 1
}

func (d *v0Decoder) disambiguator() uint64 { return d.optionalBase62('s') }

// identifier reads an identifier without its disambiguator.
func (d *v0Decoder) identifier() string {
	isPunycode := d.eat('u')
	length := d.length()
	d.eat('_')
	name := d.take(length)
	if !isPunycode {
		return name
	}
	name, ok := decodePunycode(name)
	if !ok {
		d.fail()
	}
	return name
}

func (d *v0Decoder) path(at position) {
	d.descend()
	switch d.next() {
	case 'C':
		d.crateRoot()
	case 'N':
		d.nestedPath(at)
	case 'M':
		d.skipImplPath()
		d.print("<")
		d.typ()
		d.print(">")
	case 'X':
		d.skipImplPath()
		d.typeAsTrait()
	case 'Y':
		d.typeAsTrait()
	case 'I':
		d.path(at)
		d.generics(func() {
			if at == inExpression {
				d.print("::")
			}
			d.print("<")
			d.list(", ", d.genericArg)
			d.print(">")
		})
	case 'B':
		d.backref(func() { d.path(at) })
	default:
		d.fail()
	}
	d.ascend()
}

func (d *v0Decoder) skipPath() {
	d.withoutPrinting(func() { d.path(inType) })
}

// skipImplPath skips the module that an impl block is in.
func (d *v0Decoder) skipImplPath() {
	d.disambiguator()
	d.skipPath()
}

func (d *v0Decoder) crateRoot() {
	hash := d.disambiguator()
	d.print(d.identifier())
	if d.style == Full && hash != 0 {
		d.print("[")
		d.printNumber(hash, 16)
		d.print("]")
	}
}

func (d *v0Decoder) nestedPath(at position) {
	namespace := d.next()
	d.path(at)
	index := d.disambiguator()
	name := d.identifier()
	switch {
	case isUpper(namespace):
		d.printSpecial(namespace, name, index)
	case !isLower(namespace):
		d.fail()
	case name != "": // a tuple struct's constructor has none
		d.print("::")
		d.print(name)
	}
}

// printSpecial prints an item that the compiler made, as in "::{closure#0}".
func (d *v0Decoder) printSpecial(namespace byte, name string, index uint64) {
	d.print("::{")
	switch namespace {
	case 'C':
		d.print("closure")
	case 'S':
		d.print("shim")
	default:
		d.print(string(rune(namespace)))
	}
	if name != "" {
		d.print(":")
		d.print(name)
	}
	d.print("#")
	d.printNumber(index, 10)
	d.print("}")
}

func (d *v0Decoder) typeAsTrait() {
	d.print("<")
	d.typ()
	d.print(" as ")
	d.path(inType)
	d.print(">")
}

// generics parses generic arguments, and prints them if the style has them.
func (d *v0Decoder) generics(parse func()) {
	if d.style == Short {
		d.withoutPrinting(parse)
	} else {
		parse()
	}
}

func (d *v0Decoder) genericArg() {
	if d.eat('L') {
		d.printLifetime(d.base62())
	} else {
		d.typeOrConstant()
	}
}

func (d *v0Decoder) typeOrConstant() {
	if d.eat('K') {
		d.constant(inType)
	} else {
		d.typ()
	}
}
