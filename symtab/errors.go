package symtab

import (
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// guarded runs read, and counts a file that changes under it as damaged.
func guarded[T any](read func() (T, error)) (T, error) {
	result, err := mmap.Guarded(read)
	return result, unnamed.ChangedIsDamaged(err)
}

// requireSymbols returns the table read from path if it has names, and else one of package dso's errors.
func requireSymbols(path string, table *symbols.Table, err error) (*symbols.Table, error) {
	switch {
	case err != nil:
		return nil, unnamed.Classify(path, err)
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
	return unnamed.WithDownloadError(err, found.DebuginfodErr)
}
