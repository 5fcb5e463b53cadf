package profile

import (
	"debug/elf"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/resolve"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/unwind"
)

// code is the instructions of a program or library, and what describes their frames.
type code struct {
	image   []byte
	elf     *elffile.File
	outline *cfi.Table
	rules   *unwind.Table
}

// loadCode returns nil for a file that can't be had.
func loadCode(resolver *resolve.Resolver, file *dso.File) *code {
	if file == nil || file.Kind != dso.Binary && file.Kind != dso.VDSO {
		return nil
	}
	found, err := resolver.Locate(file)
	if err != nil {
		return nil
	}
	c := &code{image: found.Binary.Data}
	if c.elf, err = elffile.Parse(c.image); err != nil {
		return nil
	}
	c.outline = cfi.New(c.elf, nil)
	if c.rules, err = unwind.NewTable(c.image, func() []byte {
		debug, _ := resolver.LocateDWARF(file) // without one there are no more rules
		return debug.Data
	}); err != nil {
		return nil
	}
	return c
}

// functionStart returns the start of the function that holds an offset, or else the offset.
func (c *code) functionStart(offset dso.Offset) dso.Offset {
	if address, fde, ok := c.functionAt(offset); ok {
		return offset - dso.Offset(address-fde.Start)
	}
	return offset
}

func (c *code) functionAt(offset dso.Offset) (address addr.ELF, fde cfi.FDE, ok bool) {
	if c == nil {
		return 0, fde, false
	}
	if address, ok = c.elf.Loads.Address(offset); ok {
		ok = mmap.OrElse(false, func() (found bool) {
			fde, found = c.outline.Find(address)
			return found
		})
	}
	return address, fde, ok
}

// endsInCall reports whether a function ends at an offset, with a call. A mere
// label after a call, as in the dynamic loader's entry code, is no such end.
func (c *code) endsInCall(offset dso.Offset) bool {
	const longest = 6
	if c == nil || offset < longest || offset > dso.Offset(len(c.image)) {
		return false
	}
	if last, fde, ok := c.functionAt(offset - 1); !ok || fde.End != last+1 {
		return false
	}
	b := mmap.OrElse([longest]byte{}, func() [longest]byte { return [longest]byte(c.image[offset-longest:]) })
	switch c.elf.Machine {
	case elf.EM_X86_64, elf.EM_386: // call rel32; call *disp32(%rip); call *%reg
		return b[1] == 0xe8 || b[0] == 0xff && b[1] == 0x15 || b[4] == 0xff && b[5]&^7 == 0xd0
	case elf.EM_AARCH64: // bl; blr
		return b[5]&^3 == 0x94 || b[5] == 0xd6 && b[4] == 0x3f
	}
	return false
}
