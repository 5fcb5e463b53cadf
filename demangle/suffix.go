package demangle

import "strings"

// cutSuffix splits off the first of a run of dotted suffixes, with the numbers
// that belong to it, and reports whether it only marks a copy or a piece of
// the same function. Others, such as OpenMP's "._omp_fn.0" and a coroutine's
// ".resume", name code that is worth telling apart.
func cutSuffix(suffixes string) (first, rest string, isClone bool) {
	word, rest := cutBefore(suffixes[1:], '.')
	isNumber := isDigit
	if word == "llvm" {
		isNumber = isHex // as LLVM 6 and older wrote it
	}
	numbered := false
	for rest != "" {
		number, after := cutBefore(rest[1:], '.')
		if !consistsOf(number, isNumber) {
			break
		}
		rest, numbered = after, true
	}
	return suffixes[:len(suffixes)-len(rest)], rest, isCloneWord(word, numbered)
}

func isCloneWord(word string, numbered bool) bool {
	switch word {
	case "cold", "warm", "localalias":
		return true
	case "llvm", "__uniq", "__part", "specialized", "isra", "part", "constprop", "clone", "lto_priv", "org":
		// Without the number it is more likely Go, as in "maps.clone".
		return numbered
	}
	return consistsOf(word, isDigit)
}

// appendSuffixes appends those of a mangled name's suffixes that style shows.
func appendSuffixes(dst []byte, suffixes string, style Style) []byte {
	for suffixes != "" {
		first, rest, isClone := cutSuffix(suffixes)
		if style == Full || !isClone {
			dst = append(dst, first...)
		}
		suffixes = rest
	}
	return dst
}

// isCClone reports whether a name that isn't mangled is a C identifier
// followed by nothing but clone suffixes. It is strict because Go, JITs and
// assemblers have dots of their own.
func isCClone(function, suffixes string) bool {
	if suffixes == "" || !consistsOf(function, isWordByte) || isDigit(function[0]) || looksMangled(function) {
		return false
	}
	for suffixes != "" {
		var isClone bool
		if _, suffixes, isClone = cutSuffix(suffixes); !isClone {
			return false
		}
	}
	return true
}

// looksMangled picks out the names that failed to decode, which are left whole.
func looksMangled(name string) bool {
	return strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")
}
