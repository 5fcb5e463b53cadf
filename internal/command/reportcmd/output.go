package reportcmd

import (
	"fmt"
	"io"
	"slices"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// openOutput finds out whether the output can be written, before the work is done.
func (r *Command) openOutput(c *console.Console) (err error) {
	destination := c.Stdout
	if r.output.path != "" {
		if r.file, err = console.CreateOutput(r.output.path, r.input.FileInfos(c)); err != nil {
			return err
		}
		destination = r.file.File.File
	}
	if r.output.format.binary && console.IsTerminal(destination) {
		return fmt.Errorf("%s is binary, and isn't written to a terminal: give -o a file", r.output.format.name)
	}
	r.text.Color = r.output.color.AppliesTo(destination)
	return nil
}

// write warns of an output that diff would refuse. That is no failure, since other tools may take it.
func (r *Command) write(c *console.Console, content func(io.Writer) error) error {
	name := r.output.format.name
	if !slices.Contains([]string{"text", "json", "folded", "pprof"}, name) {
		return r.deliver(c, content)
	}
	meter := saved.Meter{Pprof: name == "pprof"}
	if err := r.deliver(c, func(w io.Writer) error { return content(io.MultiWriter(w, &meter)) }); err != nil {
		return err
	}
	if err := meter.Check(); err != nil {
		c.Say("warning: perfrep diff can't read this output, since %v: give diff the recording or its archive", err)
	}
	return nil
}

func (r *Command) deliver(c *console.Console, content func(io.Writer) error) error {
	if r.file != nil {
		return r.file.WriteAll(content)
	}
	return c.Page(content)
}

func (r *Command) print(c *console.Console, text string) error {
	return r.write(c, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// read is [input.Recordings.Read], with a progress bar if someone is watching.
func (r *Command) read(c *console.Console, recording *perfdata.Reader, opts profile.Options) (*profile.Profile, console.Status, error) {
	c, end := r.showProgress(c, &opts)
	defer end()
	return r.input.Read(c, recording, opts)
}

// showProgress is [console.Console.StartProgress] for a read with opts, if someone is watching.
func (r *Command) showProgress(c *console.Console, opts *profile.Options) (_ *console.Console, end func()) {
	if r.text.Quiet || !console.IsCapableTerminal(c.Stderr) || r.file == nil && !console.IsTerminal(c.Stdout) {
		return c, func() {}
	}
	var progress console.ReadProgress
	opts.Progress = progress.Set
	return c.StartProgress(progress.String)
}
