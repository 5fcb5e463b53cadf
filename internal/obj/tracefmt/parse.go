package tracefmt

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxDepth bounds the nesting of an expression.
const maxDepth = 200

// A parser reads the C expressions of a print format. After anything that it
// doesn't understand, it has failed and is at the end.
type parser struct {
	event       *Event
	token, rest string
	depth       int
	failed      bool
	unknownName bool // a name was met whose value only the kernel's compiler knew
}

var twoCharacterTokens = []string{"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"}

// next returns the current token and moves on. The token at the end is empty.
func (p *parser) next() string {
	s := strings.TrimLeft(p.rest, " \t\n")
	end := min(1, len(s))
	switch {
	case s == "":
	case isWord(s):
		for isWord(s[end:]) {
			end++
		}
	case s[0] == '"' || s[0] == '\'':
		for ; end < len(s) && s[end] != s[0]; end++ {
			if s[end] == '\\' {
				end++
			}
		}
		if end++; end > len(s) {
			p.fail()
			return ""
		}
	case len(s) > 1 && slices.Contains(twoCharacterTokens, s[:2]):
		end = 2
	}
	token := p.token
	p.token, p.rest = s[:end], s[end:]
	return token
}

func isDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

func isWord(s string) bool {
	return isDigit(s) || s != "" && (s[0] == '_' || 'a' <= s[0]|0x20 && s[0]|0x20 <= 'z')
}

func (p *parser) accept(token string) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) { p.require(p.accept(token)) }

func (p *parser) require(ok bool) {
	if !ok {
		p.fail()
	}
}

// fail returns a placeholder, so that callers need not check.
func (p *parser) fail() *expr {
	p.failed, p.token, p.rest = true, "", ""
	return &expr{op: opNumber, ctype: cInt}
}

// as returns x, and fails unless it is of the given kind.
func (p *parser) as(want kind, x *expr) *expr {
	if want == kindText && x.kind != kindText {
		return &expr{op: opToText, kind: kindText, x: x}
	}
	p.require(x.kind == want)
	return x
}

// argument reads a comma and an expression.
func (p *parser) argument(want kind) *expr {
	p.expect(",")
	return p.as(want, p.expression())
}

func (p *parser) expression() *expr {
	p.depth++
	defer func() { p.depth-- }()
	p.require(p.depth < maxDepth)
	condition := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	yes := p.expression()
	p.expect(":")
	no := p.expression()
	x := &expr{op: opChoose, ctype: commonType(yes.ctype, no.ctype), x: p.as(kindNumber, condition), y: yes, z: no}
	if yes.kind != kindNumber || no.kind != kindNumber {
		x.kind, x.y, x.z = kindText, p.as(kindText, yes), p.as(kindText, no)
	}
	return x
}

var binaryOperators = map[string]struct {
	op         op
	precedence int
}{
	"||": {opLogicalOr, 1}, "&&": {opLogicalAnd, 2}, "|": {opOr, 3}, "^": {opXor, 4}, "&": {opAnd, 5},
	"==": {opEqual, 6}, "!=": {opUnequal, 6},
	"<": {opLess, 7}, "<=": {opLessOrEqual, 7}, ">": {opGreater, 7}, ">=": {opGreaterOrEqual, 7},
	"<<": {opShiftLeft, 8}, ">>": {opShiftRight, 8}, "+": {opAdd, 9}, "-": {opSubtract, 9},
	"*": {opMultiply, 10}, "/": {opDivide, 10}, "%": {opRemainder, 10},
}

// binary reads operands that are joined by operators of at least a precedence.
func (p *parser) binary(precedence int) *expr {
	x := p.unary()
	for binaryOperators[p.token].precedence >= precedence {
		operator := binaryOperators[p.next()]
		x = p.operation(operator.op, x, p.binary(operator.precedence+1))
	}
	return x
}

