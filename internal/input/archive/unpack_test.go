package archive

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

func TestOddPathsStayInTheTree(t *testing.T) {
	var all []Found
	for _, path := range []string{"../../escape", "/a/../../../escape2", `/a\..\b:c`, `\..\..\escape3`, `C:\escape4`, "//host/share/x", "/dev/NUL", "/not UTF-8 \xff"} {
		all = append(all, Found{File: &dso.File{Path: path}, Binary: dso.Image{Path: "here", Data: []byte(path)}})
	}
	var packed bytes.Buffer
	if _, err := Write(&packed, []Part{{"data", bytes.NewReader(must(os.ReadFile(testenv.Fixture("c.data")))(t))}}, new(perfdata.Header), all); err != nil {
		t.Fatal(err)
	}
	a, err := Open(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	for name := range a.members {
		if !fs.ValidPath(name) || strings.ContainsAny(name, `\:`) {
			t.Errorf("a member is named %q", name)
		}
	}
	tree, err := a.NewTree(t.TempDir(), dso.Search{})
	if err != nil {
		t.Fatal(err)
	}
	for _, found := range all {
		tree.Unpack(found.File, DWARF)
	}
	if err := tree.Err(); err != nil || len(tree.origins) != len(all) {
		t.Errorf("unpacked %v, error %v", tree.origins, err)
	}
	for path := range tree.origins {
		if inside, err := filepath.Rel(tree.Search.SymFS, path); err != nil || !filepath.IsLocal(inside) {
			t.Errorf("%s is outside the tree", path)
		}
	}
}
