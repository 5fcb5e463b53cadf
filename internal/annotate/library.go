package annotate

import (
	"path"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/symtab"
)

// Where compilers and package managers keep their sources.
var (
	libraryRoots   = []string{"/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/local/include/", "/usr/local/lib/", "/rustc/", "/rust/deps/"}
	libraryFolders = []string{"/include/c++/", "/lib/gcc/", "/lib/clang/", "/.cargo/registry/", "/cargo/registry/", "/.cargo/git/", "/lib/rustlib/"}
)

// isLibrary reports whether a line is part of a toolchain or of an installed
// package. DWARF doesn't say, so this goes by the path.
func isLibrary(frame symtab.Frame) bool {
	name := path.Clean(frame.Source)
	return slices.ContainsFunc(libraryRoots, func(root string) bool { return strings.HasPrefix(name, root) }) ||
		slices.ContainsFunc(libraryFolders, func(folder string) bool { return strings.Contains(name, folder) }) ||
		strings.HasSuffix(name, ".go") && strings.Contains(name, "@v") || // the module cache, also under -trimpath
		frame.Plain && isStandardGo(frame.Symbol, name)
}

// standardGoRoots has the folders of GOROOT/src. A module of the user's may have a path without a dot too.
const standardGoRoots = " archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar" +
	" flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime simd" +
	" slices sort strconv strings structs sync syscall testing text time unicode unique unsafe vendor weak "

// isStandardGo reports whether a function is in GOROOT/src, wherever that was.
func isStandardGo(symbol, source string) bool {
	pkg, _, _ := strings.Cut(symbol, ".")
	root, _, _ := strings.Cut(pkg, "/")
	dir := path.Dir(source)
	return strings.Contains(standardGoRoots, " "+root+" ") && (dir == pkg || strings.HasSuffix(dir, "/src/"+pkg))
}
