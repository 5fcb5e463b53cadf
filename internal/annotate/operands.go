package annotate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/obj/disasm"
)

// nameOperands finds where jumps and calls lead, and adds the names of those places and of data to the text.
func (an *Annotation) nameOperands(o *object, style demangle.Style) {
	n := namer{an, o, style}
	for i := range an.Instructions {
		in := &an.Instructions[i]
		if mnemonic, operands, ok := strings.Cut(in.Text, "\t"); ok {
			in.Text = fmt.Sprintf("%-6s %s", mnemonic, strings.ReplaceAll(operands, "\t", " "))
		}
		var name string
		switch {
		case in.HasTarget:
			in.Destination, name = n.code(in.Target)
		case in.HasData:
			var pointee *Destination
			if pointee, name = n.data(in.Data); in.Flow == disasm.Call || in.Flow == disasm.Jump {
				in.Destination = pointee
			}
			if hex := strconv.FormatUint(in.Data, 16); !strings.HasSuffix(in.Text, " "+hex) {
				in.Text += "        # " + hex
			}
		}
		if name != "" {
			in.Text += " <" + name + ">"
		}
	}
}

// A namer names the addresses that one function refers to.
type namer struct {
	*Annotation
	object *object
	style  demangle.Style
}

// code returns nil and no name for an address in no function.
func (n namer) code(address uint64) (*Destination, string) {
	if _, inside := n.IndexOf(address); inside {
		return &Destination{n.Function, address}, withOffset(n.Name, address-n.Instructions[0].Address)
	}
	at, placed := n.object.offsetOf(address)
	symbol, named := n.object.table.Lookup(at)
	if !placed || !named {
		return nil, ""
	}
	f := Function{n.Function.File, symbol.Start, symbol.Name, symbol.Plain}
	return &Destination{f, address}, withOffset(f.Name(n.style), uint64(at-symbol.Start))
}

// data names an address, and returns the function that it points to, if it is a slot of the GOT.
func (n namer) data(address uint64) (pointee *Destination, name string) {
	d, suffix := n.object.dataAt(address), ""
	if d.isSlot {
		suffix = "@got"
	}
	if d.isSlot && d.symbol == "" {
		address, d = d.pointee, n.object.dataAt(d.pointee)
	}
	if d.isCode {
		pointee, name = n.code(address)
	}
	if name == "" && d.symbol != "" {
		name = withOffset(demangle.Name(d.symbol, n.style), d.offset)
	}
	if name == "" || suffix == "" {
		return nil, name
	}
	return pointee, name + suffix
}

func withOffset(name string, offset uint64) string {
	if offset == 0 {
		return name
	}
	return fmt.Sprintf("%s+%#x", name, offset)
}
