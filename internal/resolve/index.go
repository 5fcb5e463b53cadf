package resolve

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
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

// namesake returns the file under the binary paths that has the recorded base
// name. Of several, that is the one whose path ends most like the recorded one.
func (fd *finder) namesake() (*image, error) {
	recorded := strings.TrimSuffix(fd.path, deletedSuffix)
	var best []*image
	longest := 0
	for _, name := range fd.resolver.index.named(path.Base(recorded)) {
		img := fd.open(name)
		if img == nil {
			continue
		}
		tail := sharedTail(recorded, name)
		if hasCode(img) {
			tail += len(recorded) // a debug file alone is the last resort
		}
		if tail > longest {
			best, longest = nil, tail
		}
		if tail == longest {
			best = append(best, img)
		}
	}
	if len(best) == 0 {
		return nil, nil
	}
	if i := slices.IndexFunc(best, func(img *image) bool { return !img.isSameBuild(best[0]) }); i > 0 {
		return nil, fmt.Errorf("%s: %w: with no build ID its name is ambiguous between %s and %s",
			fd.path, dso.ErrNotFound, best[0].path, best[i].path)
	}
	return best[0], nil
}

// sharedTail counts the last elements that a recorded path and a local one have in common.
func sharedTail(recorded, local string) int {
	a, b := strings.Split(recorded, "/"), strings.Split(local, string(os.PathSeparator))
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// isSameBuild reports whether two images are copies of one build, stripped or not.
func (img *image) isSameBuild(other *image) bool {
	if img.id != "" || other.id != "" {
		return img.id == other.id
	}
	code := img.elf.Section(".text").Data()
	if len(code) == 0 {
		return bytes.Equal(img.data, other.data)
	}
	return slices.Equal(img.elf.Loads, other.elf.Loads) && bytes.Equal(code, other.elf.Section(".text").Data())
}
