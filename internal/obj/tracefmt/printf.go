package tracefmt

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxWidth bounds the padding of one conversion.
const maxWidth = 1024

// A conversion is one % of a print format, with the text before it.
type conversion struct {
	before                     string
	verb                       byte   // 0 for the text at the end
	extension                  string // what follows %p
	left, zero, alternate      bool
	sign                       string // of a number that isn't negative
	size                       int    // of an integer
	width, precision, argument *expr  // the first two may be nil
}

var conversionSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+ #0]*)(\*|\d*)(\.\*|\.\d*)?(hh|h|ll|l|L|z|Z|t)?([diuxXocs]|p[a-zA-Z0-9]*)`)
})

// parsePrintFormat compiles a format string and its arguments. It returns nil
// unless it understands all of them.
func parsePrintFormat(e *Event, source string) (conversions []conversion) {
	p := &parser{event: e, rest: source}
	p.next()
	var before strings.Builder
	for format := p.stringLiteral(); !p.failed; {
		text, rest, found := strings.Cut(format, "%")
		before.WriteString(text)
		if !found {
			break
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			before.WriteByte('%')
			continue
		}
		match := conversionSyntax().FindStringSubmatch(rest)
		if match == nil {
			return nil
		}
		c := p.conversion(match[1], match[2], match[3], match[4], match[5])
		c.before, format = before.String(), rest[len(match[0]):]
		conversions = append(conversions, c)
		before.Reset()
	}
	if p.failed || p.unknownName || p.token != "" {
		return nil
	}
	return append(conversions, conversion{before: before.String()})
}

// conversion takes the arguments that a conversion with these parts needs.
func (p *parser) conversion(flags, width, precision, length, verb string) conversion {
	amount := func(text string) *expr {
		if text == "*" {
			return p.argument(kindNumber)
		}
		n, _ := strconv.Atoi(text)
		return intConstant(n)
	}
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	c := conversion{verb: verb[0], extension: verb[1:], left: has("-"), zero: has("0"), alternate: has("#")}
	if has("+") {
		c.sign = "+"
	} else if has(" ") {
		c.sign = " "
	}
	switch length {
	case "hh":
		c.size = 1
	case "h":
		c.size = 2
	case "":
		c.size = 4
	case "ll", "L":
		c.size = 8
	default:
		c.size = p.event.formats.longSize
	}
	if width != "" {
		c.width = amount(width)
	}
	if precision != "" {
		c.precision = amount(precision[1:])
	}
	want, known := kindNumber, true
	switch c.verb {
	case 's':
		want = kindText
	case 'p':
		want, known = pointerArguments[c.extension]
	}
	p.require(known)
	c.argument = p.argument(want)
	return c
}

func (s *sample) appendConversion(b []byte, c *conversion) []byte {
	start, width, left, precision := len(b), 0, c.left, -1
	if c.width != nil {
		width = max(-maxWidth, min(int(int32(s.number(c.width))), maxWidth))
		if width < 0 {
			width, left = -width, true
		}
	}
	if c.precision != nil {
		precision = int(int32(s.number(c.precision)))
	}
	switch c.verb {
	case 0:
	case 's':
		if b = s.appendText(b, c.argument); precision >= 0 && precision < len(b)-start {
			b = b[:start+precision]
		}
	case 'c':
		if character := byte(s.number(c.argument)); character != 0 {
			b = append(b, character)
		}
	case 'p':
		b = s.appendPointer(b, c.extension, c.argument)
	default:
		zeroPadded := 0
		if c.zero && !left && precision < 0 {
			zeroPadded = width
		}
		b = c.appendInteger(b, s.number(c.argument), zeroPadded, min(precision, maxWidth))
	}
	if left {
		return insert(b, len(b), ' ', width-(len(b)-start))
	}
	return insert(b, start, ' ', width-(len(b)-start))
}

// appendInteger adds zeros until there are width characters, and precision digits.
func (c *conversion) appendInteger(b []byte, n uint64, width, precision int) []byte {
	start, base, signed := len(b), 10, c.verb == 'd' || c.verb == 'i'
	switch n = extend(n, c.size, signed); {
	case signed && int64(n) < 0:
		b, n = append(b, '-'), -n
	case signed:
		b = append(b, c.sign...)
	case c.verb == 'o':
		if base = 8; c.alternate && n != 0 {
			b, precision = append(b, '0'), precision-1
		}
	case c.verb != 'u':
		if base = 16; c.alternate && n != 0 {
			b = append(b, "0x"...)
		}
	}
	digits := len(b)
	if n != 0 || precision != 0 {
		b = strconv.AppendUint(b, n, base)
	}
	if c.verb == 'X' {
		toUpper(b[start:])
	}
	return insert(b, digits, '0', max(width-(len(b)-start), precision-(len(b)-digits)))
}

// insert puts n copies of a character, if n is positive, before b[at].
func insert(b []byte, at int, character byte, n int) []byte {
	if n <= 0 {
		return b
	}
	b = slices.Grow(b, n)[:len(b)+n]
	copy(b[at+n:], b[at:])
	for i := range n {
		b[at+i] = character
	}
	return b
}

func toUpper(text []byte) {
	for i, c := range text {
		if 'a' <= c && c <= 'z' {
			text[i] -= 'a' - 'A'
		}
	}
}
