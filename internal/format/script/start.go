package script

import (
	"fmt"
	"time"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
)

// A lineStart is what the lines of samples and of other records both begin with.
type lineStart struct {
	comm          string
	pid, tid, cpu int32
	time          uint64
	misc          uint16
	kind          perfdata.RecordType
}

// A threadText is the start of a thread's last line, up to the CPU.
type threadText struct {
	comm     string
	pid, tid int32
	event    *eventText
	text     []byte
}

func (w *textWriter) appendStart(b []byte, event *eventText, line *lineStart) []byte {
	thread := &w.threads[uint8(line.tid)]
	if thread.tid != line.tid || thread.pid != line.pid || thread.event != event || thread.comm != line.comm {
		*thread = threadText{line.comm, line.pid, line.tid, event, appendThread(thread.text[:0], event, line)}
	}
	b = append(b, thread.text...)
	if event.fields.has(fieldCPU) {
		b = appendCPU(b, line.cpu)
	}
	if event.fields.has(fieldMisc) {
		b = fmt.Appendf(b, "%-6s", miscLetters(line.kind, line.misc))
	}
	if event.fields.has(fieldTimeOfDay) {
		h, layout := w.stream.Header(), "2006-01-02 15:04:05.000000 "
		if w.Nanoseconds {
			layout = "2006-01-02 15:04:05.000000000 "
		}
		b = h.ClockWall.Add(time.Duration(line.time-h.ClockTime)).UTC().AppendFormat(b, layout)
	}
	if event.fields.has(fieldTime) {
		b = w.clock.appendTime(b, w.clock.since(w.Times, line.time), w.Nanoseconds)
	}
	return b
}

func appendThread(b []byte, event *eventText, line *lineStart) []byte {
	if width := 16; event.fields.has(fieldComm) {
		if event.withStack {
			width = 0
		}
		b = append(appendRight(b, printable.String(line.comm), width), ' ')
	}
	switch event.fields & (fieldPID | fieldTID) {
	case fieldPID | fieldTID:
		return fmt.Appendf(b, "%7d/%-7d ", line.pid, line.tid)
	case fieldPID:
		return fmt.Appendf(b, "%7d ", line.pid)
	case fieldTID:
		return fmt.Appendf(b, "%7d ", line.tid)
	}
	return b
}

func appendCPU(b []byte, cpu int32) []byte {
	if cpu < 0 || cpu > 999 {
		return fmt.Appendf(b, "[%03d] ", cpu)
	}
	return append(appendFraction(append(b, '['), uint32(cpu), 3), "] "...)
}

// miscLetters spells the bits of a record's header.
func miscLetters(kind perfdata.RecordType, misc uint16) (letters string) {
	const modeBits, marked, preempted = 7, 1 << 13, 1 << 14
	letters = [modeBits + 1]string{perfdata.ModeKernel: "K", perfdata.ModeUser: "U", perfdata.ModeHypervisor: "H",
		perfdata.ModeGuestKernel: "G", perfdata.ModeGuestUser: "g"}[misc&modeBits]
	isSwitch := kind == perfdata.TypeSwitch || kind == perfdata.TypeSwitchCPUWide
	switch {
	case misc&marked == 0:
	case kind == perfdata.TypeMmap || kind == perfdata.TypeMmap2:
		letters += "M"
	case kind == perfdata.TypeComm:
		letters += "E"
	case isSwitch && misc&preempted != 0:
		letters += "Sp"
	case isSwitch:
		letters += "S"
	}
	return letters
}
