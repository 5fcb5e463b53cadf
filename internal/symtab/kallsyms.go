package symtab

import (
	"bytes"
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
	err := k.scan(func(line *kallsymsLine) {
		if line.module == nil {
			b.add(Offset(line.address), 0, line.id, global)
		}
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
	b.settle()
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
	err := k.scan(func(line *kallsymsLine) {
		if line.module == nil {
			return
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
	b.settle()
	return b.table().readingFrom(m.text)
}

// scan visits the lines that perf keeps.
func (k Kallsyms) scan(visit func(*kallsymsLine)) error {
	if len(k) > maxID {
		return errors.New("longer than any kernel's list of symbols")
	}
	var kept bool
	var addresses Address
	lines := k.lines()
	for lines.next() {
		if lines.isKept() {
			kept, addresses = true, addresses|lines.address
			visit(&lines.kallsymsLine)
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
