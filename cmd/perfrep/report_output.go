package main

import (
	"fmt"
	"io"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// openOutput finds out whether the output can be written, before the work is done.
func (r *reportCommand) openOutput(c *console) (err error) {
	destination := c.stdout
	if r.output.path != "" {
		if r.file, err = createOutput(r.output.path, r.input.infos(c)); err != nil {
			return err
		}
		destination = r.file.file.File
	}
	if r.output.format.binary && isTerminal(destination) {
		return fmt.Errorf("%s is binary, and isn't written to a terminal: give -o a file", r.output.format.name)
	}
	r.text.Color = r.output.color.appliesTo(destination)
	return nil
}

func (r *reportCommand) write(c *console, content func(io.Writer) error) error {
	if r.file != nil {
		return r.file.write(content)
	}
	return c.page(content)
}

func (r *reportCommand) print(c *console, text string) error {
	return r.write(c, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// read is [input.read], with a progress bar if someone is watching.
func (r *reportCommand) read(c *console, recording *perfdata.Reader, opts profile.Options) (*profile.Profile, status, error) {
	if !r.text.Quiet && isCapableTerminal(c.stderr) && (r.file != nil || isTerminal(c.stdout)) {
		var progress readProgress
		var end func()
		c, end = c.startProgress(progress.String)
		defer end()
		opts.Progress = progress.set
	}
	return r.input.read(c, recording, opts)
}
