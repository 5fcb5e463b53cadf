package main

import (
	"io"
	"io/fs"

	"github.com/perfrep/perfrep/internal/sys/atomicfile"
	"github.com/perfrep/perfrep/internal/sys/interrupt"
)

// An output is a file that appears whole or not at all.
type output struct {
	file    *atomicfile.File
	discard func() // safe to call after write
}

// createOutput starts the file at path, which must not be one of the inputs.
func createOutput(path string, inputs []fs.FileInfo) (*output, error) {
	file, err := atomicfile.Create(path, inputs...)
	if err != nil {
		return nil, err
	}
	return &output{file, interrupt.Cleanup(file.Discard)}, nil
}

func (o *output) write(content func(io.Writer) error) error {
	defer o.discard()
	if err := content(o.file); err != nil {
		return err
	}
	return o.file.Commit()
}
