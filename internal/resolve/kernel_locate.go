package resolve

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/text/textfile"
	"github.com/perfrep/perfrep/perfdata"
)

// KernelSource is what the symbols of a [dso.Kernel] or a [dso.Module] are read from.
type KernelSource struct {
	Image // an ELF file, decompressed if need be, unless IsList is set

	// IsList means that Data is in the form of /proc/kallsyms. It holds only the
	// lines of the File, moved to the addresses that the recording has for it.
	IsList bool
}

// LocateKernel returns the source that [Resolver.Symbols] uses for a Kernel or
// a Module. Each call searches anew.
func (r *Resolver) LocateKernel(f *dso.File) (KernelSource, error) {
	return guarded(func() (KernelSource, error) { return r.locateKernel(f) })
}

func (r *Resolver) locateKernel(f *dso.File) (KernelSource, error) {
	find := r.findKernelAnywhere
	if f.Kind == dso.Module {
		find = r.findModule
	}
	found, err := find(r.recording.Load(), f)
	if err != nil {
		return KernelSource{}, err
	}
	if found.image != nil {
		return KernelSource{Image: found.image.public()}, nil
	}
	lines, err := found.linesOf(f)
	err = cmp.Or(err, found.table.Err())
	return KernelSource{Image{Path: found.list.path, Data: lines}, true}, err
}

// linesOf returns the lines of o's list that name f, as the recording's boot
// would have printed them.
func (o *origin) linesOf(f *dso.File) ([]byte, error) {
	text, err := o.list.read(f.Kind == dso.Module)
	if err != nil {
		return nil, err
	}
	var module string
	var shift perfdata.Address
	if f.Kind == dso.Module {
		module, shift = strings.Trim(f.Name, "[]"), f.Base-o.base
	} else if listed, ok := text.Address(f.Anchor); ok && f.AnchorAddress != 0 {
		shift = f.AnchorAddress - listed
	}
	var kept []byte
	for line := range bytes.Lines(textfile.Plain(text)) {
		line = bytes.TrimSpace(line)
		end := bytes.IndexAny(line, " \t")
		if end < 0 || string(moduleOf(line)) != module {
			continue
		}
		address, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(string(line[:end])), "0x"), 16, 64)
		if err == nil && perfdata.Address(address) >= o.base {
			kept = fmt.Appendf(kept, "%016x%s\n", address+uint64(shift), line[end:])
		}
	}
	return kept, nil
}

// moduleOf returns the name in brackets that ends a module's line.
func moduleOf(line []byte) []byte {
	last := line[bytes.LastIndexAny(line, " \t")+1:]
	if len(last) < 2 || last[0] != '[' || last[len(last)-1] != ']' {
		return nil
	}
	return last[1 : len(last)-1]
}
