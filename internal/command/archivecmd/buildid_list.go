package archivecmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/profile"
)

// BuildIDList is perfrep buildid-list.
type BuildIDList struct{ input input.Recordings }

// NewBuildIDList returns the command with its defaults.
func NewBuildIDList() *BuildIDList { return &BuildIDList{input.New()} }

// Describe returns the option table.
func (b *BuildIDList) Describe() *cli.Command {
	return &cli.Command{
		Name:     "buildid-list",
		Brief:    "list the sampled files, and where each was found",
		Summary:  "List each sampled file with its build ID, and where it was found or why not.",
		Operands: "[RECORDING]",
		Sections: []cli.Section{
			{Title: "Input", Options: b.input.Options()},
			{Title: flags.AcceptedTitle, Options: []cli.Option{
				cli.Switch("H,with-hits", "list only the files that have samples", func(bool) {}),
				flags.Force(),
			}},
		},
		Examples: []string{"perfrep buildid-list -i app.data --binary-path target"},
	}
}

// Run carries out the command.
func (b *BuildIDList) Run(c *console.Console, operands []string) (console.Status, error) {
	if err := b.input.TakeOperand(operands); err != nil {
		return console.NoResult, err
	}
	r, err := b.input.Open(c)
	if err != nil {
		return console.NoResult, err
	}
	defer b.input.Close()
	_, result, err := b.input.ReadWithFiles(c, r, profile.Options{}, func(p *profile.Profile, found source.Files) error {
		if err := input.CheckSamples(p); err != nil {
			return b.input.Explain(err)
		}
		return listBuildIDs(c, p, found)
	})
	return result, err
}

func listBuildIDs(c *console.Console, p *profile.Profile, from source.Files) error {
	survey, err := archive.NewSurvey(p, from.Search)
	if err != nil {
		return err
	}
	defer survey.Close()
	all := survey.Find(archive.Sampled(p))
	width := 0
	for _, f := range all {
		width = max(width, len(f.File.Path))
	}
	var list strings.Builder
	for _, f := range all {
		where := from.Describe(whereFound(f, p.Unnamed[f.File]))
		id := cmp.Or(f.BuildID.String(), "-")
		fmt.Fprintf(&list, "%-40s %-*s  %s\n", id, width, printable.String(f.File.Path), printable.String(where))
	}
	return c.Print(list.String())
}

// whereFound describes the outcome of a search. unnamed is why a report lacks the file's names, if it does.
func whereFound(f archive.Found, unnamed error) string {
	switch {
	case f.Err != nil && unnamed != nil:
		return "missing: " + strings.TrimPrefix(unnamed.Error(), f.File.Path+": ")
	case f.Err != nil && f.File.Kind == dso.JIT:
		return "missing: outside the process's jitdump"
	case f.Err != nil:
		return "named by the recording itself"
	}
	where := strings.Join(f.Paths(), " + ")
	if errors.Is(unnamed, dso.ErrStripped) {
		return where + " (stripped)"
	} else if unnamed != nil {
		return fmt.Sprintf("%s (%v)", where, unnamed)
	}
	return where
}
