package dso

import (
	"fmt"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/text/enum"
	"github.com/perfrep/perfrep/perfdata"
)

// An Offset is a position in a [File]: a uint64 with a type of its own, which the
// Offset of every other package shares. See [Kind] for files that are not on disk.
type Offset = addr.Offset

// Kind tells what a [File] is, and so what its offsets mean.
type Kind uint8

// The values of Kind.
const (
	Binary Kind = iota // a file mapped by a process; offsets are file offsets
	VDSO               // the kernel's library in a process; offsets count from its start
	JIT                // executable memory with no file; offsets are virtual addresses, or those of the code in a jitdump file
	Anon               // other memory with no file; offsets are virtual addresses
	Kernel             // the kernel proper; offsets are virtual addresses
	Module             // a kernel module; offsets count from Base
	BPF                // code that the kernel announced by name; offsets count from Base
)

// String returns the kind's name in lower case.
func (k Kind) String() string {
	return enum.Name(k, "binary", "vdso", "jit", "anon", "kernel", "module", "bpf")
}

// A File is something that a recording saw mapped, as the recording describes
// it. All mappings of the same thing share one File, which never changes.
type File struct {
	Kind Kind
	Path string // as recorded; for JIT code, the path of its perf map or jitdump file
	Name string // the short name that reports show

	// BuildID is the ID from the mapping's own record. Where that is empty,
	// the recording's header may list one under Path.
	BuildID perfdata.BuildID

	// Base and Size are the recorded extent of a Kernel, Module or BPF file.
	Base perfdata.Address
	Size uint64

	// Anchor is a Kernel's symbol, normally _text, that was at AnchorAddress
	// during the recording. The address is 0 when the kernel kept it secret.
	Anchor        string
	AnchorAddress perfdata.Address

	// PID is the process that made a JIT file's code.
	PID int32

	// Origin is always nil.
	//
	// Deprecated: it carried private state, and was never of use to a caller.
	Origin any

	info *mappingInfo // of a Binary or JIT file from a recording, and see Extends; else nil
}

// Instance tells apart the Binaries of one recording that have the same Path and
// no BuildID, as when a program is rebuilt meanwhile. It is the same in every
// reading of the recording, and empty for other files.
func (f *File) Instance() string {
	if f.BuildID != "" || !f.info.hasInode() {
		return ""
	}
	return fmt.Sprintf("%d.%d@%d", f.info.inode.Number, f.info.inode.Generation, f.info.firstMapped)
}

func (f *File) anchor() symbols.Anchor {
	return symbols.Anchor{Name: f.Anchor, Address: f.AnchorAddress}
}
