package disasm

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// wrapInELF makes a file with the code at its address. Every objdump reads the machine
// from such a file, whereas only GNU's takes bare bytes, and under names of its own.
func wrapInELF(code []byte, address uint64, machine elf.Machine, bigEndian bool) []byte {
	w := elfWriter{order: binary.LittleEndian, wide: !slices.Contains([]elf.Machine{elf.EM_386, elf.EM_ARM, elf.EM_PPC}, machine)}
	class, data, headerSize, sectionSize, symbolSize := elf.ELFCLASS32, elf.ELFDATA2LSB, uint64(52), uint64(40), uint64(16)
	if w.wide {
		class, headerSize, sectionSize, symbolSize = elf.ELFCLASS64, 64, 64, 24
	}
	if bigEndian {
		w.order, data = binary.BigEndian, elf.ELFDATA2MSB
	}
	const (
		names                              = "\x00.text\x00.strtab\x00.symtab\x00"
		textName, stringsName, symbolsName = 1, 7, 15
		textIndex, stringsIndex, sections  = 1, 2, 4
	)
	var flags uint32
	if machine == elf.EM_RISCV {
		flags = 1 // EF_RISCV_RVC: instructions may be compressed
	}
	symbolsAt := headerSize + sections*sectionSize
	namesAt := symbolsAt + 2*symbolSize

	w.image = append([]byte(elf.ELFMAG), byte(class), byte(data), byte(elf.EV_CURRENT), 0, 0, 0, 0, 0, 0, 0, 0, 0)
	w.halves(uint16(elf.ET_EXEC), uint16(machine))
	w.words(uint32(elf.EV_CURRENT))
	w.addresses(address, 0, headerSize)
	w.words(flags)
	w.halves(uint16(headerSize), 0, 0, uint16(sectionSize), sections, stringsIndex)

	w.section(elf.Section64{})
	w.section(elf.Section64{
		Name: textName, Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR),
		Addr: address, Off: namesAt + uint64(len(names)), Size: uint64(len(code)),
	})
	w.section(elf.Section64{Name: stringsName, Type: uint32(elf.SHT_STRTAB), Off: namesAt, Size: uint64(len(names))})
	w.section(elf.Section64{
		Name: symbolsName, Type: uint32(elf.SHT_SYMTAB), Off: symbolsAt, Size: 2 * symbolSize, Link: stringsIndex, Info: 1, Entsize: symbolSize,
	})

	// With a symbol to name them by, objdump marks the operands that are addresses.
	w.symbol(elf.Sym64{})
	w.symbol(elf.Sym64{Name: textName + 1, Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: textIndex, Value: address})
	return append(append(w.image, names...), code...)
}

type elfWriter struct {
	image []byte
	order binary.AppendByteOrder
	wide  bool
}

func (w *elfWriter) section(s elf.Section64) {
	w.words(s.Name, s.Type)
	w.addresses(s.Flags, s.Addr, s.Off, s.Size)
	w.words(s.Link, s.Info)
	w.addresses(s.Addralign, s.Entsize)
}

func (w *elfWriter) symbol(s elf.Sym64) {
	w.words(s.Name)
	if !w.wide {
		w.addresses(s.Value, s.Size)
	}
	w.image = append(w.image, s.Info, s.Other)
	w.halves(s.Shndx)
	if w.wide {
		w.addresses(s.Value, s.Size)
	}
}

func (w *elfWriter) halves(values ...uint16) {
	for _, v := range values {
		w.image = w.order.AppendUint16(w.image, v)
	}
}

func (w *elfWriter) words(values ...uint32) {
	for _, v := range values {
		w.image = w.order.AppendUint32(w.image, v)
	}
}

func (w *elfWriter) addresses(values ...uint64) {
	for _, v := range values {
		if w.wide {
			w.image = w.order.AppendUint64(w.image, v)
		} else {
			w.words(uint32(v))
		}
	}
}