func (p *parser) operation(op op, x, y *expr) *expr {
	result := &expr{op: op, ctype: commonType(x.ctype, y.ctype), x: p.as(kindNumber, x), y: p.as(kindNumber, y)}
	switch {
	case op == opShiftLeft || op == opShiftRight:
		result.ctype = commonType(x.ctype, cInt)
	case op >= opEqual:
		result.ctype = cInt
	}
	return result.folded()
}

func (p *parser) unary() *expr {
	p.depth++
	defer func() { p.depth-- }()
	p.require(p.depth < maxDepth)
	switch {
	case p.accept("+"):
		return p.unary()
	case p.accept("-"):
		return p.operation(opSubtract, intConstant(0), p.unary())
	case p.accept("~"):
		return p.operation(opXor, intConstant(-1), p.unary())
	case p.accept("!"):
		return p.operation(opEqual, intConstant(0), p.unary())
	case p.accept("("):
		if words := p.typeName(); words != nil {
			return p.cast(words, p.unary())
		}
		x := p.expression()
		p.expect(")")
		return p.indexed(x)
	}
	return p.indexed(p.primary())
}

func (p *parser) indexed(array *expr) *expr {
	if !p.accept("[") {
		return array
	}
	index := p.as(kindNumber, p.expression())
	p.expect("]")
	if array.kind != kindArray || array.size == 0 {
		return p.fail()
	}
	return &expr{op: opIndex, ctype: array.ctype, field: array.field, x: index}
}

// typeName reads the words of a type and the closing parenthesis, if a type is what follows.
func (p *parser) typeName() (words []string) {
	ahead := *p
	for isWord(ahead.token) && !isDigit(ahead.token) && !slices.Contains(words, "*") || ahead.token == "*" && words != nil {
		if words = append(words, ahead.next()); len(words) > 8 {
			return nil
		}
	}
	if words == nil || !ahead.accept(")") {
		return nil
	}
	// One unknown name is a typedef only if an operand follows.
	_, known := p.event.formats.integerType(words)
	if len(words) == 1 && !known && !isWord(ahead.token) && ahead.token != "(" && ahead.token != "~" {
		return nil
	}
	*p = ahead
	return words
}

func (p *parser) cast(words []string, x *expr) *expr {
	if x.kind != kindNumber {
		p.require(words[len(words)-1] == "*")
		pointer := *x
		pointer.ctype, _ = p.event.formats.integerType(words[:len(words)-1])
		return &pointer
	}
	to, known := p.event.formats.integerType(words)
	if !known { // a typedef such as gfp_t, which keeps the value
		to = ctype{size: 8, signed: x.signed}
	}
	if slices.Contains(words, "bool") && len(words) == 1 {
		x = p.operation(opUnequal, x, intConstant(0))
	}
	return (&expr{op: opCast, ctype: to, x: x}).folded()
}

func (p *parser) primary() *expr {
	switch token := p.token; {
	case strings.HasPrefix(token, `"`):
		return &expr{op: opString, kind: kindText, text: p.stringLiteral()}
	case strings.HasPrefix(token, "'"):
		character := unquote(p.next())
		if len(character) != 1 {
			return p.fail()
		}
		return intConstant(int(character[0]))
	case isDigit(token):
		return p.integerLiteral(p.next())
	case p.accept("REC"):
		p.expect("->")
		return p.field()
	case !isWord(token):
		return p.fail()
	}
	name := p.next()
	if p.accept("(") {
		return p.call(name)
	}
	value, known := kernelConstants[name]
	p.unknownName = p.unknownName || !known
	return intConstant(value)
}

// kernelConstants are the names that formats use without their values.
var kernelConstants = map[string]int{
	"false": 0, "true": 1, "NULL": 0,
	// The address of the array of pages isn't recorded. Like perf, show a page as its index there.
	"vmemmap_base": 0,
}

func (p *parser) field() *expr {
	field := p.event.Field(p.next())
	switch {
	case field == nil:
		return p.fail()
	case field.array:
		return &expr{op: opField, kind: kindArray, ctype: field.element, field: field}
	}
	return &expr{op: opField, ctype: ctype{field.size, field.Signed}, field: field}
}

