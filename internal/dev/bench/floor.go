package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"time"

	"github.com/perfrep/perfrep/perfdata"
)

// walkCommand is the subcommand that runs [walk].
const walkCommand = "walk"

// contents is what a walk over a recording finds.
type contents struct {
	samples int
	program string // the name of the first file that a process mapped as code
}

// walk steps over each record and decodes no sample: the least that any report must do.
func walk(recording string) (found contents, err error) {
	r, err := perfdata.Open(recording)
	if err != nil {
		return found, err
	}
	defer r.Close()
	for {
		chunk, err := r.NextChunk(mebibyte)
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return found, fmt.Errorf("%s: %w", recording, err)
		}
		found.samples += chunk.Samples
		for _, record := range chunk.Side {
			if m, ok := record.(*perfdata.Mmap); ok && found.program == "" && m.Executable && m.Mode == perfdata.ModeUser {
				found.program = path.Base(m.Path)
			}
		}
		chunk.Release()
	}
}

// kallsymsTime returns the least time that the kernel takes to print its symbols.
func kallsymsTime(runs int) (least time.Duration, err error) {
	for i := range runs {
		f, err := os.Open("/proc/kallsyms")
		if err != nil {
			return 0, err
		}
		start := time.Now()
		_, err = io.Copy(io.Discard, f)
		if took := time.Since(start); i == 0 || took < least {
			least = took
		}
		if err := errors.Join(err, f.Close()); err != nil {
			return 0, err
		}
	}
	return least, nil
}
