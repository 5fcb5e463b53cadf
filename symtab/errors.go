package symtab

import (
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// guarded runs read, and counts a file that changes under it as damaged.
func guarded[T any](read func() (T, error)) (T, error) {
	result, err := mmap.Guarded(read)
	if errors.Is(err, mmap.ErrChanged) && !errors.Is(err, dso.ErrDamaged) {
		err = fmt.Errorf("%w: %w", dso.ErrDamaged, err)
	}
	return result, err
}

// requireSymbols returns the table read from path if it has names, and else one of package dso's errors.
func requireSymbols(path string, table *symbols.Table, err error) (*symbols.Table, error) {
	switch {
	case errors.Is(err, mmap.ErrChanged): // which names the file
		return nil, err
	case errors.Is(err, symbols.ErrNoSymbols):
		return nil, fmt.Errorf("%s: %w: %w", path, dso.ErrStripped, err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w: %w", path, dso.ErrDamaged, err)
	case table.Len() == 0:
		return nil, fmt.Errorf("%s: %w", path, dso.ErrStripped)
	}
	return table, nil
}

// withHints adds to err what helps to get a file's debug symbols: its build ID,
// and why debuginfod was of no help, if it was asked.
func withHints(err error, found dso.Found) error {
	if errors.Is(err, dso.ErrStripped) && found.BuildID != "" {
		err = fmt.Errorf("%w; its build ID is %s", err, found.BuildID)
	}
	if err == nil || found.DebuginfodErr == nil {
		return err
	}
	return fmt.Errorf("%w; debuginfod: %s", err, found.DebuginfodErr.Error()) // not a second cause
}
