package perfdata

import (
	"encoding/hex"
	"time"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/text/enum"
)

// An Address is a virtual address in a process or in the kernel: a uint64 with a
// type of its own, which the Address of every other package shares.
type Address = addr.Virtual

// A Header is what a recording says about itself. Fields are zero where it is
// silent. A pipe states its header in records, so there the Header is complete
// only after the last one.
type Header struct {
	Events   []*Event
	Groups   []Group
	BuildIDs []FileID

	Pipe      bool      // written as a stream, not as a seekable file
	BigEndian bool      // the byte order of the recording machine
	Modified  time.Time // when the file was last written; zero for a stream
	Dir       string    // the folder, for a recording that is one

	Hostname    string
	OSRelease   string // as uname -r
	PerfVersion string
	Arch        string // as uname -m
	CPUDesc     string
	CPUID       string
	CPUsOnline  int
	CPUsPresent int
	MemoryKB    uint64
	Cmdline     []string
	PMUs        []PMU
	BranchDepth int // how many branches the CPU keeps; 0 if unknown

	// CPUs has an entry for each of CPUsPresent, by its number, or none.
	CPUs      []CPUTopology
	Siblings  Siblings
	NUMANodes []NUMANode
	Caches    []Cache

	// FirstSample and LastSample are times in nanoseconds on the recording's clock.
	FirstSample, LastSample uint64

	// ClockWall and ClockTime are one instant, on the wall clock and on the recording's.
	ClockWall time.Time
	ClockTime uint64

	// ZstdLevel is nonzero when the records are compressed.
	ZstdLevel int

	// TracingData describes the tracepoints among the events, in version 6 of
	// trace-cmd.dat(5). It never changes. The [Writer] leaves it out: see
	// [Writer.WriteTracingData].
	TracingData []byte

	// Embedded and Kallsyms, a copy of /proc/kallsyms, are the symbols that
	// simpleperf stores. They never change, and the [Writer] leaves them out.
	Embedded []EmbeddedFile
	Kallsyms []byte
}

// A Group is a run of events that were scheduled together.
type Group struct {
	Name   string // empty when the user gave none
	Leader int    // index in [Header.Events]
	Size   int    // counts the leader
}

// A PMU names a value of [Event.Type].
type PMU struct {
	Type uint32
	Name string
}

// A FileID is an entry of the recording's table of build IDs.
type FileID struct {
	Path    string
	BuildID BuildID
	Mode    CPUMode
	// Padded means that the recorder didn't state the ID's length, and filled
	// a shorter one up to 20 bytes with zeros.
	Padded bool
}

// A BuildID holds the raw bytes of an ELF file's GNU build ID note.
type BuildID string

// String returns the ID in hexadecimal.
func (id BuildID) String() string { return hex.EncodeToString([]byte(id)) }

// CPUMode is the privilege level that a record refers to.
type CPUMode uint8

// The values of CPUMode.
const (
	ModeUnknown CPUMode = iota
	ModeKernel
	ModeUser
	ModeHypervisor
	ModeGuestKernel
	ModeGuestUser
)

// String returns the mode in words, such as "guest kernel".
func (m CPUMode) String() string {
	return enum.Name(m, "unknown", "kernel", "user", "hypervisor", "guest kernel", "guest user")
}
