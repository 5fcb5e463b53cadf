package console

import (
	"io"
	"io/fs"

	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// An Output is a file that appears whole or not at all, even if a signal ends the program.
type Output struct{ *safefile.File }

// CreateOutput starts the file at path, which must not be one of the inputs.
func CreateOutput(path string, inputs []fs.FileInfo) (*Output, error) {
	safefile.WatchSignals()
	file, err := safefile.Create(path, inputs...)
	if err != nil {
		return nil, err
	}
	return &Output{file}, nil
}

// WriteAll calls content with the file, and commits the file if that succeeds.
func (o *Output) WriteAll(content func(io.Writer) error) error {
	defer o.Discard()
	if err := content(o.File); err != nil {
		return err
	}
	return o.Commit()
}
