package console

import (
	"io"
	"io/fs"

	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// An Output is a file that appears whole or not at all, even if a signal ends the program.
type Output struct {
	*safefile.File
	discard func()
}

// CreateOutput starts the file at path, which must not be one of the inputs.
func CreateOutput(path string, inputs []fs.FileInfo) (*Output, error) {
	file, err := safefile.Create(path, inputs...)
	if err != nil {
		return nil, err
	}
	return &Output{file, safefile.CleanupOnSignal(file.Discard)}, nil
}

// Discard removes the file, unless WriteAll has succeeded.
func (o *Output) Discard() { o.discard() }

// WriteAll calls content with the file, and commits the file if that succeeds.
func (o *Output) WriteAll(content func(io.Writer) error) error {
	defer o.Discard()
	if err := content(o.File); err != nil {
		return err
	}
	return o.Commit()
}
