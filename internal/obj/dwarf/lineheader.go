package dwarf

import (
	"strings"

	"github.com/perfrep/perfrep/internal/obj/binread"
)

// What a column of DWARF 5's folder and file tables holds (DW_LNCT_*).
const (
	columnPath   = 1
	columnFolder = 2
	columnMD5    = 5
)

// A lineHeader is what a line program's header says.
type lineHeader struct {
	encoding
	instructionSize       uint64
	lineBase              int8
	lineRange, opcodeBase uint8
	operandCounts         []byte
	folders               []string // full paths; the first is the compiler's working folder
}

// readHeader reads the header and the files, and leaves r at the program.
func (p *lineProgram) readHeader(r *binread.Reader, offsetSize int) bool {
	p.encoding = encoding{int(r.Uint(2)), p.unit.addressSize, offsetSize}
	if p.version >= 5 {
		r.Bytes(2) // the sizes of addresses and segment selectors
	}
	h := p.unit.reader(r.Bytes(r.Uint(offsetSize)), 0)
	p.instructionSize = uint64(h.U8())
	if p.version >= 4 {
		h.U8() // maximum_operations_per_instruction, for VLIW machines
	}
	h.U8() // default_is_stmt
	p.lineBase, p.lineRange, p.opcodeBase = int8(h.U8()), h.U8(), h.U8()
	p.operandCounts = h.Bytes(uint64(p.opcodeBase) - 1)
	if h.Bad || p.version < 2 || p.version > 5 || p.lineRange == 0 {
		return false
	}
	compDir := p.unit.text(p.unit.root[slotCompDir])
	if p.version >= 5 {
		p.readTable(&h, func(name string, _ uint64, _ md5Sum) {
			if len(p.folders) > 0 {
				name = p.join(compDir, name)
			}
			p.folders = append(p.folders, name)
		})
		p.readTable(&h, func(name string, folder uint64, sum md5Sum) {
			p.addFile(name, folder)
			p.table.noteChecksum(sum)
		})
		return true
	}
	p.folders, p.table.files = []string{compDir}, []string{""}
	for name := h.CString(); len(name) > 0; name = h.CString() {
		p.folders = append(p.folders, p.join(compDir, string(name)))
	}
	for p.readOldFile(&h) {
	}
	return true
}

// readOldFile reads a file as it is described before DWARF 5, if there is one.
func (p *lineProgram) readOldFile(r *binread.Reader) bool {
	name := r.CString()
	if len(name) == 0 {
		return false
	}
	p.addFile(string(name), r.ULEB())
	r.ULEB() // time
	r.ULEB() // size
	return true
}

// readTable reads the folders or the files of DWARF 5.
func (p *lineProgram) readTable(r *binread.Reader, add func(name string, folder uint64, sum md5Sum)) {
	type column struct {
		content uint64
		form    form
	}
	columns := make([]column, r.U8())
	for i := range columns {
		columns[i] = column{r.ULEB(), form(r.ULEB())}
	}
	for count := min(r.ULEB(), uint64(r.Len())); count > 0 && !r.Bad && p.unit.chargeBudget(len(columns)); count-- {
		var name string
		var folder uint64
		var sum md5Sum
		for _, c := range columns {
			if c.content == columnMD5 && c.form == formData16 {
				copy(sum[:], r.Bytes(uint64(len(sum))))
				continue
			}
			switch v := p.read(r, c.form, p.sizeOf(c.form)); {
			case c.content == columnFolder:
				folder = v.n
			case c.content == columnPath && v.form == formString:
				name = p.unit.stringAt(r.Data, v.n)
			case c.content == columnPath:
				name = p.unit.text(v)
			}
		}
		add(name, folder, sum)
	}
}

func (p *lineProgram) addFile(name string, folder uint64) {
	if folder < uint64(len(p.folders)) {
		name = p.join(p.folders[folder], name)
	}
	p.table.files = append(p.table.files, name)
}

// join leaves "." and ".." in place: with symbolic links, tidying could change the file.
func (p *lineProgram) join(folder, name string) string {
	switch {
	case folder == "" || isAbsolute(name):
		return name
	case !p.unit.chargeBudget(len(folder)):
		return ""
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// isAbsolute also knows the paths of a cross compiler on Windows.
func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/')
}
