package dso

// Search says where to look for the files that a recording names. The zero
// value looks where perf does.
type Search struct {
	SymFS    string // a folder to use in place of the root
	Flat     bool   // SymFS holds the files by base name
	Kallsyms string // the only source of kernel symbols, as a copy of /proc/kallsyms
	VMLinux  string // the only source of kernel symbols, as an ELF file
	CacheDir string // perf's build-ID cache; empty means ~/.debug
}
