package dso

import (
	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/perfdata"
)

// Offset is a position in a [File]; see [Kind] for files that are not on disk.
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

	// Origin is what else the recording tells about a Binary, by which the search
	// can tell it from others of its name. It is opaque, and may be nil.
	Origin any
}