func (p *parser) integerLiteral(token string) *expr {
	digits := strings.TrimRight(token, "uUlL")
	n, err := strconv.ParseUint(digits, 0, 64)
	p.require(err == nil)
	suffix, t := strings.ToLower(token[len(digits):]), cInt
	switch {
	case strings.Contains(suffix, "ll") || n > math.MaxUint32:
		t.size = 8
	case strings.Contains(suffix, "l"):
		t.size = p.event.formats.longSize
	case n > math.MaxInt32 && digits[0] != '0' && suffix == "":
		t.size = 8
	}
	t.signed = !strings.Contains(suffix, "u") && n>>(8*t.size-1) == 0
	return &expr{op: opNumber, ctype: t, number: n}
}

// stringLiteral reads adjacent strings as one.
func (p *parser) stringLiteral() string {
	p.require(strings.HasPrefix(p.token, `"`))
	var text strings.Builder
	for strings.HasPrefix(p.token, `"`) {
		text.WriteString(unquote(p.next()))
	}
	return text.String()
}

var escapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\0`, "\x00", `\"`, `"`, `\'`, "'", `\\`, `\`)

func unquote(token string) string {
	if len(token) < 2 {
		return ""
	}
	return escapes.Replace(token[1 : len(token)-1])
}

// call reads the arguments of one of the kernel's macros for print formats.
func (p *parser) call(name string) *expr {
	var x *expr
	switch strings.Replace(strings.TrimSuffix(name, "_u64"), "__get_rel_", "__get_", 1) {
	case "sizeof":
		t, known := p.event.formats.integerType(p.typeName())
		p.require(known)
		return &expr{op: opNumber, ctype: ctype{size: p.event.formats.longSize}, number: uint64(t.size)}
	case "__builtin_expect":
		x = p.expression()
		p.argument(kindNumber)
	case "__get_str", "__get_dynamic_array":
		x = p.as(kindArray, p.field())
	case "__get_dynamic_array_len":
		x = &expr{op: opLength, ctype: cInt, field: p.as(kindArray, p.field()).field}
	case "__get_cpumask":
		x = &expr{op: opCPUMask, kind: kindText, field: p.as(kindArray, p.field()).field}
	case "__print_symbolic":
		x = &expr{op: opSymbolic, kind: kindText, x: p.as(kindNumber, p.expression())}
		x.symbols = p.symbols(x.x.size)
	case "__print_flags":
		x = &expr{op: opFlags, kind: kindText, x: p.as(kindNumber, p.expression())}
		p.expect(",")
		x.text = p.stringLiteral()
		x.symbols = p.symbols(x.x.size)
	case "__print_hex":
		x = &expr{op: opHex, kind: kindText, text: " ", x: p.as(kindArray, p.expression()), y: p.argument(kindNumber)}
	case "__print_hex_str":
		x = &expr{op: opHex, kind: kindText, x: p.as(kindArray, p.expression()), y: p.argument(kindNumber)}
	case "__print_array":
		x = &expr{op: opArray, kind: kindText, x: p.as(kindArray, p.expression()), y: p.argument(kindNumber), z: p.argument(kindNumber)}
	default:
		return p.fail()
	}
	p.expect(")")
	return x
}

// symbols reads a table of {value, "name"} for a number of size bytes. It leaves
// out an entry whose value is unknown, so that such a number is shown as it is.
func (p *parser) symbols(size int) (table []symbol) {
	outer, ended := p.unknownName, false
	for p.accept(",") && p.accept("{") {
		if p.accept("}") {
			ended = true
			continue
		}
		p.unknownName = false
		value := p.expression()
		p.expect(",")
		name := p.expression()
		p.expect("}")
		ended = ended || name.op != opString // a null pointer
		if !ended && !p.unknownName && value.op == opNumber {
			table = append(table, symbol{extend(value.number, size, false), name.text})
		}
	}
	p.unknownName = outer
	return table
}
