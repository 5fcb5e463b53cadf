// Package unnamed words the errors of a file that was found, but names nothing.
// Packages dso and symtab both meet such files, and must report them alike.
package unnamed

import (
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// The reasons, which package dso exports.
var (
	ErrStripped   = errors.New("stripped")
	ErrRestricted = errors.New("kernel addresses restricted")
	ErrDamaged    = errors.New("damaged")
)

// Classify wraps a failure to read the symbols at path in one of the reasons. It keeps nil.
func Classify(path string, err error) error {
	switch {
	case err == nil, errors.Is(err, mmap.ErrChanged): // which names the file
		return ChangedIsDamaged(err)
	case errors.Is(err, symbols.ErrNoAddresses):
		return fmt.Errorf("%s: %w", path, ErrRestricted)
	case errors.Is(err, symbols.ErrNoSymbols):
		return fmt.Errorf("%s: %w: %w", path, ErrStripped, err)
	}
	return fmt.Errorf("%s: %w: %w", path, ErrDamaged, err)
}

// ChangedIsDamaged counts a file that changed while it was mapped as damaged.
func ChangedIsDamaged(err error) error {
	if errors.Is(err, mmap.ErrChanged) && !errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// NoDWARF returns the error for a file that has no DWARF.
func NoDWARF(path string) error { return fmt.Errorf("%s: %w of its DWARF", path, ErrStripped) }

// WithDownloadError adds to a cause why debuginfod was of no help, if it was asked.
func WithDownloadError(cause, downloadErr error) error {
	if cause == nil || downloadErr == nil {
		return cause
	}
	return fmt.Errorf("%w; debuginfod: %s", cause, downloadErr.Error()) // not a second cause
}
