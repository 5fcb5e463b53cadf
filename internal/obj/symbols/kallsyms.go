package symbols

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/internal/text/textfile"
)

// ErrNoAddresses is the error for a list in which every address is zero, as
// the kernel shows it to a reader without the privilege.
var ErrNoAddresses = errors.New("all addresses are zero")

// Kallsyms is text in the form of /proc/kallsyms or System.map: lines of
// address, type, name and, outside the kernel proper, [module]. Other lines are
// skipped. Lines may end as on any system, and a byte order mark is heeded.
// Tables read their names from the text, so it must stay valid.
type Kallsyms []byte

// Address returns the address of a symbol of the kernel proper.
func (k Kallsyms) Address(name string) (Address, bool) {
	return Kallsyms(textfile.Plain(k)).address(name)
}

func (k Kallsyms) address(name string) (Address, bool) {
	for lines := k.lines(); lines.next(); {
		if lines.module == nil && string(lines.name) == name {
			return lines.address, true
		}
	}
	return 0, false
}

// Kernel returns the symbols of the kernel proper by virtual address, moved so
// that they agree with anchor.
//
// As in perf, each reaches to the next, and of several at one address the last
// one listed is shown.
func (k Kallsyms) Kernel(anchor Anchor) (*Table, error) {
	const shortLine = 36 // the average is a little over 40 bytes
	k = textfile.Plain(k)
	b := newBuilder(k, len(k)/shortLine)
	err := k.scan(func(line *kallsymsLine) bool {
		if line.module == nil {
			b.add(Offset(line.address), 0, line.id, global)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	shift, err := anchor.shift(k.address)
	if err != nil {
		return nil, err
	}
	for i := range b.entries {
		b.entries[i].start += shift
	}
	b.resolveAliases()
	return b.table().readingFrom(k), nil
}

// A Module is the lines of a [Kallsyms] that bear one module's name.
type Module struct {
	Start Address // of the lowest function

	text    Kallsyms
	entries []entry
}

// Modules returns the modules by name, without brackets.
func (k Kallsyms) Modules() (map[string]*Module, error) {
	k = textfile.Plain(k)
	modules := make(map[string]*Module)
	err := k.scan(func(line *kallsymsLine) bool {
		if line.module == nil {
			return true
		}
		m := modules[string(line.module)]
		if m == nil {
			m = &Module{text: k}
			modules[string(line.module)] = m
		}
		m.entries = append(m.entries, entry{start: Offset(line.address), tag: line.id})
		if line.isCode() && (m.Start == 0 || line.address < m.Start) {
			m.Start = line.address
		}
		return true
	})
	return modules, err
}

// Table returns the module's symbols by their distance from base.
func (m *Module) Table(base Address) *Table {
	b := newBuilder(m.text, len(m.entries))
	for _, e := range m.entries {
		if e.start >= Offset(base) {
			b.add(e.start-Offset(base), 0, e.id(), global)
		}
	}
	b.resolveAliases()
	return b.table().readingFrom(m.text)
}

// Lines returns the module's lines from base on, with base moved to newBase.
func (m *Module) Lines(base, newBase Address) (text Kallsyms) {
	for _, e := range m.entries {
		if address := Address(e.start); address >= base {
			text = m.text.appendLine(text, e.id(), address-base+newBase)
		}
	}
	return text
}

// KernelLines returns the lines of the kernel proper, moved so that they agree with anchor.
func (k Kallsyms) KernelLines(anchor Anchor) (text Kallsyms) {
	k = textfile.Plain(k)
	shift, _ := anchor.shift(k.address) // a missing anchor moves nothing
	for lines := k.lines(); lines.next(); {
		if lines.module == nil {
			text = k.appendLine(text, lines.id, lines.address+Address(shift))
		}
	}
	return text
}

// appendLine appends the line of the symbol with an ID, under a new address.
func (k Kallsyms) appendLine(dst []byte, id uint32, address Address) []byte {
	line, _, _ := bytes.Cut(k[bytes.LastIndexByte(k[:id], '\n')+1:], []byte("\n"))
	_, rest, _ := cutAddress(trimBlanksLeft(trimBlanksRight(line)))
	var raw [8]byte
	binary.BigEndian.PutUint64(raw[:], uint64(address))
	return append(append(hex.AppendEncode(dst, raw[:]), rest...), '\n')
}

// CheckKernel returns an error if [Kallsyms.Kernel] would fail or find no symbol.
// In an intact list it parses only the first lines.
func (k Kallsyms) CheckKernel(anchor Anchor) error {
	k = textfile.Plain(k)
	found := false
	err := k.scan(func(line *kallsymsLine) bool {
		found = found || line.module == nil
		return !found || line.address == 0
	})
	if err == nil {
		_, err = anchor.shift(k.address)
	}
	if err == nil && !found {
		return ErrNoSymbols
	}
	return err
}

// scan visits the lines that perf keeps, until visit returns false.
func (k Kallsyms) scan(visit func(*kallsymsLine) bool) error {
	if len(k) > maxID {
		return errors.New("longer than any kernel's list of symbols")
	}
	var kept bool
	var addresses Address
	lines := k.lines()
	for lines.next() {
		if lines.isKept() {
			kept, addresses = true, addresses|lines.address
			if !visit(&lines.kallsymsLine) {
				break
			}
		}
	}
	switch {
	case !kept:
		return fmt.Errorf("no line reads like %q", "ffffffff81000000 T _text")
	case addresses == 0:
		return ErrNoAddresses
	}
	return nil
}

// name implements nameSource: a symbol's ID is where its name begins.
func (k Kallsyms) name(id uint32) []byte {
	line, _, _ := bytes.Cut(k[id:], []byte("\n"))
	name, _ := cutModule(trimBlanksRight(line))
	return name
}
