//go:build !linux

package procmaps

import (
	"errors"
	"fmt"
	"os"

	"github.com/perfrep/perfrep/internal/addr"
)

var errNeedsLinux = fmt.Errorf("reading a live process needs Linux: %w", errors.ErrUnsupported)

// Read needs Linux.
func Read(int) ([]Mapping, error) { return nil, errNeedsLinux }

// Open needs Linux.
func Open(int, Mapping) (*os.File, error) { return nil, errNeedsLinux }

// Path needs Linux.
func Path(int, Mapping) (string, error) { return "", errNeedsLinux }

// A Querier needs Linux.
type Querier struct{}

// NewQuerier needs Linux.
func NewQuerier(int) (*Querier, error) { return nil, errNeedsLinux }

// Close does nothing.
func (*Querier) Close() {}

// Find needs Linux.
func (*Querier) Find(addr.Virtual) (Mapping, bool, error) { return Mapping{}, false, errNeedsLinux }

// ReadVDSO needs Linux.
func ReadVDSO(int) ([]byte, error) { return nil, errNeedsLinux }
