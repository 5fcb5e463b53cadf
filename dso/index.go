package dso

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/perfdata"
)

// An index lists the files under [Search.BinaryPaths], by folder as given and
// then by path. It reads nothing until it is asked, and no file until it is
// asked for an ID.
type index struct {
	byBase, byID func() map[string][]string
}

func newIndex(folders []string) index {
	files := sync.OnceValue(func() []string { return listFiles(folders) })
	return index{
		byBase: sync.OnceValue(func() map[string][]string { return groupByBase(files()) }),
		byID:   sync.OnceValue(func() map[string][]string { return groupByID(files()) }),
	}
}

// withID returns the files that may have the given ID.
func (x index) withID(id buildID) []string {
	if !id.known() {
		return nil
	}
	return x.byID()[indexKey(id.raw)]
}

// named returns the files with the given base name.
func (x index) named(base string) []string { return slices.Clip(x.byBase()[base]) }

// listFiles passes over what it can't read. It follows no link to a folder: in
// an unpacked container image those lead all over this machine.
func listFiles(folders []string) []string {
	var names []string
	for _, folder := range folders {
		// The separator has a folder that is itself a link followed.
		_ = filepath.WalkDir(folder+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type()&^fs.ModeSymlink == 0 {
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}

func groupByBase(names []string) map[string][]string {
	groups := map[string][]string{}
	for _, name := range names {
		base := filepath.Base(name)
		groups[base] = append(groups[base], name)
	}
	return groups
}

func groupByID(names []string) map[string][]string {
	ids := make([]perfdata.BuildID, len(names))
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(names)) {
		readers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(names)); i = next.Add(1) - 1 {
				ids[i] = readBuildID(names[i])
			}
		})
	}
	readers.Wait()
	groups := map[string][]string{}
	for i, id := range ids {
		if key := indexKey(id); key != "" {
			groups[key] = append(groups[key], names[i])
		}
	}
	return groups
}

// indexKey is the same for an ID and for the cut or padded form that a recording has of it.
func indexKey(id perfdata.BuildID) string {
	return strings.TrimRight(string(id[:min(len(id), recordedIDSize)]), "\x00")
}

// readBuildID returns the ID of the regular ELF file at name, if it is one and has one.
func readBuildID(name string) perfdata.BuildID {
	id, _ := elffile.ReadBuildID(name) // most files are not ELF files
	return perfdata.BuildID(id)
}
