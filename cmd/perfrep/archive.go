package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/input/sniff"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/profile"
)

// archiveCommand is perfrep archive.
type archiveCommand struct {
	input  input
	output string
}

func newArchiveCommand() *archiveCommand { return &archiveCommand{input: newInput()} }

func (a *archiveCommand) describe() *cli.Command {
	return &cli.Command{
		Name:     "archive",
		Brief:    "pack a recording to report on it on any machine",
		Summary:  "Pack a recording and all that names its addresses into one file, which -i reads on any machine.",
		Operands: "[RECORDING]",
		Sections: []cli.Section{
			{Title: "Input", Options: a.input.options()},
			{Title: "Output", Options: []cli.Option{
				cli.String("o,output", "FILE", "the archive, or - for standard output (RECORDING.zip)", &a.output),
			}},
		},
		Examples: []string{"perfrep archive", "perf record -o - ./app | perfrep archive -i - -o app.zip"},
	}
}

func (a *archiveCommand) run(c *console, operands []string) (status, error) {
	if err := a.input.takeOperand(operands); err != nil {
		return statusNoResult, err
	}
	a.input.twice = true
	r, err := a.input.open(c)
	if err != nil {
		return statusNoResult, err
	}
	defer a.input.close()
	if a.output == "" {
		a.output = source.DefaultPath + ".zip"
		if !a.input.source.Stream {
			a.output = sniff.PlainName(filepath.Base(a.input.path)) + ".zip"
		}
	}
	if a.input.source.IsArchive() {
		return statusNoResult, a.input.explain(errors.New("it is an archive already"))
	}
	_, result, err := a.input.readAnd(c, r, profile.Options{}, func(p *profile.Profile, found source.Files) error {
		return a.pack(c, p, found.Search)
	})
	return result, err
}

func (a *archiveCommand) pack(c *console, p *profile.Profile, search dso.Search) error {
	if err := checkSamples(p); err != nil {
		return a.input.explain(err)
	}
	recording, err := a.input.source.Bytes(len(p.Damage) == 0)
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
	var totals archive.Totals
	err = a.write(c, a.inputs(c, found), func(out io.Writer) (err error) {
		totals, err = archive.Write(out, recording, p.Header, found)
		return err
	})
	if err != nil {
		return err
	}
	sayContents(c, p, found)
	c.say("wrote %s, %.2f MB: the recording and %d other files", a.output, float64(totals.Packed)/1e6, totals.Members)
	return nil
}

func (a *archiveCommand) write(c *console, inputs []fs.FileInfo, content func(io.Writer) error) error {
	if a.output == "-" && isTerminal(c.stdout) {
		return errors.New("an archive is binary, and isn't written to a terminal: give -o a file")
	}
	if a.output == "-" {
		return content(c.stdout)
	}
	out, err := createOutput(a.output, inputs)
	if err != nil {
		return err
	}
	out.file.KeepPrivate() // as the recording is: it may hold stack memory
	return out.write(content)
}

// inputs lists the files that the archive is made from.
func (a *archiveCommand) inputs(c *console, found []archive.Found) (infos []fs.FileInfo) {
	paths := []string{a.input.source.Path, a.input.source.Reader.Header().Dir}
	for _, f := range found {
		paths = append(paths, f.Paths()...)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			infos = append(infos, info)
		}
	}
	if stdin, ok := c.stdin.(*os.File); ok && a.input.path == "-" {
		if info, err := stdin.Stat(); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

// sayContents lists what was stored, and then what is missing.
func sayContents(c *console, p *profile.Profile, found []archive.Found) {
	sampled := map[*dso.File]bool{}
	for _, f := range archive.Sampled(p) {
		sampled[f] = true
	}
	var missing []string
	unsampled := 0
	for _, f := range found {
		switch {
		case f.Err == nil:
			c.say("stored %s", whereFound(f, p.Unnamed[f.File]))
		case !sampled[f.File]:
			unsampled++
		case p.Unnamed[f.File] != nil: // or else the recording itself has the names
			missing = append(missing, fmt.Sprintf("%s: %v", f.File.Name, f.Err))
		}
	}
	for _, line := range missing {
		c.say("warning: nothing stored for %s", line)
	}
	if unsampled > 0 {
		c.say("nothing stored for %d more files that were mapped but have no samples", unsampled)
	}
}
