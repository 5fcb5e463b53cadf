package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/cfi"
	"github.com/perfrep/perfrep/internal/elffile"
)

// An outline knows where a file's functions begin and end, though not their names.
type outline struct {
	layout elffile.Layout
	frames *cfi.Table
}

// loadOutline returns nil for a file that can't be had.
func loadOutline(resolver *dso.Resolver, file *dso.File) *outline {
	if file == nil || file.Kind != dso.Binary && file.Kind != dso.VDSO {
		return nil
	}
	found, err := resolver.Locate(file)
	if err != nil {
		return nil
	}
	binary, err := elffile.Parse(found.Binary.Data)
	if err != nil {
		return nil
	}
	return &outline{binary.Loads, cfi.New(binary, nil)}
}

// start returns the start of the function that holds an offset, or else the offset.
func (o *outline) start(offset dso.Offset) dso.Offset {
	if o == nil {
		return offset
	}
	if address, ok := o.layout.Address(offset); ok {
		if fde, ok := o.frames.Find(address); ok {
			return offset - dso.Offset(address-fde.Start)
		}
	}
	return offset
}
