package apitest

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// The layers, from the bottom. A name stands for a package and all below its folder.
const (
	leaves        = "internal/addr internal/number internal/obj internal/sys internal/text "
	resolvers     = leaves + "perfdata demangle unwind dso symtab normalize "
	public        = resolvers + "profile symbolize live report internal/waits "
	features      = public + "internal/annotate internal/input internal/format internal/gate "
	commandShared = features + "internal/command/cli internal/command/console internal/command/input " +
		"internal/command/flags internal/command/advice internal/command/browse internal/tui "
)

// mayImport lists what each package may import of this module, tests aside. The
// longest name that covers a package is its rule, and folder/* is each other package in a folder.
var mayImport = map[string]string{
	"internal/addr":   "",
	"internal/number": "internal/number",
	"internal/text":   "internal/text",
	"internal/sys":    "internal/sys internal/addr",
	"internal/obj":    leaves,

	// Exceptions among the leaves.
	"internal/text/stable": "demangle",
	"internal/sys/ptrace":  "internal/sys unwind",

	"perfdata":  leaves,
	"demangle":  leaves,
	"unwind":    leaves,
	"dso":       leaves + "perfdata",
	"normalize": leaves + "perfdata",
	"symtab":    leaves + "perfdata dso",
	"profile":   resolvers,
	"symbolize": resolvers,
	"live":      resolvers,
	"report":    resolvers + "profile",

	"internal/waits":    resolvers + "profile",
	"internal/annotate": public + "internal/annotate",
	"internal/input":    public + "internal/annotate internal/input",
	"internal/format":   public + "internal/annotate internal/format",
	"internal/tui":      public + "internal/annotate internal/tui",
	"internal/gate":     features,

	"internal/command/cli":     public,
	"internal/command/console": leaves,
	"internal/command/input":   commandShared,
	"internal/command/flags":   commandShared,
	"internal/command/advice":  commandShared,
	"internal/command/*":       commandShared, // so no command imports another
	"internal/command":         features + "internal/command",
	"cmd/perfrep":              "internal/command",

	"internal/dev": features + "internal/dev",
}

// ruleFor returns what a package may import, or false if no rule covers it.
func ruleFor(pkg string) (allowed []string, ok bool) {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		for _, name := range []string{pkg, path.Dir(pkg) + "/*"} {
			if rule, ok := mayImport[name]; ok {
				return strings.Fields(rule), true
			}
		}
	}
	return nil, false
}

// The files are read here, not by go list, so that those of every system count
// and the test's cached result depends on them.
func TestImportsPointDown(t *testing.T) {
	tree, checked := os.DirFS(testenv.Root()), 0
	must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		allowed, ok := ruleFor(path.Dir(name))
		if !ok {
			t.Errorf("%s has no rule in mayImport", path.Dir(name))
			return nil
		}
		for _, imported := range ownImports(t, tree, name) {
			checked++
			if !slices.ContainsFunc(allowed, func(a string) bool { return strings.HasPrefix(imported+"/", a+"/") }) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
		return nil
	}))
	if checked == 0 {
		t.Error("no imports were found")
	}
}

// ownImports returns the packages of this module that a file imports.
func ownImports(t *testing.T, tree fs.FS, name string) (packages []string) {
	t.Helper()
	text, err := fs.ReadFile(tree, name)
	must(t, err)
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	must(t, err)
	for _, spec := range file.Imports {
		if pkg, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, "\"`"), module+"/"); ok {
			packages = append(packages, pkg)
		}
	}
	return packages
}

// A reader must be able to copy an example into a module of their own.
func TestExamplesImportNothingInternal(t *testing.T) {
	tree, checked := os.DirFS(testenv.Root()), 0
	names, err := fs.Glob(tree, "*/*_test.go") // the public packages are at the top
	must(t, err)
	for _, name := range names {
		if !strings.Contains(readFile(t, filepath.Join(testenv.Root(), name)), "\nfunc Example") {
			continue
		}
		checked++
		for _, imported := range ownImports(t, tree, name) {
			if strings.HasPrefix(imported, "internal/") {
				t.Errorf("%s has an example, and imports %s", name, imported)
			}
		}
	}
	if checked == 0 {
		t.Error("no examples were found")
	}
}
