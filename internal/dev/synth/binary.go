package synth

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/perfrep/perfrep/perfdata"
)

// A program is an ELF file of functions that lie end to end.
type program struct {
	path      string
	id        perfdata.BuildID
	functions []function
}

// textOffset is where a program's code is, both in its file and among its own addresses.
const textOffset = 0x100

// newProgram describes count functions, of which the first is given.
func newProgram(path string, first function, count int) program {
	var id [20]byte
	binary.BigEndian.PutUint64(id[4:], uint64(first.number))
	binary.BigEndian.PutUint64(id[12:], uint64(count))
	p := program{path: path, id: perfdata.BuildID(id[:]), functions: make([]function, count)}
	for i := range p.functions {
		p.functions[i] = function{first.number + i, first.start + perfdata.Address(i*functionSize)}
	}
	return p
}

// install writes a program's file.
func (r *Recorder) install(p program) program {
	r.writeFile(p.path, p.elf())
	return p
}

func (p program) size() uint64 { return uint64(len(p.functions)) * functionSize }

func (p program) elf() []byte {
	const (
		textIndex, stringsIndex = 1, 2
		sectionNames            = "\x00.text\x00.strtab\x00.symtab\x00.note.gnu.build-id\x00"
		noteBuildID             = 3
	)
	names, symbols := []byte(sectionNames), []elf.Sym64{{}}
	for i, f := range p.functions {
		symbols = append(symbols, elf.Sym64{
			Name: uint32(len(names)), Info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_FUNC), Shndx: textIndex,
			Value: uint64(textOffset + i*functionSize), Size: functionSize,
		})
		names = append(append(names, f.name()...), 0)
	}

	file, sections := bytes.Repeat([]byte{0}, textOffset), []elf.Section64{{}}
	add := func(name string, kind elf.SectionType, s elf.Section64, data []byte) {
		s.Name, s.Type = uint32(bytes.Index(names, []byte(name))), uint32(kind)
		s.Off, s.Size = uint64(len(file)), uint64(len(data))
		sections, file = append(sections, s), append(append(file, data...), make([]byte, -len(data)&7)...)
	}
	add(".text", elf.SHT_PROGBITS, elf.Section64{Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: textOffset}, make([]byte, p.size()))
	add(".strtab", elf.SHT_STRTAB, elf.Section64{}, names)
	add(".symtab", elf.SHT_SYMTAB, elf.Section64{Link: stringsIndex, Info: uint32(len(symbols)), Entsize: elf.Sym64Size}, pack(symbols))
	add(".note.gnu.build-id", elf.SHT_NOTE, elf.Section64{Addralign: 4},
		pack([]uint32{4, uint32(len(p.id)), noteBuildID}, []byte("GNU\x00"+p.id)))

	load := elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Off: textOffset, Vaddr: textOffset, Filesz: p.size(), Memsz: p.size()}
	headerSize := binary.Size(elf.Header64{})
	copy(file, pack(elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT), Ehsize: uint16(headerSize),
		Phoff: uint64(headerSize), Phentsize: uint16(binary.Size(load)), Phnum: 1,
		Shoff: uint64(len(file)), Shentsize: uint16(binary.Size(sections[0])), Shnum: uint16(len(sections)), Shstrndx: stringsIndex,
	}, load))
	return append(file, pack(sections)...)
}

// pack lays values of fixed size end to end, in little-endian order.
func pack(values ...any) (data []byte) {
	for _, value := range values {
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, value); err != nil {
			panic(err) // depends on the type alone
		}
	}
	return data
}
