package symtab

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// Variable returns the global or static variable that covers off in a program
// or library. Unlike Lookup it knows those of .bss, also in the anonymous memory that holds them.
func (t *Table) Variable(off dso.Offset) (Symbol, bool) {
	if t.file == nil {
		return Symbol{}, false
	}
	if binary, inBinary := t.file.Extends(off); binary != nil {
		s, ok := t.loader.Table(binary).Variable(inBinary)
		s.Start, s.End = s.Start+off-inBinary, s.End+off-inBinary
		return s, ok
	}
	t.variablesOnce.Do(func() { t.variables, _ = guarded(t.readVariables) }) // Load tells what is wrong with the file
	if t.variables == nil {
		return Symbol{}, false
	}
	found := mmap.OrElse(Symbol{}, func() Symbol {
		s, _ := t.variables.Lookup(off)
		return Symbol{s.Name, s.Start, s.End, s.Go}
	})
	return found, found.Name != ""
}

func (t *Table) readVariables() (*symbols.Table, error) {
	if t.file.Kind != dso.Binary {
		return nil, nil
	}
	found, err := t.loader.finder.Find(t.file)
	if err != nil {
		return nil, err
	}
	return symbols.Variables(found.Binary.Data, found.Symbols.Data)
}
