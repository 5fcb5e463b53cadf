package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// openManifest opens an archive that holds nothing but a manifest.
func openManifest(t *testing.T, text string) (*Archive, error) {
	t.Helper()
	var packed bytes.Buffer
	z := zip.NewWriter(&packed)
	member, err := z.CreateHeader(&zip.FileHeader{Name: manifestName, Method: zip.Store})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(member, text); err != nil || z.Close() != nil {
		t.Fatal("the archive can't be written")
	}
	return Open(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
}

func TestManifestOfEmptyEntriesIsRefused(t *testing.T) {
	text := `{"version":1,"files":[` + strings.Repeat("0,", maxManifestValues) + "0]}"
	testenv.AllocatesAtMost(t, 16*uint64(len(text)), func() {
		if _, err := openManifest(t, text); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "values") {
			t.Errorf("got error %v", err)
		}
	})
}

func FuzzManifest(f *testing.F) {
	f.Add(`{"version":1,"modified":"2020-01-02T03:04:05Z","files":[` +
		`{"kind":"binary","path":"/a","build_id":"00ff12","binary":"a","symbols":"s","dwarf":"d","linked":[{"kind":"dwo","id":"01","member":"o"}]},` +
		`{"kind":"binary","path":"/b","binary":"b","instance":"1","found_id":"0a0b"},{"kind":"binary","raw_path":"L2I=","cause":"newer","missing":"m"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		a, err := openManifest(t, text)
		if err != nil {
			return
		}
		tree := &Tree{archive: a, dir: "tree", pinned: map[*dso.File]*entry{}}
		for i := range a.manifest.Files {
			e := &a.manifest.Files[i]
			tree.entryOf(&dso.File{Path: e.Path})
			binary, symbols, dwarf := tree.places(e)
			for _, place := range []string{binary, symbols, dwarf} {
				if place != "" && !strings.HasPrefix(filepath.ToSlash(filepath.Clean(place)), "tree/") {
					t.Errorf("%+v would be unpacked to %s", e, place)
				}
			}
		}
	})
}

func TestWriterKeepsTheManifestsLimits(t *testing.T) {
	crowded := strings.Repeat(",", maxManifestValues) // which count as values
	stored, twin := entry{key: key{Path: "/a"}, Binary: "a"}, entry{key: key{Path: "/a"}, Instance: "2", Cause: causeNotFound}
	text, err := manifest{Version: version, Files: []entry{stored, twin, {key: key{Path: crowded}, Cause: causeNotFound}}}.encode()
	if err != nil {
		t.Fatal(err)
	}
	if a, err := openManifest(t, string(text)); err != nil || len(a.manifest.Files) != 2 {
		t.Errorf("got %.200s, error %v", text, err)
	}
	if _, err := (manifest{Version: version, Files: []entry{{key: key{Path: crowded}, Binary: "a"}}}).encode(); err == nil {
		t.Error("a manifest was written that can't be read")
	}
}
