// Package archivecmd is perfrep archive, and buildid-list, which shows what it would store.
package archivecmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/profile"
)

// Archive is perfrep archive.
type Archive struct {
	input  input.Recordings
	output string

	sources  bool
	annotate annotate.Options
}

// NewArchive returns the command with its defaults.
func NewArchive() *Archive { return &Archive{input: input.New()} }

// Describe returns the option table.
func (a *Archive) Describe() *cli.Command {
	return &cli.Command{
		Name:     "archive",
		Brief:    "pack a recording to report on it on any machine",
		Summary:  "Pack a recording and all that names its addresses into one file, which -i reads on any machine.",
		Operands: "[RECORDING]",
		Sections: []cli.Section{
			{Title: "Input", Options: a.input.Options()},
			{Title: "Output", Options: []cli.Option{
				cli.String("o,output", "FILE", "the archive, or - for standard output (RECORDING.zip)", &a.output),
			}},
			{Title: "Sources", Options: []cli.Option{
				cli.Bool("sources", "also pack the sources of the sampled functions, for annotate", &a.sources).AddedIn(1),
				flags.Prefix(&a.annotate).AddedIn(1),
				flags.PrefixStrip(&a.annotate).AddedIn(1),
			}},
		},
		Examples: []string{"perfrep archive", "perf record -o - ./app | perfrep archive -i - -o app.zip"},
	}
}

// Run carries out the command.
func (a *Archive) Run(c *console.Console, operands []string) (console.Status, error) {
	if err := a.input.TakeOperand(operands); err != nil {
		return console.NoResult, err
	}
	if !a.sources && (a.annotate.Prefix != "" || a.annotate.PrefixStrip > 0) {
		return console.NoResult, errors.New("--prefix and --prefix-strip say where the sources are, so they need --sources")
	}
	a.input.Reread = true
	r, err := a.input.Open(c)
	if err != nil {
		return console.NoResult, err
	}
	defer a.input.Close()
	if a.output == "" {
		a.output = source.DefaultPath + ".zip"
		if !a.input.Source.Stream {
			a.output = sniff.PlainName(filepath.Base(a.input.Path)) + ".zip"
		}
	}
	if a.input.Source.IsArchive() {
		return console.NoResult, a.input.Explain(errors.New("it is an archive already"))
	}
	_, result, err := a.input.ReadWithFiles(c, r, profile.Options{}, func(p *profile.Profile, found source.Files) error {
		return a.pack(c, p, found.Search)
	})
	return result, err
}

func (a *Archive) pack(c *console.Console, p *profile.Profile, search dso.Search) error {
	if err := input.CheckSamples(p); err != nil {
		return a.input.Explain(err)
	}
	recording, err := a.input.Source.Parts(len(p.Damage) == 0)
	if err != nil {
		return err
	}
	survey, err := archive.NewSurvey(p, search)
	if err != nil {
		return err
	}
	defer survey.Close()
	found := survey.Find(archive.Reachable(p))
	survey.AddDWARF(found)
	if a.sources {
		if err := a.addSources(c, p, found); err != nil {
			return err
		}
	}
	var totals archive.Totals
	err = a.write(c, a.inputs(c, found), func(out io.Writer) (err error) {
		totals, err = archive.Write(out, recording, p.Header, found)
		return err
	})
	if err != nil {
		return err
	}
	listContents(c, p, found)
	c.Say("wrote %s, %.2f MB: the recording and %d other files", a.output, float64(totals.Packed)/1e6, totals.Members)
	return nil
}

func (a *Archive) write(c *console.Console, inputs []fs.FileInfo, content func(io.Writer) error) error {
	if a.output == "-" && console.IsTerminal(c.Stdout) {
		return errors.New("an archive is binary, and isn't written to a terminal: give -o a file")
	}
	if a.output == "-" {
		return content(c.Stdout)
	}
	out, err := console.CreateOutput(a.output, inputs)
	if err != nil {
		return err
	}
	out.KeepPrivate() // as the recording is: it may hold stack memory
	return out.WriteAll(content)
}

// inputs lists the files that the archive is made from.
func (a *Archive) inputs(c *console.Console, found []archive.Found) (infos []fs.FileInfo) {
	paths := []string{a.input.Source.Path, a.input.Source.Reader.Header().Dir}
	for _, f := range found {
		paths = append(paths, f.Paths()...)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			infos = append(infos, info)
		}
	}
	return append(infos, a.input.FileInfos(c)...)
}

// listContents lists what was stored, and then what is missing.
func listContents(c *console.Console, p *profile.Profile, found []archive.Found) {
	sampled := map[*dso.File]bool{}
	for _, f := range archive.Sampled(p) {
		sampled[f] = true
	}
	var missing []string
	unsampled := 0
	for _, f := range found {
		switch {
		case f.Err == nil:
			c.Say("stored %s", whereFound(f, p.Unnamed[f.File]))
		case !sampled[f.File]:
			unsampled++
		case p.Unnamed[f.File] != nil: // or else the recording itself has the names
			missing = append(missing, fmt.Sprintf("%s: %v", f.File.Name, f.Err))
		}
	}
	for _, line := range missing {
		c.Say("warning: nothing stored for %s", line)
	}
	if unsampled > 0 {
		c.Say("nothing stored for %d more files that were mapped but have no samples", unsampled)
	}
}
