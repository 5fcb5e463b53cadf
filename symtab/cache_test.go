package symtab

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/perfdata"
)

func TestCacheSharesByBuildIDAlone(t *testing.T) {
	binaries, _ := filepath.Glob(filepath.Join(testenv.Fixture("bin"), "*"))
	if len(binaries) == 0 {
		t.Fatal("found no fixtures")
	}
	path, cache := binaries[0], new(Cache)
	defer cache.Close()
	load := func(path string, id perfdata.BuildID) (*symtab.Table, error) {
		r, err := NewCachedResolver(dso.Search{CacheDir: t.TempDir()}, cache)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		return r.Symbols(&dso.File{Kind: dso.Binary, Path: path, BuildID: id})
	}
	id := readBuildID(path)
	first, err := load(path, id)
	if err != nil {
		t.Fatal(err)
	}
	if second, err := load(path, id); second != first || err != nil {
		t.Errorf("the same binary was loaded twice (error: %v)", err)
	}
	if _, err := load(path, "another build's ID.."); !errors.Is(err, dso.ErrBuildID) {
		t.Errorf("another build at the same path: got %v, want %v", err, dso.ErrBuildID)
	}
	// Names would otherwise depend on the order of the recordings.
	if _, err := load(path+".gone", id); !errors.Is(err, dso.ErrNotFound) {
		t.Errorf("a file that its own recording can't find: got %v, want %v", err, dso.ErrNotFound)
	}
	if len(cache.lenders) != 1 {
		t.Errorf("%d resolvers keep their files, want only the first", len(cache.lenders))
	}
}
