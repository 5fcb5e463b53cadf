// Package tracefmt turns the raw data of a tracepoint's samples into the text
// that perf prints. It works from the tracing data of the recording, which is
// the start of a trace-cmd.dat(5) file of version 6, and is untrusted.
package tracefmt

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/internal/obj/binread"
)

// maxEvents is what fits the 16 bits of a tracepoint's ID.
const maxEvents = 1 << 16

// Formats describes the tracepoints of a recording. It is safe for concurrent use.
type Formats struct {
	// KernelSymbol, if set before the first use, gives the name and start of the
	// kernel's symbol at an address, or "" if there is none.
	KernelSymbol func(address uint64) (name string, start uint64)

	events    map[uint64]*Event
	bigEndian bool
	longSize  int

	printkFormats []byte // the kernel's constant strings, by address
	constants     map[uint64]string
	readConstants sync.Once
}

// Parse finds the tracepoints in data, which it keeps; each is compiled when it
// is first asked for. With an error, it returns those that precede the damage.
func Parse(data []byte) (*Formats, error) {
	const magic = "\x17\x08\x44tracing"
	f := &Formats{events: map[uint64]*Event{}}
	r := &binread.Reader{Data: data}
	if string(r.Bytes(uint64(len(magic)))) != magic {
		return f, errors.New("the tracing data doesn't start with its magic number")
	}
	r.CString() // version
	f.bigEndian, f.longSize = r.U8() != 0, 8
	if r.BigEndian = f.bigEndian; r.U8() == 4 {
		f.longSize = 4
	}
	r.Uint(4)     // page size
	for range 2 { // header_page, header_event
		r.CString()
		r.Bytes(r.Uint(8))
	}
	f.readSystem(r, "ftrace")
	for n := r.Uint(4); n > 0 && !r.Bad; n-- {
		f.readSystem(r, string(r.CString()))
	}
	if r.Bad {
		return f, fmt.Errorf("the tracing data is cut short after %d tracepoints", len(f.events))
	}
	r.Bytes(r.Uint(4)) // kallsyms
	f.printkFormats = r.Bytes(r.Uint(4))
	return f, nil
}

func (f *Formats) readSystem(r *binread.Reader, system string) {
	for n := r.Uint(4); n > 0 && !r.Bad; n-- {
		name, rest, _ := bytes.Cut(r.Bytes(r.Uint(8)), []byte("\nID: "))
		number, rest, _ := bytes.Cut(rest, []byte("\n"))
		if id, err := strconv.ParseUint(string(number), 10, 64); err == nil && len(f.events) < maxEvents {
			f.events[id] = &Event{formats: f, system: system, name: strings.TrimPrefix(string(name), "name: "), source: rest}
		}
	}
}

// Name returns "system:name" for a tracepoint's ID, or "" if it is absent.
func (f *Formats) Name(id uint64) string {
	if f == nil || f.events[id] == nil {
		return ""
	}
	return f.events[id].system + ":" + f.events[id].name
}

// Event returns the tracepoint whose attr has id as its config, or nil if it is absent.
func (f *Formats) Event(id uint64) *Event {
	if f == nil || f.events[id] == nil {
		return nil
	}
	e := f.events[id]
	e.compiled.Do(e.compile)
	return e
}

// constant returns the kernel's constant string at an address.
func (f *Formats) constant(address uint64) (text string, ok bool) {
	f.readConstants.Do(func() {
		f.constants = map[uint64]string{}
		for line := range bytes.Lines(f.printkFormats) {
			number, quoted, _ := strings.Cut(string(line), ` : "`)
			if at, err := strconv.ParseUint(number, 0, 64); err == nil {
				f.constants[at] = strings.TrimSuffix(strings.TrimSuffix(quoted, "\"\n"), `\n`)
			}
		}
	})
	text, ok = f.constants[address]
	return text, ok
}
