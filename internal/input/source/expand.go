package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/sniff"
)

// Expand returns the distinct recordings that paths, globs and folders of runs stand for.
func Expand(patterns []string) ([]string, error) {
	var paths []string
	for _, pattern := range patterns {
		matches, err := expandGlob(pattern)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			runs, err := expandFolder(match)
			if err != nil {
				return nil, err
			}
			paths = append(paths, runs...)
		}
	}
	return distinctFiles(paths), nil
}

// expandGlob returns what pattern matches, unless a file has that very name.
func expandGlob(pattern string) ([]string, error) {
	if !strings.ContainsAny(pattern, "*?[") || exists(pattern) {
		return []string{pattern}, nil
	}
	matches, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: no such file, and a %w", pattern, err)
	}
	if !isHidden(pattern) { // as in a shell
		matches = slices.DeleteFunc(matches, isHidden)
	}
	if matches = slices.DeleteFunc(matches, IsSpecial); len(matches) == 0 {
		return nil, fmt.Errorf("%s: no file matches", pattern)
	}
	return matches, nil
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// IsIgnored reports whether a member of a folder of runs is skipped: it is hidden,
// or is the last file that perf record keeps as .old, or a packed copy beside its original.
func IsIgnored(path string) bool {
	plain := sniff.PlainName(path)
	return isHidden(path) || filepath.Ext(plain) == ".old" || plain != path && exists(plain)
}

// expandFolder returns the recordings in a folder of runs, or else just path.
func expandFolder(path string) ([]string, error) {
	if path == "-" || !IsFolder(path) || IsRecordingFolder(path) || isStoredRecording(filepath.Join(path, "data")) {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, ExplainOpen(path, err)
	}
	var runs []string
	for _, entry := range entries {
		if member := filepath.Join(path, entry.Name()); !IsIgnored(member) && isStoredRecording(member) {
			runs = append(runs, member)
		}
	}
	switch head := filepath.Join(path, "head"); {
	case len(runs) > 0:
		return runs, nil
	case IsFolder(head):
		return nil, fmt.Errorf("%s holds the runs of two programs: say -i %s, or compare them with perfrep diff", path, head)
	}
	return []string{path}, nil // opening it says what it lacks
}

// distinctFiles drops each path that leads to the same recording as an earlier one.
func distinctFiles(paths []string) []string {
	names, bySize := map[string]bool{}, map[int64][]fs.FileInfo{}
	return slices.DeleteFunc(paths, func(path string) bool {
		if names[path] {
			return true
		}
		names[path] = true
		info, err := os.Stat(filepath.Join(path, "data")) // which stands for its folder
		if err != nil {
			info, err = os.Stat(path)
		}
		if err != nil || path == "-" {
			return false
		}
		seen := bySize[info.Size()]
		bySize[info.Size()] = append(seen, info)
		return slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
	})
}
