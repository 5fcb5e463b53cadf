package demangle

import (
	"regexp"
	"strings"
	"sync"

	itanium "github.com/ianlancetaylor/demangle"
)

// The library bounds its output, but not its work. While it parses, it copies
// whatever holds a template parameter, for each substitution and for each member
// of a pack, and such copies nest. It can't be interrupted, so this file
// estimates the work beforehand.

// maxCXXNodes bounds the size of a name's tree, with all of those copies made.
const maxCXXNodes = 1 << 20

// hasBoundedCost reports whether the library's work on symbol is bounded.
func hasBoundedCost(symbol string, options []itanium.Option) bool {
	if !mayParse(symbol, startsTemplateParam, options) {
		return true
	}
	tree := parseWithoutCopies(symbol)
	if tree == nil {
		return false
	}
	size := treeSize{longestPack: 1}
	size.add(tree, 1, 1)
	return size.nodes <= maxCXXNodes
}

// startsTemplateParam reports whether s starts like "T_", "T0_" or "TL0__".
func startsTemplateParam(s string) bool {
	s, ok := strings.CutPrefix(s, "T")
	return ok && strings.HasPrefix(strings.TrimLeft(s, "L0123456789"), "_")
}

// maxSuffixDots is more than compilers pile up in suffixes such as ".isra.0.cold.1".
const maxSuffixDots = 16

var sizeofPack = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`sZ(T\d*_)`) })

// parseWithoutCopies parses symbol as part of a requires-clause, where the library
// takes a template parameter for a plain name. It returns nil if that fails.
func parseWithoutCopies(symbol string) itanium.AST {
	_, encoding, _ := strings.Cut(symbol, "_Z")
	if strings.HasPrefix(symbol, "___Z") {
		encoding = encoding[:max(strings.LastIndex(encoding, "_block_invoke"), 0)]
	}
	// sizeof...(T) needs T to be a pack, and sizeof(T) doesn't.
	encoding = sizeofPack().ReplaceAllString(encoding, "sz$1")
	// A dot starts a suffix, unless it is in an identifier.
	for end, tries := len(encoding), 0; end > 0 && tries <= maxSuffixDots; tries++ {
		if tree, err := itanium.ToAST("_Z1fvQL_Z" + encoding[:end] + "E"); err == nil {
			return tree
		}
		end = strings.LastIndexByte(encoding[:end], '.')
	}
	return nil
}

// A treeSize is an upper estimate of the nodes that a tree has once its template
// parameters and packs are expanded. Counting stops just past maxCXXNodes.
type treeSize struct {
	nodes       int64
	longestPack int64
}

// add counts copies of a tree, in which each template parameter stands for paramSize nodes.
func (s *treeSize) add(tree itanium.AST, copies, paramSize int64) {
	// A parameter in a function's signature is at most as large as the function's name.
	addFunction := func(name itanium.AST, signature ...itanium.AST) {
		before := s.nodes
		s.add(name, copies, paramSize)
		nameSize := (s.nodes - before) / copies
		for _, part := range signature {
			s.add(part, copies, max(paramSize, nameSize))
		}
	}
	tree.Traverse(func(node itanium.AST) bool {
		if s.nodes += copies; s.nodes > maxCXXNodes {
			return false
		}
		switch node := node.(type) {
		case *itanium.Name:
			if startsTemplateParam(node.Name + "_") {
				s.nodes += copies * paramSize
			}
		case *itanium.TypeWithQualifiers: // Traverse leaves out the qualifiers, which may hold expressions
			s.add(node.Qualifiers, copies, paramSize)
		case *itanium.MethodWithQualifiers:
			if node.Qualifiers != nil {
				s.add(node.Qualifiers, copies, paramSize)
			}
		case *itanium.ArgumentPack:
			s.longestPack = max(s.longestPack, int64(len(node.Args)))
		case *itanium.PackExpansion:
			s.add(node.Base, copies*s.longestPack, paramSize)
			return false
		case *itanium.Typed:
			addFunction(node.Name, node.Type)
			return false
		case *itanium.EnableIf:
			addFunction(node.Type, node.Args...)
			return false
		}
		return true
	})
}
