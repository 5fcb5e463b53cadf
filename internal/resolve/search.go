package resolve

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/perfrep/perfrep/dso"
)

// A searchPath is a [dso.Search], and the places that follow from it.
type searchPath struct{ dso.Search }

// CheckSearch refuses a mistyped path, which would otherwise only cost the names.
// The error starts with the name of the command's option for that path.
func CheckSearch(s dso.Search) error {
	type given struct {
		option, path string
		check        func(string) error
	}
	all := []given{{"symfs", s.SymFS, checkFolder}, {"kallsyms", s.Kallsyms, checkExists}, {"vmlinux", s.VMLinux, checkExists}}
	all = slices.DeleteFunc(all, func(g given) bool { return g.path == "" })
	for _, folder := range s.BinaryPaths {
		all = append(all, given{"binary-path", folder, checkFolder})
	}
	for _, g := range all {
		if err := g.check(g.path); err != nil {
			return fmt.Errorf("%s: %w", g.option, err)
		}
	}
	return nil
}

// complete checks the paths that the user named, and fills in the defaults.
func (s searchPath) complete() (searchPath, error) {
	if err := CheckSearch(s.Search); err != nil {
		return s, err
	}
	if s.CacheDir == "" {
		parent := s.SymFS
		if !s.isOtherMachine() {
			parent, _ = os.UserHomeDir() // without a home there is no cache
		}
		if parent != "" {
			s.CacheDir = filepath.Join(parent, ".debug")
		}
	}
	return s, nil
}

// isOtherMachine reports whether SymFS stands in for this machine, whose kernel,
// vdso and cache then go unused. As in perf, "/" does not: it only says that
// the files at the recorded paths are to be trusted.
func (s searchPath) isOtherMachine() bool {
	return s.SymFS != "" && filepath.Clean(s.SymFS) != string(filepath.Separator)
}

func checkExists(name string) error {
	_, err := os.Stat(name)
	return err
}

func checkFolder(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a folder", name)
	}
	// Looking inside needs a permission that looking at the folder doesn't.
	_, err = os.Stat(name + string(filepath.Separator) + ".")
	return err
}

// cached returns where perf's cache may hold the file with the given ID. An
// entry is a folder with members such as "elf" and "debug"; before perf 4.8
// it was the file itself.
func (s searchPath) cached(id buildID, member string) []string {
	var names []string
	for _, cache := range s.caches() {
		for _, hex := range id.spellings() {
			entry := filepath.Join(cache, ".build-id", hex[:2], hex[2:])
			if member == "kallsyms" {
				entry = filepath.Join(cache, kernelPath, hex)
			}
			names = append(names, filepath.Join(entry, member), entry)
		}
	}
	return names
}

// caches lists the folders that may be laid out as perf's cache is. A binary
// path is if the output of perf archive was unpacked there.
func (s searchPath) caches() []string {
	var folders []string
	if s.CacheDir != "" {
		folders = append(folders, s.CacheDir)
	}
	for _, folder := range s.BinaryPaths {
		folders = append(folders, folder, filepath.Join(folder, ".debug"))
	}
	return folders
}
