// Package procmaps reads the mappings of a live process, and opens the files
// behind them. Throughout, a pid of 0 means this process. Except for [Parse],
// the functions need Linux, and elsewhere return [errors.ErrUnsupported].
package procmaps

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/perfrep/perfrep/internal/addr"
)

// The reasons why a process can't be read. An error wraps at most one of them.
var (
	ErrGone   = errors.New("no such process")
	ErrZombie = errors.New("has no memory: it has exited, or is a kernel thread")
	ErrDenied = fmt.Errorf("%w: it is another user's, or not dumpable; run as its user, or with CAP_SYS_PTRACE", fs.ErrPermission)
)

// The reasons why a mapping's file can't be opened, besides the system's own.
var (
	ErrNoFile      = errors.New("not a regular file")
	ErrUnreachable = errors.New("deleted or replaced; reading it takes CAP_CHECKPOINT_RESTORE")
)

// VDSO is the Path of the kernel's library in a process.
const VDSO = "[vdso]"

// A Mapping is a range of addresses with one source and one protection.
type Mapping struct {
	Start, End                addr.Virtual // End is excluded
	Offset                    addr.Offset  // of Start
	Read, Write, Exec, Shared bool
	Device, Inode             uint64 // Device is major<<32|minor

	// Path is as the maps file gives it: with " (deleted)" after a file that has
	// lost its name, \012 for a newline, and in brackets for the kernel's own names.
	Path string
}

const (
	deletedSuffix  = " (deleted)"
	escapedNewline = `\012`
)

// Contains reports whether address is within m.
func (m *Mapping) Contains(address addr.Virtual) bool { return m.Start <= address && address < m.End }

// OffsetOf returns the offset of an address that is within m.
func (m *Mapping) OffsetOf(address addr.Virtual) addr.Offset {
	return m.Offset + addr.Offset(address-m.Start)
}

// HasFile reports whether m shows a file that has or had a name. The kernel
// backs shared anonymous memory with files too, but those don't count.
func (m *Mapping) HasFile() bool {
	name, deleted := strings.CutSuffix(m.Path, deletedSuffix)
	anonymous := name == "/dev/zero" || deleted && (name == "/anon_hugepage" || strings.HasPrefix(name, "/SYSV"))
	return strings.HasPrefix(name, "/") && !anonymous
}

// Name returns the path that m's file has or had, without the kernel's marks.
// A name that itself looks like one of those marks can't be told from it.
func (m *Mapping) Name() (name string, deleted bool) {
	name, deleted = strings.CutSuffix(m.Path, deletedSuffix)
	return strings.ReplaceAll(name, escapedNewline, "\n"), deleted
}

// Find returns the one of some mappings, in order of address, that contains address, or nil.
func Find(mappings []Mapping, address addr.Virtual) *Mapping {
	low, high := 0, len(mappings)
	for low < high {
		switch middle := int(uint(low+high) / 2); {
		case address < mappings[middle].Start:
			high = middle
		case address >= mappings[middle].End:
			low = middle + 1
		default:
			return &mappings[middle]
		}
	}
	return nil
}
