package symtab

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/perfdata"
)

func TestCacheSharesByBuildIDAlone(t *testing.T) {
	binaries, _ := filepath.Glob(filepath.Join(testenv.Fixture("bin"), "*"))
	if len(binaries) == 0 {
		t.Fatal("found no fixtures")
	}
	path, cache := binaries[0], new(Cache)
	defer cache.Close()
	load := func(path string, id perfdata.BuildID) (*symbols.Table, error) {
		loader, err := cache.NewLoader(dso.Search{CacheDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		defer loader.Close()
		table := loader.Table(&dso.File{Kind: dso.Binary, Path: path, BuildID: id})
		return table.loadedSymbols(), table.Load()
	}
	raw, err := elffile.ReadBuildID(path)
	if err != nil {
		t.Fatal(err)
	}
	id := perfdata.BuildID(raw)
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
	if len(cache.retired) != 1 {
		t.Errorf("%d loaders keep their files, want only the first", len(cache.retired))
	}
}

func TestCopiesShareATable(t *testing.T) {
	program := buildInline(t, gxx+"; cp prog twin; objcopy --strip-all prog stripped")
	dir := filepath.Dir(program)
	raw, err := elffile.ReadBuildID(program)
	if err != nil {
		t.Fatal(err)
	}
	id, loader := perfdata.BuildID(raw), newLoader(t, dso.Search{SymFS: dir})
	_, main := testenv.ELFSymbol(t, testenv.ReadFile(t, dir, "prog"), "main")
	if symbol, found := loader.Table(&dso.File{Path: "/stripped", BuildID: id}).Lookup(dso.Offset(main)); found {
		t.Errorf("the stripped copy has %v", symbol)
	}

	files := []*dso.File{{Path: "/prog", BuildID: id}, {Path: "/twin"}}
	tables := make([]*symbols.Table, 16)
	var wg sync.WaitGroup
	for i := range tables {
		wg.Go(func() { tables[i] = loader.Table(files[i%2]).loadedSymbols() })
		wg.Go(func() { loader.SetHeader(&perfdata.Header{Modified: time.Now()}) })
	}
	wg.Wait()
	if len(slices.Compact(tables)) != 1 {
		t.Fatal("copies of one file have different tables")
	}
	if symbol, _ := loader.Table(files[0]).Lookup(dso.Offset(main)); symbol.Name != "main" {
		t.Errorf("got %v, want main", symbol)
	}
}
