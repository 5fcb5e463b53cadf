package apitest

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestProgramOfTheManualAgreesWithPerf(t *testing.T) {
	testenv.NeedNative(t)
	_, program, _ := strings.Cut(readFile(t, filepath.Join(testenv.Root(), "docs", "library.md")), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o644))
	for _, name := range []string{"go.mod", "go.sum"} { // with our own requirements, nothing has to be fetched
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(readFile(t, filepath.Join(testenv.Root(), name))), 0o644))
	}
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOWORK", "off")
	testenv.Run(t, dir, "go", "mod", "edit", "-module=top", "-require="+module+"@v0.0.0", "-replace="+module+"="+testenv.Root())
	got := testenv.Run(t, dir, "go", "run", ".", testenv.Fixture("rust-v0.data"), testenv.Fixture("bin"))

	var want strings.Builder
	rows := regexp.MustCompile(`(?m)^([\d.]+%)\t.*\[\.\] (\S+)`).FindAllStringSubmatch(readFile(t, testenv.Fixture("rust-v0.report")), -1)
	for _, row := range rows[:10] {
		fmt.Fprintf(&want, "%7s  %s\n", row[1], demangle.Name(row[2], demangle.Default))
	}
	if diff := cmp.Diff(want.String(), got); diff != "" {
		t.Errorf("-perf +program:\n%s", diff)
	}
}

// docLink matches [Name], [Type.Member] and the same after a package.
var docLink = regexp.MustCompile(`(?:^|[\s(])\[\*?(?:([a-z][a-z/]*)\.)?([A-Z]\w*)(?:\.(\w+))?\]`)

func TestPackagesAreDocumented(t *testing.T) {
	lib := loadLibrary(t)
	for _, p := range lib.packages {
		if !strings.HasPrefix(p.docs.Doc, "Package "+p.Name()) {
			t.Errorf("%s has no package comment", p.Name())
		}
		comments, examples := gather(p.docs)
		if !slices.ContainsFunc(examples, func(e *doc.Example) bool { return e.Output != "" }) {
			t.Errorf("%s has no example with an output", p.Name())
		}
		for _, link := range docLink.FindAllStringSubmatch(strings.Join(comments, "\n"), -1) {
			if !lib.has(p.Package, link[1], link[2], link[3]) {
				t.Errorf("%s: the link %s leads nowhere", p.Name(), strings.TrimSpace(link[0]))
			}
		}
	}
}

// gather returns the comments and the examples of a package and its exported names.
func gather(p *doc.Package) (comments []string, examples []*doc.Example) {
	comments, examples = []string{p.Doc}, p.Examples
	funcs, values := p.Funcs, slices.Concat(p.Consts, p.Vars)
	addInner := func(n ast.Node) bool {
		if comment, ok := n.(*ast.CommentGroup); ok {
			comments = append(comments, comment.Text())
		}
		return true
	}
	for _, t := range p.Types {
		comments, examples = append(comments, t.Doc), slices.Concat(examples, t.Examples)
		funcs, values = slices.Concat(funcs, t.Funcs, t.Methods), slices.Concat(values, t.Consts, t.Vars)
		ast.Inspect(t.Decl, addInner)
	}
	for _, f := range funcs {
		comments, examples = append(comments, f.Doc), slices.Concat(examples, f.Examples)
	}
	for _, v := range values {
		comments = append(comments, v.Doc)
		ast.Inspect(v.Decl, addInner)
	}
	return comments, examples
}

// has reports whether a link in package from has a target. Its path and member may be empty.
func (lib library) has(from *types.Package, path, name, member string) bool {
	in := from
	if path != "" {
		i := slices.IndexFunc(from.Imports(), func(p *types.Package) bool { return p.Name() == path })
		if i >= 0 {
			path = from.Imports()[i].Path()
		}
		var err error
		if in, err = lib.Import(path); err != nil {
			return false
		}
	}
	target := in.Scope().Lookup(name)
	if target != nil && member != "" {
		target, _, _ = types.LookupFieldOrMethod(target.Type(), true, nil, member)
	}
	return target != nil
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}
