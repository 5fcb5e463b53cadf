package symbols

import (
	"debug/elf"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// pltSections are the sections in which linkers put stubs.
var pltSections = [...]string{".plt", ".plt.sec", ".plt.bnd", ".plt.got", ".iplt"}

// A pltStub is code that jumps through a slot of the GOT. It is named after
// the relocation that fills that slot. perf instead pairs stubs and relocations
// by position, which goes wrong when a linker departs from the usual sizes or order.
type pltStub struct {
	start Offset
	size  uint64
	slot  addr.ELF
	kind  stubKind

	target   uint32   // for importStub, an index into .dynsym; for aliasStub, an ID
	resolver addr.ELF // for indirectStub
}

type stubKind uint8

const (
	unboundStub  stubKind = iota // no relocation is known for its slot
	importStub                   // calls a dynamic symbol
	indirectStub                 // calls what an IFUNC resolver returns
	aliasStub                    // an indirectStub whose resolver has a name
	wholePLT                     // not a stub: the rest of .plt, chiefly its header
)

// findStubs returns the stubs of f, and an entry for .plt as a whole.
func findStubs(f *elffile.File) []pltStub {
	var stubs []pltStub
	for _, name := range pltSections {
		if s := f.Section(name); isCode(s) {
			stubs = appendStubs(stubs, f, s)
		}
	}
	bindStubs(f, stubs)

	plt := f.Section(".plt")
	if !isCode(plt) {
		return stubs
	}
	// On some machines the header jumps through a slot just as a stub does.
	stubs = slices.DeleteFunc(stubs, func(s pltStub) bool {
		return s.kind == unboundStub && uint64(s.start-plt.Offset) < plt.Size
	})
	if len(stubs) == 0 || stubs[0].start != plt.Offset {
		stubs = append(stubs, pltStub{start: plt.Offset, size: plt.Size, kind: wholePLT})
	}
	return stubs
}

func isCode(s *elffile.Section) bool { return len(s.Data()) > 0 && s.Flags&elf.SHF_EXECINSTR != 0 }

// appendStubs decodes the stubs of one section. Each reaches to the next.
func appendStubs(stubs []pltStub, f *elffile.File, s *elffile.Section) []pltStub {
	format, ok := stubFormatOf(f)
	if !ok {
		return appendStubsByPosition(stubs, f, s)
	}
	code, first := s.Data(), len(stubs)
	for at := 0; at < len(code); {
		slot, length := format.decode(code[at:], s.Addr+addr.ELF(at))
		if length > 0 {
			stub := pltStub{start: s.Offset + Offset(at), size: format.maxSize, slot: slot}
			if len(stubs) > first {
				previous := &stubs[len(stubs)-1]
				previous.size = min(format.maxSize, uint64(stub.start-previous.start))
				stub.size = max(previous.size, uint64(length))
			}
			stub.size = min(stub.size, uint64(len(code)-at))
			stubs = append(stubs, stub)
		}
		at += (max(length, 1) + format.align - 1) &^ (format.align - 1)
	}
	return stubs
}

// appendStubsByPosition serves machines whose stubs are not decoded. There the
// stubs follow the header in the order of their relocations. It adds none
// unless the sizes bear that out.
func appendStubsByPosition(stubs []pltStub, f *elffile.File, s *elffile.Section) []pltStub {
	if s != f.Section(".plt") {
		return stubs
	}
	relocations := f.Section(".rela.plt").Relocations()
	if relocations.Len() == 0 {
		relocations = f.Section(".rel.plt").Relocations()
	}
	header, size := pltSizes(f.Machine, s.EntrySize)
	count := uint64(relocations.Len())
	if size == 0 || s.Size < header || (s.Size-header)/size != count {
		return stubs
	}
	for i := range count {
		stubs = append(stubs, pltStub{start: s.Offset + Offset(header+i*size), size: size, slot: relocations.At(int(i)).Addr})
	}
	return stubs
}

// bindStubs finds the relocation for the slot of each stub. It searches from
// the end, since a large library's come after a great many relative ones.
func bindStubs(f *elffile.File, stubs []pltStub) {
	unbound := make(map[addr.ELF]*pltStub, len(stubs))
	for i := range stubs {
		unbound[stubs[i].slot] = &stubs[i]
	}
	const maxTables = 8 // a bad file could list one table many times over
	for i, tables := len(f.Sections)-1, 0; i > 0 && tables < maxTables; i-- {
		relocations := f.Sections[i].Relocations()
		if relocations.Len() == 0 || f.Sections[i].Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		tables++
		for j := relocations.Len() - 1; j >= 0 && len(unbound) > 0; j-- {
			r := relocations.At(j)
			if stub := unbound[r.Addr]; stub != nil {
				stub.bind(f, r, relocations.HasAddends)
				delete(unbound, r.Addr)
			}
		}
	}
}

func (s *pltStub) bind(f *elffile.File, r elffile.Relocation, hasAddend bool) {
	if r.Symbol != 0 {
		s.kind, s.target = importStub, r.Symbol
		return
	}
	resolver := uint64(r.Addend)
	if !hasAddend {
		resolver, _ = f.Word(r.Addr)
	}
	s.kind, s.resolver = indirectStub, codeAddress(f.Machine, addr.ELF(resolver))
}

// addStubs adds stubs to the resolved symbols.
func (b *builder) addStubs(stubs []pltStub, names *elfNames) {
	if len(stubs) == 0 {
		return
	}
	names.stubs = stubs
	runtime := names.dynsym.file
	for _, name := range pltSections {
		if s := runtime.Section(name); isCode(s) {
			b.cutAt(s.Offset)
		}
	}
	for i := range stubs {
		s := &stubs[i]
		if s.kind == indirectStub {
			if _, named := b.startingAt(s.start); named {
				continue // lld has moved the IFUNC's own symbol here
			}
			b.nameAfterResolver(s, runtime.Loads)
		}
		b.add(s.start, s.size, names.firstStub+uint32(i), stub)
	}
	b.sort()
	b.dropAliases()
	names.aliases = b.aliases
}

func (b *builder) nameAfterResolver(s *pltStub, layout elffile.Layout) {
	if start, ok := layout.Offset(s.resolver); ok {
		if resolver, ok := b.startingAt(start); ok {
			s.kind, s.target = aliasStub, resolver.id()
		}
	}
}

// cutAt ends at off the resolved symbol before it. That is normally _init,
// which has no size and so has grown over the PLT.
func (b *builder) cutAt(off Offset) {
	i, _ := slices.BinarySearchFunc(b.entries[:b.sorted], entry{start: off}, byStart)
	if i > 0 && b.entries[i-1].end() > off {
		b.entries[i-1].resize(uint64(off - b.entries[i-1].start))
	}
}

func (n *elfNames) stubName(s *pltStub) []byte {
	var target []byte
	switch s.kind {
	case wholePLT:
		return []byte(".plt")
	case importStub:
		target = n.dynsym.symbols.Name(int(s.target))
	case aliasStub:
		target = n.aliases.best(n, s.target)
	case unboundStub, indirectStub:
	}
	if len(target) == 0 {
		return fmt.Appendf(nil, "offset_%#x@plt", uint64(s.start))
	}
	return slices.Concat(target, []byte("@plt"))
}
