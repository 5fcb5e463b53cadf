package tracefmt

import "strings"

// A ctype is an integer type of C.
type ctype struct {
	size   int
	signed bool
}

var cInt = ctype{4, true}

var namedTypes = map[string]ctype{
	"bool": {1, false}, "char": {1, true}, "short": {2, true},
	"u8": {1, false}, "u16": {2, false}, "u32": {4, false}, "u64": {8, false},
	"s8": {1, true}, "s16": {2, true}, "s32": {4, true}, "s64": {8, true},
	"uint8_t": {1, false}, "uint16_t": {2, false}, "uint32_t": {4, false}, "uint64_t": {8, false},
	"int8_t": {1, true}, "int16_t": {2, true}, "int32_t": {4, true}, "int64_t": {8, true},
}

// integerType returns the type that words spell, or false if it is unknown. A pointer is an unsigned long.
func (f *Formats) integerType(words []string) (t ctype, known bool) {
	t = cInt
	unsigned, long := false, false
	for _, word := range words {
		named, isNamed := namedTypes[strings.TrimPrefix(word, "__")]
		switch {
		case word == "*" || word == "size_t":
			return ctype{size: f.longSize}, true
		case isNamed:
			t = named
		case word == "long" && long:
			t.size = 8
		case word == "long":
			t.size, long = f.longSize, true
		case word == "unsigned":
			unsigned = true
		case word != "int" && word != "signed":
			continue
		}
		known = true
	}
	if !known {
		return ctype{}, false
	}
	return ctype{t.size, t.signed && !unsigned}, true
}

// commonType applies C's usual arithmetic conversions.
func commonType(a, b ctype) ctype {
	size := max(a.size, b.size, cInt.size)
	return ctype{size, (a.signed || a.size < size) && (b.signed || b.size < size)}
}

// convert returns n as a value of the type, widened to 64 bits.
func (t ctype) convert(n uint64) uint64 { return extend(n, t.size, t.signed) }
