package annotate

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/disasm"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

// An object is an open file of machine code.
type object struct {
	container
	loader  *Loader
	file    *dso.File // as loader knows it
	image   dso.Image
	buildID perfdata.BuildID
	table   *symtab.Table
}

// A container is a format that holds code: ELF or jitdump.
type container interface {
	machine() (_ elf.Machine, bigEndian bool)
	codeOf(symtab.Symbol) (code, error)
	// offsetOf turns the address of some code into what the symbol table takes.
	offsetOf(address uint64) (dso.Offset, bool)
	dataAt(address uint64) dataTarget
}

// A code is a function's bytes.
type code struct {
	bytes   []byte
	address uint64
	section string
	thumb   bool // on 32-bit ARM
}

func (a *Annotator) object(f *dso.File) (*object, error) {
	return a.objects.Get(f, func() (*object, error) {
		return mmap.Guarded(func() (*object, error) { return a.open(f) })
	})
}

var errNoVMLinux = errors.New("the kernel's code is not at hand: give -k its vmlinux")

func (a *Annotator) open(f *dso.File) (*object, error) {
	switch f.Kind {
	case dso.Anon, dso.BPF:
		return nil, errors.New("the recording doesn't hold that code")
	case dso.Module:
		return nil, errors.New("the code of kernel modules is not supported")
	case dso.Binary, dso.VDSO, dso.JIT, dso.Kernel:
	}
	loader, f, err := a.loader.Locate(f)
	if err != nil {
		return nil, err
	}
	found, err := loader.Finder().Find(f)
	switch {
	case f.Kind == dso.Kernel && found.Binary.Data == nil && (err == nil || loader.Search.VMLinux == ""):
		return nil, errNoVMLinux
	case err != nil:
		return nil, err
	}
	o := &object{loader: loader, file: f, image: found.Binary, buildID: found.BuildID, table: loader.Table(f)}
	if f.Kind == dso.JIT {
		o.container, err = openJITDump(loader, f, found.Binary)
	} else {
		o.container, err = openELF(f, found)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", found.Binary.Path, err)
	}
	return o, nil
}

func (a *Annotator) newDecoder(o *object, c code) (disasm.Decoder, error) {
	machine, bigEndian := o.machine()
	if a.opts.Objdump != "" {
		style := a.opts.ObjdumpStyle
		if c.thumb {
			style = strings.TrimSuffix("force-thumb,"+style, ",")
		}
		return disasm.Objdump(a.opts.Objdump, machine, bigEndian, style), nil
	}
	if decoder, ok := disasm.New(machine, a.opts.Syntax); ok {
		return decoder, nil
	}
	return nil, fmt.Errorf("only x86 and arm64 code is decoded here: give --objdump an objdump for %s", strings.TrimPrefix(machine.String(), "EM_"))
}
