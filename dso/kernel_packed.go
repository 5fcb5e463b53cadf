package dso

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/perfrep/perfrep/internal/mmap"
	"github.com/perfrep/perfrep/symtab"
)

// maxModuleSize bounds a module once it is decompressed. The largest, GPU
// drivers with their DWARF, have a few hundred megabytes.
const maxModuleSize = 1 << 30

// packed reads the module's .ko.gz, .ko.xz or .ko.zst file.
func (m moduleSearch) packed() (*origin, error) {
	id := m.rec.idOf(m.file)
	names := []string{m.search.local(m.file.Path)}
	if strings.HasSuffix(m.file.Path, ".ko") {
		names = m.search.locals(m.file.Path+".xz", m.file.Path+".zst", m.file.Path+".gz")
	}
	var sources []source
	// perf's cache holds a module as it was installed, so compressed.
	for _, name := range slices.Concat(names, m.search.cached(id, "elf")) {
		sources = append(sources, func() (*origin, error) { return m.packedAt(name, id) })
	}
	return firstOf(m.file, sources...)
}

func (m moduleSearch) packedAt(name string, id buildID) (*origin, error) {
	f, err := mmap.OpenRegular(name)
	if err != nil {
		return nil, notFound(name, err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if !id.known() && m.search.SymFS == "" && m.rec.predates(info.ModTime()) {
		return nil, fmt.Errorf("%s: %w, which has no build ID for it", name, ErrNewer)
	}
	data, err := decompress(f, maxModuleSize)
	if err != nil {
		return nil, unusable(name, err)
	}
	if data == nil { // not compressed, so already tried
		return nil, ErrNotFound
	}
	img, err := parseImage(name, data)
	if err == nil {
		err = img.check(id)
	}
	if err != nil {
		return nil, err
	}
	table, err := symtab.FromModule(data)
	return fromImage(img, table, err)
}

// decompress returns the content of a gzip, xz or zstd stream, which it tells
// apart by their first bytes, or nil for anything else.
func decompress(stream io.Reader, limit int64) (data []byte, err error) {
	in := bufio.NewReader(stream)
	head, _ := in.Peek(6) // a shorter file has no magic number
	var plain io.Reader
	switch magic := string(head); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		plain, err = gzip.NewReader(in)
	case magic == "\xfd7zXZ\x00":
		plain, err = xz.NewReader(in)
	case strings.HasPrefix(magic, "\x28\xb5\x2f\xfd"):
		var d *zstd.Decoder
		if d, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1)); err == nil {
			defer d.Close()
		}
		plain = d
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	data, err = io.ReadAll(io.LimitReader(plain, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it decompresses to more than %d MB", limit>>20)
	}
	return data, err
}
