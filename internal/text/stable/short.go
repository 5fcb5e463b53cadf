package stable

import "strings"

var (
	rustShim    = pattern(`(?:::)?(?:\{\{(vtable|reify)[.-]shim[\w.-]*\}\}|\{shim:(vtable|reify)[\w-]*#\d+\})`)
	rustUnnamed = pattern(`\{\{(\w+)\}\}|\{(\w+)(?::\w+)?#\d+\}`)

	// sharedMethod matches the standard library's trait methods that have one
	// body for nearly all types. The legacy mangling doesn't name the type.
	sharedMethod = pattern(`^(?:core|alloc|std)::.*::(?:` +
		`(?:Fn|FnMut|FnOnce|Any|Into|ToString|SpecToString|ConvertVec|BuildHasher)::|` +
		`Write::(?:write_fmt|write_char|write_all)\b)`)
)

// ShortSymbol is [Symbol] without what Rust's legacy and v0 manglings disagree
// on: generic arguments, the numbers of closures, and the module of an impl.
// So it gives all instances of a generic function, or C++ template, one name.
func ShortSymbol(shown string) string {
	name := Symbol(shown)
	if !strings.Contains(name, "::") || !strings.ContainsAny(name, "<{") {
		return name
	}
	return Symbol(toFixedPoint(name, shortOnce))
}

func shortOnce(name string) string {
	// The legacy mangling writes the arrow of a function's type as ".>".
	path := strings.NewReplacer(" -> ", " ", " .> ", " ").Replace(name)
	if strings.Count(path, "<") != strings.Count(path, ">") {
		return name // one of C++'s operators
	}
	path = rustShim().ReplaceAllString(path, "::{$1$2 shim}")
	path = rustUnnamed().ReplaceAllString(withoutGenerics(path), "{$1$2}")
	self, trait, method, ok := cutImpl(path)
	switch {
	case !ok:
		return path
	case trait == "":
		return withoutTypeParams(self) + method
	case sharedMethod().MatchString(trait + method):
		return trait + method
	}
	return "<" + withoutTypeParams(self) + " as " + trait + ">" + method
}

// withoutGenerics drops each <...> that follows a name, with or without "::".
func withoutGenerics(path string) string {
	kept := make([]byte, 0, len(path))
	for i := 0; i < len(path); i++ {
		open := -1
		switch rest := path[i:]; {
		case rest[0] == '<' && i > 0 && (isWordByte(path[i-1]) || path[i-1] >= 0x80):
			open = i
		case i > 0 && strings.HasPrefix(rest, "::<") && !strings.HasPrefix(rest, "::<impl "):
			open = i + len("::")
		}
		if open < 0 {
			kept = append(kept, path[i])
		} else if i = closingAngle(path, open); i < 0 {
			return path
		}
	}
	return string(kept)
}

// closingAngle returns the index of the ">" that closes s[open], or -1.
func closingAngle(s string, open int) int {
	depth := 0
	for i := open; i < len(s); i++ {
		switch s[i] {
		case '<':
			depth++
		case '>':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// cutImpl splits the path of a method, which has no generic arguments left:
// "<T>::f" or "<T as Trait>::f", or "m::<impl T>::f" or "m::<impl Trait for T>::f".
func cutImpl(path string) (self, trait, method string, ok bool) {
	open := 0
	if !strings.HasPrefix(path, "<") {
		if open = strings.Index(path, "<impl "); open < 0 {
			return "", "", "", false
		}
	}
	end := closingAngle(path, open)
	if end < 0 {
		return "", "", "", false
	}
	self, method = path[open+1:end], path[end+1:]
	if impl, isImpl := strings.CutPrefix(self, "impl "); isImpl {
		if trait, self, ok = strings.Cut(impl, " for "); !ok {
			trait, self = "", impl
		}
	} else if as := strings.LastIndex(self, " as "); as >= 0 && !strings.Contains(self[as:], ">") {
		self, trait = self[:as], self[as+len(" as "):]
	}
	return self, trait, method, true
}

// withoutTypeParams drops the parts of a built-in type that may be parameters, since
// the legacy mangling has "[T]" where v0 has "[u8]".
func withoutTypeParams(t string) string {
	for _, prefix := range [...]string{"&mut ", "&", "*const ", "*mut "} {
		if strings.HasPrefix(t, prefix) {
			return prefix + "_"
		}
	}
	switch {
	case strings.HasPrefix(t, "["):
		return "[_]"
	case strings.HasPrefix(t, "(") && t != "()":
		return "(_)"
	case strings.HasPrefix(t, "dyn "):
		principal, _, _ := strings.Cut(t, "+")
		return strings.TrimSpace(principal)
	case t != "" && 'A' <= t[0] && t[0] <= 'Z' && isIdentifier(t):
		return "_"
	}
	return t
}
