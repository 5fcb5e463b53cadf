package annotate

import (
	"debug/elf"
	"errors"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/symtab"
)

// A jitDump is a jitdump file, which has a copy of each function's code.
type jitDump struct {
	data []byte
	// addresses has where each function was first loaded, which is what the distances in its code count from.
	addresses map[dso.Offset]uint64
	// starts has the function at each address, or ambiguous if several were loaded there in turn.
	starts map[uint64]dso.Offset
}

const ambiguous dso.Offset = 0 // no function starts there, since the file's header does

func openJITDump(loader *Loader, f *dso.File, image dso.Image) (*jitDump, error) {
	if dump, err := loader.JITDump(f); err != nil {
		return nil, err
	} else if dump == nil {
		return nil, errors.New("a perf map has only names: have the runtime write a jitdump file")
	}
	parsed, err := jit.ParseDump(image.Data)
	if err != nil {
		return nil, err
	}
	d := &jitDump{image.Data, map[dso.Offset]uint64{}, map[uint64]dso.Offset{}}
	for _, load := range parsed.Loads {
		start, address := parsed.Functions[load.Function].Start, uint64(load.Start)
		if _, moved := d.addresses[start]; !moved {
			d.addresses[start] = address
		}
		if other, taken := d.starts[address]; taken && other != start {
			start = ambiguous
		}
		d.starts[address] = start
	}
	return d, nil
}

func (d *jitDump) machine() (elf.Machine, bool) { return jit.Machine(d.data) }

func (d *jitDump) codeOf(symbol symtab.Symbol) (code, error) {
	return code{bytes: d.data[symbol.Start:symbol.End], address: d.addresses[symbol.Start]}, nil
}

func (d *jitDump) offsetOf(address uint64) (dso.Offset, bool) {
	start := d.starts[address]
	return start, start != ambiguous
}

func (*jitDump) dataAt(uint64) dataTarget { return dataTarget{} }
