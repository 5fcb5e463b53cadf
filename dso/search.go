package dso

// Search says where to look for the files that a recording names. The zero
// value looks where perf does.
type Search struct {
	SymFS    string // a folder to use in place of the root
	Flat     bool   // SymFS holds the files by base name
	Kallsyms string // the only source of kernel symbols, as a copy of /proc/kallsyms
	VMLinux  string // the only source of kernel symbols, as an ELF file
	CacheDir string // perf's build-ID cache; empty means .debug in SymFS, or else in the home folder

	// BinaryPaths are folders to search, at any depth, as well as the usual places.
	BinaryPaths []string
	// DebuginfodURLs are the servers to ask for what is found nowhere else.
	DebuginfodURLs []string

	// KcoreDir is the folder kcore_dir of a recording made with --kcore, whose
	// kallsyms is the first choice for kernel symbols. It need not exist.
	KcoreDir string
}
