// Package input holds the options that say which recordings to read and where
// their binaries are, and reads them. Every command that takes -i uses it.
package input

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/profile"
)

// Recordings is what a command reads: one recording, or several that are merged.
type Recordings struct {
	Path      string // of the first, if there are several
	Alias     string // what messages call it, if not its path
	Search    dso.Search
	CPUs      []int
	Times     cli.Times
	Waiting   Waiting
	Switching Switching
	ShowInfo  bool           // the header includes the topology
	Reread    bool           // the recording will be read again, even if it is a stream
	Cache     *profile.Cache // unless nil, keeps symbols from one read to the next

	Source *source.Source // set by Open, unless there are several

	given    []string    // the values of -i
	merged   *merge      // nil for one recording
	symbols  *fileLoader // nil unless Symbols was called
	releases *releases   // set by Open
}

// New returns the defaults: perf.data, and the search that the environment asks for.
func New() Recordings { return Recordings{Path: source.DefaultPath, Search: DefaultSearch()} }

// Options returns -i and the [SearchOptions], for a command that calls TakeOperand.
func (in *Recordings) Options() []cli.Option {
	return in.optionsWith("the recording or archive, or - for standard input (perf.data)")
}

// MergeOptions is Options, for a command that calls TakeRecordings.
func (in *Recordings) MergeOptions() []cli.Option {
	return in.optionsWith("the recordings or archives to sum, or - (perf.data)")
}

func (in *Recordings) optionsWith(help string) []cli.Option {
	path := cli.Func("i,input", "FILE", help, func(value string) error {
		in.given = append(in.given, value)
		return nil
	})
	return append([]cli.Option{path}, SearchOptions(&in.Search)...)
}

// CPUAndTimeOptions returns the options that leave samples out of all totals.
func (in *Recordings) CPUAndTimeOptions() []cli.Option {
	return []cli.Option{
		cli.Var("C,cpu", "CPUS", "count only these CPUs, such as 0,2-3", &in.CPUs, cli.CPUs),
		cli.Var("time", "SPANS", "count only START,STOP seconds, +1.5,+2 from the start, 10%/2 or 0%-10%", &in.Times, cli.ParseTimes),
	}
}

// IsFiltered reports whether --cpu or --time was given.
func (in *Recordings) IsFiltered() bool { return len(in.CPUs) > 0 || in.Times.Text != "" }

// ShowInfoOption returns -I.
func (in *Recordings) ShowInfoOption() cli.Option {
	return cli.Bool("I,show-info", "describe the recording first, with its CPUs, NUMA nodes and caches", &in.ShowInfo)
}

// Name returns what messages call the recording.
func (in *Recordings) Name() string {
	if in.merged != nil {
		return fmt.Sprintf("%d recordings", len(in.paths()))
	}
	if in.Path == "-" {
		return "standard input"
	}
	return cmp.Or(in.Alias, in.Path)
}

// Explain adds the recording's name to an error that lacks it.
func (in *Recordings) Explain(err error) error {
	if err == nil || strings.Contains(err.Error(), in.Name()+": ") {
		return err
	}
	return fmt.Errorf("%s: %w", in.Name(), err)
}

// FileInfos lists the files and folders that are read, which no output may replace.
func (in *Recordings) FileInfos(c *console.Console) (infos []fs.FileInfo) {
	add := func(info fs.FileInfo, err error) {
		if err == nil {
			infos = append(infos, info)
		}
	}
	if stdin, ok := c.Stdin.(*os.File); ok && slices.Contains(in.paths(), "-") {
		add(stdin.Stat())
	}
	paths := []string{in.Search.Kallsyms, in.Search.VMLinux}
	for _, path := range in.paths() {
		paths = append(paths, source.Members(path)...)
	}
	for _, path := range paths {
		add(os.Stat(path))
	}
	return infos
}

// TakeOperand sets the input of a command that reads one recording, which -i or an operand names.
func (in *Recordings) TakeOperand(operands []string) error {
	operands = slices.Concat(in.given, operands)
	if len(operands) > 1 {
		return fmt.Errorf("unexpected argument %q: only one recording may be given", operands[1])
	}
	if len(operands) == 1 {
		in.Path = operands[0]
	}
	return nil
}

// TakeRecordings decides which recordings a report reads. The shell turns
// -i runs/*.data into one value and many operands, so it takes those operands
// that are recordings, and returns the rest.
func (in *Recordings) TakeRecordings(operands []string) (rest []string, err error) {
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
	if in.Path = paths[0]; len(paths) > 1 {
		in.merged = &merge{paths: paths, streams: map[string]*source.Source{}, origins: origins{}}
	}
	return rest, nil
}
