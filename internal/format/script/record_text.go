package script

import (
	"encoding/binary"
	"fmt"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
)

// A recordBody reads the fields that perf_event_open(2) gives a record. Those past its end are 0.
type recordBody struct {
	data  []byte
	order binary.ByteOrder
}

func bodyOf(r *perfdata.Other, h *perfdata.Header) recordBody {
	if h.BigEndian {
		return recordBody{r.Body, binary.BigEndian}
	}
	return recordBody{r.Body, binary.LittleEndian}
}

func (r recordBody) at(offset int) []byte {
	var padded [8]byte
	copy(padded[:], r.data[min(offset, len(r.data)):])
	return padded[:]
}

func (r recordBody) u16(offset int) uint16 { return r.order.Uint16(r.at(offset)) }
func (r recordBody) u32(offset int) uint32 { return r.order.Uint32(r.at(offset)) }
func (r recordBody) u64(offset int) uint64 { return r.order.Uint64(r.at(offset)) }

// AppendRecord appends what follows a record's type in its line, which is nothing for a type that it doesn't know.
func AppendRecord(b []byte, other *perfdata.Other, h *perfdata.Header) []byte {
	body := bodyOf(other, h)
	switch r := other.Decoded.(type) {
	case *perfdata.Comm:
		if r.Exec {
			b = append(b, " exec"...)
		}
		return fmt.Appendf(b, ": %s:%d/%d", printable.String(r.Name), r.PID, r.TID)
	case *perfdata.Fork:
		return fmt.Appendf(b, "(%d:%d):(%d:%d)", r.PID, r.TID, r.ParentPID, r.ParentTID)
	case *perfdata.Exit:
		return fmt.Appendf(b, "(%d:%d):(%d:%d)", r.PID, r.TID, r.ParentPID, r.ParentTID)
	case *perfdata.Mmap:
		return appendMmap(b, r, other.Type, body)
	case *perfdata.Switch:
		return appendSwitch(b, r)
	case *perfdata.Lost:
		return fmt.Appendf(b, " lost %d", r.Count)
	case *perfdata.Cgroup:
		return fmt.Appendf(b, " cgroup: %d %s", r.ID, printable.String(r.Path))
	case *perfdata.KSymbol:
		return fmt.Appendf(b, " addr %x len %d type %d flags %#x name %s", uint64(r.Start), r.Size, body.u16(12), body.u16(14), printable.String(r.Name))
	}
	switch other.Type {
	case typeNamespaces:
		return appendNamespaces(b, body)
	case typeBPFEvent:
		return fmt.Appendf(b, " type %d, flags %d, id %d", body.u16(0), body.u16(2), body.u32(4))
	case typeTextPoke:
		return fmt.Appendf(b, " %x old len %d new len %d", body.u64(0), body.u16(8), body.u16(10))
	}
	return b
}

func appendMmap(b []byte, r *perfdata.Mmap, kind perfdata.RecordType, body recordBody) []byte {
	b = fmt.Appendf(b, " %d/%d: [%s(%s) @ %s", r.PID, r.TID, CHex(uint64(r.Start)), CHex(r.Size), CHex(body.u64(24)))
	switch {
	case kind == perfdata.TypeMmap && r.Executable:
		return append(b, "]: x "+printable.String(r.Path)...)
	case kind == perfdata.TypeMmap:
		return append(b, "]: r "+printable.String(r.Path)...)
	case r.BuildID != "":
		b = fmt.Appendf(b, " <%v>", r.BuildID)
	default:
		b = fmt.Appendf(b, " %02x:%02x %d %d", r.Device>>32, uint32(r.Device), r.Inode, r.Generation)
	}
	return fmt.Appendf(b, "]: %s %s", body.permissions(), printable.String(r.Path))
}

// Permissions returns those of a record of a mapping, as /proc/PID/maps spells them.
func Permissions(r *perfdata.Other, h *perfdata.Header) string {
	if r.Type == perfdata.TypeMmap2 {
		return bodyOf(r, h).permissions()
	}
	if m, ok := r.Decoded.(*perfdata.Mmap); ok && m.Executable { // the older record tells no more
		return "r-xp"
	}
	return "r--p"
}

// permissions reads those of an MMAP2 record.
func (r recordBody) permissions() string {
	const mapShared = 1
	protection, letters := r.u32(56), []byte("---p")
	for bit, letter := range []byte("rwx") {
		if protection>>bit&1 != 0 {
			letters[bit] = letter
		}
	}
	if r.u32(60)&mapShared != 0 {
		letters[3] = 's'
	}
	return string(letters)
}

// CHex is C's %#x, which gives 0 no prefix.
func CHex(n uint64) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("%#x", n)
}

func appendSwitch(b []byte, r *perfdata.Switch) []byte {
	direction, other := "IN", "prev"
	if r.Out {
		direction, other = "OUT", "next"
	}
	if r.Out && r.Preempted {
		direction += " preempt"
	}
	if b = fmt.Appendf(b, " %-11s", direction); r.CPUWide {
		b = fmt.Appendf(b, "  %s pid/tid: %5d/%-5d", other, r.OtherPID, r.OtherTID)
	}
	return b
}

func appendNamespaces(b []byte, body recordBody) []byte {
	names := []string{"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"}
	count := int(min(body.u64(8), uint64(len(body.data)/16)))
	b = fmt.Appendf(b, " %d/%d - nr_namespaces: %d\n\t\t[", int32(body.u32(0)), int32(body.u32(4)), count)
	for i := range count {
		if i > 0 {
			b = append(b, ", "...)
		}
		if i > 0 && i%4 == 0 {
			b = append(b, "\n\t\t "...)
		}
		name := "UNKNOWN"
		if i < len(names) {
			name = names[i]
		}
		b = fmt.Appendf(b, "%d/%s: %d/%s", i, name, body.u64(16+16*i), CHex(body.u64(24+16*i)))
	}
	return append(b, ']')
}
