package dso

import (
	"math"
	"strings"

	"github.com/perfrep/perfrep/perfdata"
)

// kernelSpace is one version of the kernel's mappings. Old recorders let the
// kernel proper span all of memory, so it lies beneath the rest whichever came first.
type kernelSpace struct {
	proper Mapping
	added  *space // modules and BPF programs
}

// entryTrampoline is a second mapping of some of the kernel's own code, in x86
// kernels 4.15 to 4.19. Its offset is the address of the original.
const entryTrampoline = "__entry_SYSCALL_64_trampoline"

func (k kernelSpace) withMmap(r *perfdata.Mmap, files *fileSet) kernelSpace {
	m := Mapping{Start: r.Start, End: endOf(r.Start, r.Size)}
	switch {
	case strings.HasPrefix(r.Path, strings.TrimSuffix(kernelPath, "]")):
		if r.Start == 0 && r.Size == 0 { // the addresses were kept secret
			m.End = math.MaxUint64
		}
		m.Offset, m.File = Offset(r.Start), files.kernel(r)
		k.proper = m
	case r.Path == entryTrampoline && k.proper.File != nil:
		m.Offset, m.File = Offset(r.Offset), k.proper.File
		k.added = k.added.with(m)
	case r.Start == 0: // a module whose address was kept secret could be anywhere
	case strings.HasPrefix(r.Path, "/") || strings.HasPrefix(r.Path, "["):
		m.File = files.module(r)
		k.added = k.added.with(m)
	}
	return k
}

func (k kernelSpace) withSymbol(r *perfdata.KSymbol, files *fileSet) kernelSpace {
	covering := k.find(r.Start)
	switch {
	case r.Removed && covering.File != nil && covering.File.Kind == BPF:
		k.added = k.added.with(Mapping{Start: covering.Start, End: covering.End, Offset: Offset(covering.Start)})
	case !r.Removed && (covering.File == nil || covering.File.Kind == BPF):
		file := files.intern(File{Kind: BPF, Path: r.Name, Name: r.Name, Base: r.Start, Size: uint64(r.Size)})
		k.added = k.added.with(Mapping{Start: r.Start, End: endOf(r.Start, file.Size), File: file})
	}
	return k
}

func (k kernelSpace) find(address perfdata.Address) Mapping {
	m := k.added.find(address)
	switch {
	case m.File != nil || k.proper.File == nil:
		return m
	case address < k.proper.Start:
		return m.within(0, k.proper.Start)
	case address >= k.proper.End:
		return m.within(k.proper.End, m.End)
	}
	return k.proper.within(m.Start, m.End)
}

// endOf adds without wrapping around.
func endOf(start perfdata.Address, size uint64) perfdata.Address {
	return start + perfdata.Address(min(size, math.MaxUint64-uint64(start)))
}
