package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// isPerfCache reports whether dir is laid out as perf's build-ID cache, as what perf archive packs is.
func isPerfCache(dir string) bool { return dir != "" && exists(filepath.Join(dir, ".build-id")) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

const packedSymbols = "perf.symbols.tar.bz2" // from perf archive --all

// IsFolder reports whether path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsSpecial reports whether path leads to a FIFO, a socket, a device or a file of
// the kernel's. Reading one may wait for ever, so it is done only where the user names it.
func IsSpecial(path string) bool {
	f, err := mmap.Peek(path)
	if err == nil {
		_ = f.Close()
	}
	return errors.Is(err, mmap.ErrNotRegular) && !IsFolder(path)
}

// isStoredRecording is [IsRecording] for what was found in a folder.
func isStoredRecording(path string) bool { return !IsSpecial(path) && IsRecording(path) }

// IsRecordingFolder reports whether a folder is a single recording, from perf record --threads or --kcore, or perf archive.
func IsRecordingFolder(dir string) bool {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	return isPerfCache(dir) || has(packedSymbols) || has("data") && (has("data.0") || has("kcore_dir"))
}

// IsNamedAsRun reports whether a file that can't be read is a broken run, rather than something else.
func IsNamedAsRun(name string) bool {
	return slices.Contains([]string{".data", ".zip", ".folded", ".pprof", ".prof", ".pb"}, filepath.Ext(sniff.PlainName(name))) || strings.HasPrefix(name, "perf.data")
}

// IsRecording reports whether path is a recording or an archive, or is named as one and so is a broken one.
func IsRecording(path string) bool {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false
	case info.IsDir():
		return IsRecordingFolder(path)
	case slices.Contains([]string{".data", ".zip"}, filepath.Ext(sniff.PlainName(path))):
		return true
	case !info.Mode().IsRegular(): // reading its start would consume it
		return info.Mode()&fs.ModeNamedPipe != 0
	}
	f, err := mmap.OpenRegular(path)
	if err != nil {
		return IsNamedAsRun(filepath.Base(path))
	}
	defer f.Close()
	return StartsAsRecording(sniff.Open(f))
}

func isArchive(content *sniff.Reader) bool {
	return string(content.Start(len(archive.Magic))) == archive.Magic
}

// StartsAsRecording reports whether a [Source] can be made of content.
func StartsAsRecording(content *sniff.Reader) bool {
	return content.IsRecording() || isArchive(content)
}

// Members returns path, and the files that are part of the recording there.
func Members(path string) []string {
	if path == "-" {
		return nil
	}
	paths, dir := []string{path}, path
	if filepath.Base(path) == "data" && !IsFolder(path) { // it stands for its folder
		dir = filepath.Dir(path)
	}
	for _, folder := range []string{dir, filepath.Join(dir, "kcore_dir")} {
		entries, _ := os.ReadDir(folder) // a file has none
		for _, entry := range entries {
			name := entry.Name()
			if folder != dir || archive.IsRecordingPart(name) || filepath.Ext(name) == ".data" {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return paths
}

// SizeOnDisk returns the size of all files of the recording at path.
func SizeOnDisk(path string) (size int64) {
	for _, member := range Members(path) {
		if info, err := os.Stat(member); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
	}
	return size
}
