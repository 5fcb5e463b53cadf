package disasm

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Objdump returns a decoder that runs GNU's or LLVM's objdump. A style is passed on with -M.
func Objdump(program string, machine elf.Machine, bigEndian bool, style string) Decoder {
	return objdump{program, machine, bigEndian, style}
}

type objdump struct {
	program   string
	machine   elf.Machine
	bigEndian bool
	style     string
}

func (o objdump) Decode(code []byte, address uint64) ([]Instruction, error) {
	if len(code) == 0 {
		return nil, nil
	}
	listing, err := o.run(wrapInELF(code, address, o.machine, o.bigEndian))
	if err != nil {
		return nil, fmt.Errorf("disassembling %v code with %s: %w", o.machine, o.program, err)
	}
	list := parseListing(listing, code, address)
	if len(list) == 0 {
		return nil, fmt.Errorf("%s listed no instructions for %v code", o.program, o.machine)
	}
	o.describe(list, code, address)
	return list, nil
}

func (o objdump) run(image []byte) (string, error) {
	file, err := os.CreateTemp("", "perfrep-code-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(image)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	args := []string{"-d", "-z", "--no-show-raw-insn"}
	if o.style != "" {
		args = append(args, "-M", o.style)
	}
	var complaint bytes.Buffer
	cmd := exec.Command(o.program, append(args, file.Name())...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "LC_ALL=C"), &complaint
	listing, err := cmd.Output()
	if err != nil && complaint.Len() > 0 {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	return string(listing), err
}

// parseListing takes lengths from the addresses, since objdump's way of showing bytes depends on the machine.
func parseListing(listing string, code []byte, address uint64) (list []Instruction) {
	for line := range strings.Lines(listing) {
		label, text, _ := strings.Cut(line, ":")
		at, err := strconv.ParseUint(strings.TrimSpace(label), 16, 64)
		offset, last := at-address, len(list)-1
		if err != nil || offset >= uint64(len(code)) || last < 0 && offset != 0 || last >= 0 && at <= list[last].Address {
			continue
		}
		if last >= 0 {
			list[last].Bytes = list[last].Bytes[:at-list[last].Address]
		}
		list = append(list, Instruction{Address: at, Bytes: code[offset:], Text: strings.TrimSpace(text)})
	}
	return list
}

// addressed matches an operand or comment that objdump knows to be an address.
var addressed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\s+[#@;] \(?)?\b(?:0x)?([0-9a-f]+) <[^>]*>.*`)
})

// describe adds what the text of each instruction tells, or the built-in decoder if there is one.
func (o objdump) describe(list []Instruction, code []byte, address uint64) {
	for i := range list {
		in := &list[i]
		if isUndecoded(in.Text) {
			*in = undecoded(in.Bytes, in.Address)
			continue
		}
		in.Flow = flowOf(o.machine, in.Text)
		takeAddress(in)
	}
	builtIn, ok := New(o.machine, ATT)
	if !ok {
		return
	}
	known, _ := builtIn.Decode(code, address)
	for i := range list {
		for len(known) > 1 && known[0].Address < list[i].Address {
			known = known[1:]
		}
		if same := known[0]; same.Address == list[i].Address && len(same.Bytes) == len(list[i].Bytes) && !same.Undecoded && !list[i].Undecoded {
			same.Text = list[i].Text
			list[i] = same
		}
	}
}

// takeAddress moves an address from the text to Target or Data, and drops the made-up symbol.
func takeAddress(in *Instruction) {
	if !strings.Contains(in.Text, " <") {
		return
	}
	m := addressed().FindStringSubmatch(in.Text)
	if m == nil {
		return
	}
	inComment := m[1] != ""
	if in.Text = strings.TrimSuffix(in.Text, m[0]); !inComment {
		in.Text += m[2]
	}
	to, _ := strconv.ParseUint(m[2], 16, 64)
	if inComment || in.Flow == Next {
		in.Data, in.HasData = to, true
	} else {
		in.Target, in.HasTarget = to, true
	}
}

func isUndecoded(text string) bool {
	for _, sign := range [...]string{"(bad)", "<unknown>", "<UNDEFINED>", "is out of bounds"} {
		if strings.Contains(text, sign) {
			return true
		}
	}
	return text == "" || text[0] == '.'
}
