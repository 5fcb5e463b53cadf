package stable

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/demangle"
)

// A Mangling is one of Rust's two ways to spell symbols.
type Mangling uint8

// The values of Mangling.
const (
	UnknownMangling Mangling = iota // no Rust, or no name that tells
	Legacy
	V0
)

// String returns the word that rustc's -C symbol-mangling-version has for m.
func (m Mangling) String() string { return [...]string{"unknown", "legacy", "v0"}[m] }

// prebuiltCrates are those of the standard library, whose mangling is the
// toolchain's whatever a program is built with.
const prebuiltCrates = "__rustc addr2line adler adler2 alloc compiler_builtins core getopts gimli hashbrown libc " +
	"memchr miniz_oxide object panic_abort panic_unwind proc_macro rustc_demangle std std_detect test unwind"

var (
	crateName = pattern(`(?:^|[<(\[&, ])(\w+)::`)

	// plainMethod matches a v0 name with nothing generic about it.
	plainMethod = pattern(`^<[\w:]+>::\w+$`)

	// Only legacy names have a type's parameters, such as K, in place of its arguments.
	legacySign = pattern(`::h[0-9a-f]{16}\b|\{\{[\w.]+\}\}|::<impl |::drop_in_place<|` +
		`^<(?:&|&mut |\[)?[A-Z]\w*\]? as |^<[\w:]+<[A-Z](?:,[A-Z])*> as |^[a-z][\w:]*<[A-Z](?:,[A-Z])*>::\w+$`)
	v0Sign = pattern(`\w\[[0-9a-f]{8,16}\]::|\{(?:closure|shim:\w+)#\d+\}|::<|^<[\w:]+(?:<.*>)?>::\w+$|^<.*, .* as `)
)

// RustMangling tells which mangling most of a program's own Rust code has.
// Raw names always tell. Demangled ones may if there are closures, generics or
// inherent methods among them.
func RustMangling(names []string) Mangling {
	var own [V0 + 1]int
	prebuilt := strings.Fields(prebuiltCrates)
	prebuiltIsV0, hasLegacy := false, false
	for _, name := range names {
		m := manglingOf(name)
		if m == UnknownMangling {
			continue
		}
		if name = Symbol(name); namesOtherCrate(name, prebuilt) {
			own[m]++
		} else if m == Legacy {
			hasLegacy = true
		} else if plainMethod().MatchString(name) {
			prebuiltIsV0 = true
		}
	}
	switch {
	case own[Legacy] > own[V0]:
		return Legacy
	case own[V0] > 0:
		return V0
	case prebuiltIsV0 && hasLegacy: // the library's generics are compiled with the program
		return Legacy
	}
	return UnknownMangling
}

func manglingOf(name string) Mangling {
	name = withoutMarks(name)
	switch {
	case demangle.IsRust(name):
		if strings.HasPrefix(name, "_R") {
			return V0
		}
		return Legacy
	case !strings.Contains(name, "::") || strings.HasPrefix(name, "py::"):
		return UnknownMangling
	case strings.Contains(name, "::<lambda") || strings.Contains(name, "::<unnamed"): // GCC's, in DWARF
		return UnknownMangling
	case legacySign().MatchString(name):
		return Legacy
	case v0Sign().MatchString(name) && !isTraitMethodOfGeneric(name):
		return V0
	}
	return UnknownMangling
}

// isTraitMethodOfGeneric picks out "<T<A> as Trait<B>>::f", which only looks
// like the inherent method "<T<A>>::f". A space after a comma is still v0's.
func isTraitMethodOfGeneric(name string) bool {
	return strings.Contains(name, "> as ") && !strings.Contains(name, ", ") && !strings.ContainsAny(name, "#") &&
		!strings.Contains(name, "::<") && !strings.Contains(name, "]::")
}

func namesOtherCrate(name string, crates []string) bool {
	return slices.ContainsFunc(crateName().FindAllStringSubmatch(name, -1), func(m []string) bool {
		return !slices.Contains(crates, m[1])
	})
}
