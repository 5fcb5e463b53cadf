package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/internal/resolve"
	"github.com/perfrep/perfrep/profile"
)

// input holds the options that say what to read, for any command that reads a recording.
type input struct {
	given  []string // the values of -i
	path   string
	alias  string // what messages call it, if not its path
	search dso.Search
	cpus   []int
	times  cli.Times
	twice  bool // the recording will be read again, even if it is a stream

	source *source.Source // set by open, unless there are several

	several *several       // nil for one recording
	shared  *profile.Cache // while several are read
}

func newInput() input {
	return input{path: source.DefaultPath, search: dso.Search{
		CacheDir: os.Getenv("PERF_BUILDID_DIR"), DebuginfodURLs: strings.Fields(os.Getenv("DEBUGINFOD_URLS")),
	}}
}

func (in *input) options() []cli.Option {
	return in.optionsWith("the recording or archive, or - for standard input (perf.data)")
}

// severalOptions is options, for a command that calls takeRecordings.
func (in *input) severalOptions() []cli.Option {
	return in.optionsWith("a recording, archive, folder or glob, or -; repeat to merge (perf.data)")
}

func (in *input) optionsWith(help string) []cli.Option {
	path := cli.Func("i,input", "FILE", help, func(value string) error {
		in.given = append(in.given, value)
		return nil
	})
	return append([]cli.Option{path}, in.searchOptions()...)
}

// searchOptions returns the options that say where the recorded files are.
func (in *input) searchOptions() []cli.Option {
	return append(in.binaryOptions(),
		cli.String("kallsyms", "FILE", "name the kernel from a copy of /proc/kallsyms", &in.search.Kallsyms),
		cli.String("k,vmlinux", "FILE", "name the kernel from its ELF file", &in.search.VMLinux),
	)
}

// binaryOptions is searchOptions, for a command that names no kernel code.
func (in *input) binaryOptions() []cli.Option {
	return []cli.Option{
		cli.Func("symfs", "DIR[,flat]", "find binaries under DIR; with flat, by base name", in.setSymFS),
		cli.Func("binary-path", "DIR", "also find binaries anywhere under DIR, by build ID; repeatable", in.addBinaryPath),
	}
}

// dropOptions returns the options that leave samples out of all totals.
func (in *input) dropOptions() []cli.Option {
	return []cli.Option{
		cli.Var("C,cpu", "CPUS", "count only these CPUs, such as 0,2-3", &in.cpus, cli.CPUs),
		cli.Var("time", "SPANS", "count only START,STOP seconds, 10%/2 or 0%-10%", &in.times, cli.ParseTimes),
	}
}

func (in *input) setSymFS(value string) error {
	dir, flat := strings.CutSuffix(value, ",flat")
	if !flat {
		dir = strings.TrimSuffix(dir, ",hierarchy")
	}
	in.search.SymFS, in.search.Flat = dir, flat
	return nil
}

func (in *input) addBinaryPath(dir string) error {
	in.search.BinaryPaths = append(in.search.BinaryPaths, dir)
	return nil
}

// name returns what messages call the recording.
func (in *input) name() string {
	if in.several != nil {
		return fmt.Sprintf("%d recordings", len(in.paths()))
	}
	if in.path == "-" {
		return "standard input"
	}
	return cmp.Or(in.alias, in.path)
}

// explain adds the recording's name to an error that lacks it.
func (in *input) explain(err error) error {
	if err == nil || strings.Contains(err.Error(), in.name()+": ") {
		return err
	}
	return fmt.Errorf("%s: %w", in.name(), err)
}

// infos lists the files and folders that are read, which no output may replace.
func (in *input) infos(c *console) (infos []fs.FileInfo) {
	add := func(info fs.FileInfo, err error) {
		if err == nil {
			infos = append(infos, info)
		}
	}
	if stdin, ok := c.stdin.(*os.File); ok && slices.Contains(in.paths(), "-") {
		add(stdin.Stat())
	}
	paths := []string{in.search.Kallsyms, in.search.VMLinux}
	for _, path := range in.paths() {
		paths = append(paths, source.Members(path)...)
	}
	for _, path := range paths {
		add(os.Stat(path))
	}
	return infos
}

// checkSearch refuses a mistyped path before any work is done, and in the option's name.
func (in *input) checkSearch() error {
	if err := resolve.CheckSearch(in.search); err != nil {
		return fmt.Errorf("--%w", err)
	}
	return nil
}

// takeOperand settles the input of a command that reads one recording, which -i or an operand names.
func (in *input) takeOperand(operands []string) error {
	operands = slices.Concat(in.given, operands)
	if len(operands) > 1 {
		return fmt.Errorf("unexpected argument %q: only one recording may be given", operands[1])
	}
	if len(operands) == 1 {
		in.path = operands[0]
	}
	return nil
}

// takeRecordings settles which recordings a report reads. The shell turns
// -i runs/*.data into one value and many operands, so it takes those operands
// that are recordings, and returns the rest.
func (in *input) takeRecordings(operands []string) (rest []string, err error) {
	if len(in.given) == 0 {
		return operands, nil
	}
	for _, operand := range operands {
		if source.IsRecording(operand) || source.IsFolder(operand) && strings.ContainsAny(operand, `/\`) {
			in.given = append(in.given, operand)
		} else {
			rest = append(rest, operand)
		}
	}
	paths, err := source.Expand(in.given)
	if err != nil {
		return nil, err
	}
	if in.path = paths[0]; len(paths) > 1 {
		in.several = &several{paths: paths, streams: map[string]*source.Source{}}
	}
	return rest, nil
}
