package resolve

import (
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// mostTelling picks the failure to report when two places were tried in turn:
// the first, unless all it says is that nothing was there.
func mostTelling(first, second error) error {
	if first == nil || errors.Is(first, dso.ErrNotFound) && second != nil && !errors.Is(second, dso.ErrNotFound) {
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
		return nil, fmt.Errorf("%s: %w", path, dso.ErrStripped)
	}
	return table, nil
}

// unusable gives a failure to read the symbols at path one of this package's causes.
func unusable(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, mmap.ErrChanged): // which names the file
		return fmt.Errorf("%w: %w", dso.ErrDamaged, err)
	case errors.Is(err, symtab.ErrNoAddresses):
		return fmt.Errorf("%s: %w", path, dso.ErrRestricted)
	case errors.Is(err, symtab.ErrNoSymbols):
		return fmt.Errorf("%s: %w: %w", path, dso.ErrStripped, err)
	}
	return fmt.Errorf("%s: %w: %w", path, dso.ErrDamaged, err)
}
