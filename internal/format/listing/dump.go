package listing

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strconv"

	"github.com/perfrep/perfrep/internal/format/overview"
	"github.com/perfrep/perfrep/internal/format/script"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
)

// Dump writes every record in the order in which they are stored, and then their
// numbers. The first line of each is that of perf report -D.
func Dump(w io.Writer, r *perfdata.Reader) error {
	out, d := bufio.NewWriterSize(w, 64<<10), dumper{header: r.Header()}
	err := r.Walk(func(record *perfdata.StoredRecord) error {
		d.text = d.text[:0]
		d.addRecord(record)
		_, err := out.Write(d.text)
		return err
	})
	if err == nil {
		_, err = out.WriteString(overview.RecordCounts(r.Counts()))
	}
	return cmp.Or(err, out.Flush())
}

// A dumper makes the text of one record.
type dumper struct {
	header *perfdata.Header
	text   []byte
}

func (d *dumper) printf(format string, args ...any) { d.text = fmt.Appendf(d.text, format, args...) }

func (d *dumper) eventName(event int) string {
	if event < 0 || event >= len(d.header.Events) {
		return "[unknown]"
	}
	return printable.String(d.header.Events[event].Name)
}

func (d *dumper) addRecord(r *perfdata.StoredRecord) {
	if r.CPU >= 0 {
		d.printf("%d ", r.CPU)
	}
	d.printf("%d %#x [%#x]: PERF_RECORD_%v", r.Time, r.Offset, r.Size, r.Type)
	switch record := r.Decoded.(type) {
	case *perfdata.Sample:
		d.addSample(record, r.Misc)
	case *perfdata.Read:
		d.printf(": %d %d %s", record.PID, record.TID, d.eventName(record.Event))
		if i := slices.IndexFunc(record.Counters, func(c perfdata.Counter) bool { return c.Event == record.Event }); i >= 0 {
			d.printf(" %d", record.Counters[i].Value)
		}
		d.printf("\n")
		d.addCounters(record.Counters, record.TimeEnabled, record.TimeRunning)
	case *perfdata.Throttle:
		d.printf(": %s stream %d\n", d.eventName(record.Event), record.Stream)
	case *perfdata.DeferredCallchain:
		d.printf(": %d/%d: %#x\n", record.PID, record.TID, record.Cookie)
		d.addCallchain(record.Callchain)
	default:
		before := len(d.text)
		d.text = script.AppendRecord(d.text, &r.Other, d.header)
		described := len(d.text) > before
		if d.printf("\n"); !described {
			d.addBytes(r.Body)
		}
	}
}

func (d *dumper) addBytes(data []byte) {
	const perLine = 16
	for at := 0; at < len(data); at += perLine {
		d.printf(".  %04x:  % x\n", at, data[at:min(at+perLine, len(data))])
	}
}

func (d *dumper) addSample(s *perfdata.Sample, misc uint16) {
	d.printf("(IP, %#x): %d/%d: %s period: %d addr: %s\n", misc, s.PID, s.TID, script.CHex(uint64(s.IP)), s.Period, script.CHex(uint64(s.Addr)))
	event := d.header.Events[s.Event]
	has := func(field perfdata.SampleField) bool { return event.SampleFields&field != 0 }
	if len(d.header.Events) > 1 {
		d.printf("... event: %s\n", d.eventName(s.Event))
	}
	if has(perfdata.SampleCallchain) {
		d.addCallchain(s.Callchain)
	}
	if has(perfdata.SampleBranchStack) {
		d.addBranches(s)
	}
	d.addRegisters("user", event.UserRegs, s.UserRegs, s.User32)
	d.addRegisters("intr", event.IntrRegs, s.IntrRegs, s.Intr32)
	for _, number := range [...]struct {
		field  perfdata.SampleField
		format string
		value  uint64
	}{
		{perfdata.SampleUserStack, "... ustack: size %d\n", uint64(len(s.UserStack))},
		{perfdata.SampleWeight, "... weight: %d\n", s.Weight},
		{perfdata.SampleDataSrc, " . data_src: %#x\n", s.DataSource},
		{perfdata.SamplePhysAddr, " .. phys_addr: %#x\n", s.PhysAddr},
		{perfdata.SampleDataPageSize, " .. data page size: %d\n", s.DataPageSize},
		{perfdata.SampleCodePageSize, " .. code page size: %d\n", s.CodePageSize},
		{perfdata.SampleTransaction, "... transaction: %x\n", s.Transaction},
		{perfdata.SampleCgroup, "... cgroup: %d\n", s.Cgroup},
		{perfdata.SampleAux, "... aux: size %d\n", uint64(len(s.Aux))},
	} {
		if has(number.field) {
			d.printf(number.format, number.value)
		}
	}
	if has(perfdata.SampleWeightStruct) {
		d.printf("... weight: %d,%#x,%#x\n", s.Weight, s.Weight2, s.Weight3)
	}
	d.addCounters(s.Counters, s.TimeEnabled, s.TimeRunning)
	if has(perfdata.SampleRaw) {
		d.printf("... raw: size %d\n", len(s.Raw))
		d.addBytes(s.Raw)
	}
}

var contextNames = map[perfdata.Address]string{
	perfdata.ContextHypervisor: " (PERF_CONTEXT_HV)", perfdata.ContextKernel: " (PERF_CONTEXT_KERNEL)",
	perfdata.ContextUser: " (PERF_CONTEXT_USER)", perfdata.ContextUserDeferred: " (PERF_CONTEXT_USER_DEFERRED)",
}

func (d *dumper) addCallchain(chain []perfdata.Address) {
	d.printf("... FP chain: nr:%d\n", len(chain))
	b := d.text
	for i, address := range chain { // without fmt, since these are most of the lines
		if b = append(b, "..... "...); i < 10 {
			b = append(b, ' ')
		}
		var word [8]byte
		binary.BigEndian.PutUint64(word[:], uint64(address))
		b = hex.AppendEncode(append(strconv.AppendInt(b, int64(i), 10), ": "...), word[:])
		if address >= perfdata.ContextLowest {
			b = append(b, contextNames[address]...)
		}
		b = append(b, '\n')
	}
	d.text = b
}

func (d *dumper) addBranches(s *perfdata.Sample) {
	d.printf("... branch stack: nr:%d\n", len(s.Branches))
	for i, branch := range s.Branches {
		flags, letters := s.BranchFlags[i], []byte("MPXA") // in the order of the bits
		for bit := range letters {
			if flags>>bit&1 == 0 {
				letters[bit] = '-'
			}
		}
		d.printf("..... %2d: %016x -> %016x %d cycles %s\n", i, uint64(branch.From), uint64(branch.To), flags.Cycles(), letters)
	}
}

func (d *dumper) addRegisters(set string, mask uint64, values []uint64, is32 bool) {
	if len(values) == 0 {
		return
	}
	width := 64
	if is32 {
		width = 32
	}
	d.printf("... %s regs: mask %#x ABI %d-bit\n", set, mask, width)
	for _, value := range values {
		d.printf(".... %-5s 0x%016x\n", script.RegisterName(d.header.Arch, bits.TrailingZeros64(mask)), value)
		mask &= mask - 1
	}
}

func (d *dumper) addCounters(counters []perfdata.Counter, enabled, running uint64) {
	if enabled != 0 {
		d.printf("... time enabled : %d\n... time running : %d\n", enabled, running)
	}
	for _, c := range counters {
		d.printf("... counter: %s, id %d, value %d\n", d.eventName(c.Event), c.ID, c.Value)
	}
}
