package stable

import "strings"

var (
	cxxOperator = pattern(`\boperator(?:\(\)|\[\]|->\*?|<=>|<<=?|>>=?|[<>]=?| ?"" ?|[-+*/%^&|~!=,]+| )`)
	cxxThunk    = pattern(`^(?:(?:non-virtual|virtual|covariant return) thunk to|(?:non-)?transaction clone for) `)
)

var cxxAbbreviated = pattern(`\bstd::basic_(?:(string)<char, std::char_traits<char>, std::allocator<char>>|` +
	`(istream|ostream|iostream)<char, std::char_traits<char>>)`)

// normalizeCXXSpelling picks one form where C++ demanglers differ: a space
// between closing brackets, and whether to spell out the types that the ABI abbreviates.
func normalizeCXXSpelling(name string) string {
	name = strings.ReplaceAll(name, " >", ">")
	if !strings.Contains(name, "std::basic_") {
		return name
	}
	return cxxAbbreviated().ReplaceAllString(name, "std::$1$2")
}

// withoutSignature returns a C++ function's name without its return type,
// parameters and qualifiers, and anything else as it is.
func withoutSignature(signature string) string {
	open := parametersStart(signature)
	if open <= 0 {
		return signature
	}
	name := signature[:open]
	if !mayPrecedeParameters(name) {
		return signature
	}
	thunk := cxxThunk().FindString(name)
	name = name[len(thunk):]
	start, ok := nameStart(name)
	if !ok {
		return signature
	}
	if !strings.HasSuffix(name, ">") { // only templates show a return type
		start = 0
	}
	return thunk + name[start:]
}

// parameters returns what follows a C++ function's name, and nothing for any other name.
func parameters(signature string) string {
	if withoutSignature(signature) == signature {
		return ""
	}
	return signature[parametersStart(signature):]
}

// parametersStart returns the index of the "(" that the end of a signature closes, or -1.
func parametersStart(signature string) int {
	for _, qualifier := range [...]string{" &&", " &", " restrict", " volatile", " const"} {
		signature = strings.TrimSuffix(signature, qualifier)
	}
	return lastParenthesis(signature)
}

// mayPrecedeParameters reports whether the parentheses after name aren't part
// of it, as they are in "operator()" and in the conversion "operator void (*)()".
func mayPrecedeParameters(name string) bool {
	if rest, ok := strings.CutSuffix(name, "operator"); ok {
		return rest != "" && isWordByte(rest[len(rest)-1])
	}
	if strings.HasSuffix(name, ")") {
		return strings.HasSuffix(name, "operator()") || strings.Contains(name, "::operator ") && !strings.HasSuffix(name, "*)")
	}
	return !strings.HasSuffix(name, " ")
}

// lastParenthesis returns the index of the "(" that the end of s closes, or -1.
func lastParenthesis(s string) int {
	if !strings.HasSuffix(s, ")") {
		return -1
	}
	depth := 0
	for i := len(s) - 1; i >= 0; i-- {
		switch s[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// nameStart returns the index after the last space that can end a return type.
// It fails on punctuation that C++ names lack, such as that of a file's name.
func nameStart(name string) (start int, ok bool) {
	if strings.Contains(name, "operator") {
		name = cxxOperator().ReplaceAllStringFunc(name, func(op string) string {
			return strings.Repeat("_", len(op)-1) + "\x00"
		})
	}
	// Within parentheses, < and > may be those of an expression.
	angles, parentheses, inOperator := 0, 0, false
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case c == '(' || c == '[' || c == '{':
			parentheses++
		case c == ')' || c == ']' || c == '}':
			parentheses--
		case parentheses > 0:
		case c == '<':
			angles++
		case c == '>':
			angles--
		case angles > 0:
		case c == 0: // spaces follow in "operator< <T>" and "operator unsigned int"
			inOperator = true
		case strings.HasPrefix(name[i:], "::"):
			i++
		case c == ':' || c == '.' || c == '/':
			return 0, false
		case c == ' ' && !inOperator && !qualifiesEnclosing(name[i+1:]):
			start = i + 1
		}
	}
	return start, true
}

var cxxQualifiers = pattern(`^(?:const|volatile|&&?)(?: volatile)?(?: &&?)?::`)

// qualifiesEnclosing picks out the "const" of "T::f() const::{lambda()#1}".
func qualifiesEnclosing(rest string) bool { return cxxQualifiers().MatchString(rest) }
