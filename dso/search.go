package dso

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Search says where to look for the files that a recording names. The zero
// value looks where perf does.
type Search struct {
	SymFS    string // a folder to use in place of the root
	Flat     bool   // SymFS holds the files by base name
	Kallsyms string // the only source of kernel symbols, as a copy of /proc/kallsyms
	VMLinux  string // the only source of kernel symbols, as an ELF file
	CacheDir string // perf's build-ID cache; empty means .debug in SymFS, or else in the home folder

	// IgnoreVMLinux looks for no ELF file of the kernel.
	IgnoreVMLinux bool

	// BinaryPaths are folders to search, at any depth, as well as the usual places.
	BinaryPaths []string
	// DebuginfodURLs are the servers to ask for what is found nowhere else.
	DebuginfodURLs []string

	// KcoreDir is the folder kcore_dir of a recording made with --kcore, whose
	// kallsyms is the first choice for kernel symbols. It need not exist.
	KcoreDir string
}

// Check returns an error if a path in s can't be read, as [NewFinder] does.
// The error starts with the name of the command's option for that path.
func (s Search) Check() error {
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

// withDefaults checks the paths that the user named, and fills in the defaults.
func (s Search) withDefaults() (Search, error) {
	if err := s.Check(); err != nil {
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
func (s Search) isOtherMachine() bool {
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
func (s Search) cached(id buildID, member string) []string {
	var names []string
	for _, cache := range s.caches() {
		for _, hex := range id.hexForms() {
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
func (s Search) caches() []string {
	var folders []string
	if s.CacheDir != "" {
		folders = append(folders, s.CacheDir)
	}
	for _, folder := range s.BinaryPaths {
		folders = append(folders, folder, filepath.Join(folder, ".debug"))
	}
	return folders
}
