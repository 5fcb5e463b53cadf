package apitest

import (
	"encoding/json"
	"go/ast"
	"go/doc"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

const module = "github.com/perfrep/perfrep"

// A library is the public packages, and the types of all that they import.
type library struct {
	types.Importer
	packages []publicPackage
}

type publicPackage struct {
	*types.Package
	docs *doc.Package
}

func loadLibrary(t *testing.T) library {
	t.Helper()
	list := []string{"list", "-deps", "-export", "-json=ImportPath,Dir,Export,DepOnly"}
	for path := range strings.FieldsSeq(testenv.Run(t, testenv.Root(), "go", "list", "-e", "-find", "./...")) {
		if !strings.Contains(path, "/internal/") && !strings.Contains(path, "/cmd/") {
			list = append(list, path)
		}
	}
	files, exports := token.NewFileSet(), map[string]string{}
	lib := library{Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })}
	for listed := json.NewDecoder(strings.NewReader(testenv.Run(t, testenv.Root(), "go", list...))); listed.More(); {
		var p struct {
			ImportPath, Dir, Export string
			DepOnly                 bool
		}
		must(t, listed.Decode(&p))
		if exports[p.ImportPath] = p.Export; !p.DepOnly {
			typed, err := lib.Import(p.ImportPath)
			must(t, err)
			lib.packages = append(lib.packages, publicPackage{typed, loadDocs(t, files, p.Dir, p.ImportPath)})
		}
	}
	return lib
}

func loadDocs(t *testing.T, files *token.FileSet, dir, importPath string) *doc.Package {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	must(t, err)
	parsed := make([]*ast.File, len(paths))
	for i, path := range paths {
		parsed[i], err = parser.ParseFile(files, path, nil, parser.ParseComments)
		must(t, err)
	}
	docs, err := doc.NewFromFiles(files, parsed, importPath)
	must(t, err)
	return docs
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
