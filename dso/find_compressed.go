package dso

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// maxModuleSize bounds a module once it is decompressed. The largest, GPU
// drivers with their DWARF, have a few hundred megabytes.
const maxModuleSize = 1 << 30

// compressed reads the module's .ko.gz, .ko.xz or .ko.zst file.
func (m moduleSearch) compressed() (Found, error) {
	id := m.rec.idOf(m.file)
	names := []string{m.search.local(m.file.Path)}
	if strings.HasSuffix(m.file.Path, ".ko") {
		names = m.search.locals(m.file.Path+".xz", m.file.Path+".zst", m.file.Path+".gz")
	}
	var candidates []candidate
	// perf's cache holds a module as it was installed, so compressed.
	for _, name := range slices.Concat(names, m.search.cached(id, "elf")) {
		candidates = append(candidates, func() (Found, error) { return m.compressedAt(name, id) })
	}
	return firstOf(m.file, candidates...)
}

func (m moduleSearch) compressedAt(name string, id buildID) (Found, error) {
	f, err := mmap.OpenRegular(name)
	if err != nil {
		return Found{}, notFound(name, err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return Found{}, err
	}
	if !id.known() && m.search.SymFS == "" && m.rec.endedBefore(info.ModTime()) {
		return Found{}, fmt.Errorf("%s: %w, which has no build ID for it", name, ErrNewer)
	}
	data, err := decompress(f, maxModuleSize)
	if err != nil {
		return Found{}, unnamed.Classify(name, err)
	}
	if data == nil { // not compressed, so already tried
		return Found{}, ErrNotFound
	}
	img, err := parseImage(name, data)
	if err == nil {
		err = img.check(id)
	}
	if err != nil {
		return Found{}, err
	}
	return useObject(img)
}

// decompress returns the content of a compressed stream, or nil for a plain one.
func decompress(stream io.Reader, limit int64) ([]byte, error) {
	content := sniff.Open(stream)
	if content.Compression() == "" {
		return nil, nil
	}
	data, err := io.ReadAll(io.LimitReader(content, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it decompresses to more than %d MB", limit>>20)
	}
	return data, cmp.Or(err, content.Damage())
}
