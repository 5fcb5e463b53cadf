package demangle

import (
	"slices"
	"strings"
)

// appendJava decodes a method as JVM profiling agents name it: the descriptor
// of its class, its name, and its own descriptor, as in "La/B;f(I)V". Like
// perf, it shows the parameters; the return type is left to the Full style.
func appendJava(dst []byte, symbol string, style Style) ([]byte, bool) {
	c := cursor{in: symbol}
	start := len(dst)
	dst = append(appendJavaType(dst, &c), '.')
	dst = append(dst, c.takeUntil('(')...)
	c.expect('(')
	dst = append(dst, '(')
	for first := true; c.before(')'); first = false {
		if !first {
			dst = append(dst, ", "...)
		}
		dst = appendJavaType(dst, &c)
	}
	dst = append(dst, ')')
	result := appendJavaType(nil, &c)
	if style == Full {
		dst = slices.Insert(dst, start, append(result, ' ')...)
	}
	return dst, !c.failed && c.atEnd()
}

// isJava reports whether symbol starts with the descriptor of a class.
func isJava(symbol string) bool {
	return strings.HasPrefix(symbol, "L") && strings.Contains(symbol, ";")
}

// javaPrimitives is indexed by a type's descriptor.
var javaPrimitives = [256]string{
	'B': "byte", 'C': "char", 'D': "double", 'F': "float", 'I': "int",
	'J': "long", 'S': "short", 'V': "void", 'Z': "boolean",
}

func appendJavaType(dst []byte, c *cursor) []byte {
	dimensions := c.takeWhile(func(b byte) bool { return b == '[' })
	switch tag := c.next(); {
	case tag == 'L':
		class := c.takeUntil(';')
		c.expect(';')
		dst = append(dst, strings.ReplaceAll(class, "/", ".")...)
	case javaPrimitives[tag] != "":
		dst = append(dst, javaPrimitives[tag]...)
	default:
		c.fail()
	}
	for range len(dimensions) {
		dst = append(dst, "[]"...)
	}
	return dst
}
