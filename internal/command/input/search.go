package input

import (
	"fmt"
	"os"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
)

// DefaultSearch returns the search for binaries that the environment asks for.
func DefaultSearch() dso.Search {
	return dso.Search{CacheDir: os.Getenv("PERF_BUILDID_DIR"), DebuginfodURLs: strings.Fields(os.Getenv("DEBUGINFOD_URLS"))}
}

// SearchOptions returns the options that say where the recorded files are.
func SearchOptions(search *dso.Search) []cli.Option {
	return append(BinaryOptions(search),
		cli.String("kallsyms", "FILE", "name the kernel from a copy of /proc/kallsyms", &search.Kallsyms),
		cli.String("k,vmlinux", "FILE", "name the kernel from its ELF file", &search.VMLinux),
		cli.Bool("ignore-vmlinux", "look for no such file", &search.IgnoreVMLinux).AddedIn(1),
	)
}

// BinaryOptions is [SearchOptions], for a command that names no kernel code.
func BinaryOptions(search *dso.Search) []cli.Option {
	return []cli.Option{
		cli.Func("symfs", "DIR[,flat]", "find binaries under DIR; with flat, by base name", func(value string) error {
			if search.SymFS, search.Flat = strings.CutSuffix(value, ",flat"); !search.Flat {
				search.SymFS = strings.TrimSuffix(value, ",hierarchy")
			}
			return nil
		}),
		cli.Func("binary-path", "DIR", "also find binaries anywhere under DIR, by build ID; repeatable", func(dir string) error {
			search.BinaryPaths = append(search.BinaryPaths, dir)
			return nil
		}),
	}
}

// CheckSearch refuses a mistyped path before any work is done, and in the option's name.
func CheckSearch(search dso.Search) error {
	if err := search.Check(); err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}
