package dso

import (
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/internal/mmap"
	"github.com/perfrep/perfrep/symtab"
)

// The reasons why a file has no names. An error from [Resolver.Symbols] wraps
// one of them, or else an error of the operating system.
var (
	ErrNotFound    = errors.New("not found")
	ErrStripped    = errors.New("stripped")
	ErrBuildID     = errors.New("build ID differs")
	ErrNewer       = errors.New("newer than the recording")
	ErrRestricted  = errors.New("kernel addresses restricted")
	ErrOtherKernel = errors.New("recorded on another kernel")
	ErrDamaged     = errors.New("damaged")
)

// mostTelling picks the failure to report when two places were tried in turn:
// the first, unless all it says is that nothing was there.
func mostTelling(first, second error) error {
	if first == nil || errors.Is(first, ErrNotFound) && second != nil && !errors.Is(second, ErrNotFound) {
		return second
	}
	return first
}

// usable passes on the table read from path if it has names, and else says why not.
func usable(path string, table *symtab.Table, err error) (*symtab.Table, error) {
	switch {
	case err != nil:
		return nil, unusable(path, err)
	case table.Len() == 0:
		return nil, fmt.Errorf("%s: %w", path, ErrStripped)
	}
	return table, nil
}

// unusable gives a failure to read the symbols at path one of this package's causes.
func unusable(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, mmap.ErrChanged): // which names the file
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	case errors.Is(err, symtab.ErrNoAddresses):
		return fmt.Errorf("%s: %w", path, ErrRestricted)
	case errors.Is(err, symtab.ErrNoSymbols):
		return fmt.Errorf("%s: %w: %w", path, ErrStripped, err)
	}
	return fmt.Errorf("%s: %w: %w", path, ErrDamaged, err)
}
