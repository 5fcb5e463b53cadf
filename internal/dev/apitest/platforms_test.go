package apitest

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A cross-build takes a minute without a cache, and what breaks one is nearly
// always a name that the other system lacks. Checking the types takes seconds.
func TestAllPackagesTypeCheckOnOtherSystems(t *testing.T) {
	t.Setenv("CGO_ENABLED", "0")
	for system, arch := range map[string]string{"linux": "arm64", "darwin": "arm64", "windows": "amd64"} {
		t.Run(system, func(t *testing.T) {
			t.Setenv("GOOS", system)
			t.Setenv("GOARCH", arch)
			checked := map[string]*types.Package{"unsafe": types.Unsafe}
			list := testenv.Run(t, testenv.Root(), "go", "list", "-pgo=off", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,DepOnly", "./...")
			for listed := json.NewDecoder(strings.NewReader(list)); listed.More(); { // each after its imports
				p := sourcePackage{checked: checked}
				if must(t, listed.Decode(&p)); checked[p.ImportPath] == nil {
					checked[p.ImportPath] = p.check(t, arch)
				}
			}
			if checked[module+"/cmd/perfrep"] == nil {
				t.Error("the command wasn't checked")
			}
		})
	}
}

type sourcePackage struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	DepOnly         bool

	checked map[string]*types.Package
}

func (p *sourcePackage) Import(path string) (*types.Package, error) {
	if vendored, ok := p.ImportMap[path]; ok {
		path = vendored
	}
	return p.checked[path], nil
}

func (p *sourcePackage) check(t *testing.T, arch string) *types.Package {
	t.Helper()
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		must(t, err)
		files = append(files, file)
	}
	config := types.Config{Importer: p, IgnoreFuncBodies: p.DepOnly, Sizes: types.SizesFor("gc", arch)}
	checked, err := config.Check(p.ImportPath, positions, files, nil)
	must(t, err)
	return checked
}
