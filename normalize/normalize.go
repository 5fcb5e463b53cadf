// Package normalize turns addresses in a live process into offsets in files
// that are known by path and build ID. Those outlast the process, so they can
// be given names later and on another machine, by package symbolize.
//
// It needs Linux. Elsewhere its calls fail with [errors.ErrUnsupported].
package normalize

import (
	"errors"
	"fmt"
	"sync"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/internal/text/enum"
	"github.com/perfrep/perfrep/perfdata"
)

// An Address is a virtual address in a process: a uint64 with a type of its own,
// which the Address of every other package shares.
type Address = addr.Virtual

// An Offset is a position in a [File]: a uint64 with a type of its own, which
// the Offset of every other package shares.
type Offset = addr.Offset

// The reasons why a call fails. One that lacks the right to read the process
// wraps [io/fs.ErrPermission].
var (
	ErrUnsorted = errors.New("the addresses are not sorted")
	ErrGone     = procmaps.ErrGone   // there is no such process
	ErrZombie   = procmaps.ErrZombie // it has exited but is still listed, or is a kernel thread
)

// The reasons why an address is [Unknown].
var (
	ErrUnmapped  = errors.New("unmapped")
	ErrAnonymous = errors.New("anonymous")
)

// Kind tells what a [File] is, and so what its offsets mean.
type Kind uint8

// The values of Kind.
const (
	Unknown Kind = iota // no file; offsets are the addresses themselves
	Binary              // a mapped file; offsets are file offsets
	VDSO                // the kernel's library; offsets count from its start
)

// String returns "unknown", "binary" or "vdso".
func (k Kind) String() string { return enum.Name(k, "unknown", "binary", "vdso") }

// A File is what some of the addresses lie in.
type File struct {
	Kind Kind

	// Path is where a Binary is or was, and may be in another mount namespace.
	// For other kinds it is the kernel's label, such as "[heap]", if there is one.
	Path    string
	Deleted bool // Path no longer leads to the Binary

	// BuildID is empty if the file has none, if none was asked for, or if Err is set.
	BuildID perfdata.BuildID

	// Err says why the addresses are Unknown, or why BuildID could not be read.
	Err error
}

// An Output is a normalized address.
type Output struct {
	Offset Offset
	File   int // an index into [Result.Files]
}

// A Result is a batch of normalized addresses.
type Result struct {
	Outputs []Output // one for each address, in their order
	Files   []File   // one for each distinct file, in order of first use
}

// Order is what a caller promises about a batch of addresses.
type Order uint8

// The values of Order.
const (
	AnyOrder Order = iota
	Sorted         // ascending, so each search can begin where the last one ended
)

// BuildIDs says how build IDs are obtained.
type BuildIDs uint8

// The values of BuildIDs.
const (
	ReadBuildIDs  BuildIDs = iota // from the files, in each call
	CacheBuildIDs                 // from the files, and again when one has changed
	NoBuildIDs
)

// Options configure a [Normalizer]. The zero value reads all afresh in each call.
type Options struct {
	BuildIDs BuildIDs

	// CacheMappings keeps a process's mappings, and with CacheBuildIDs the IDs of
	// their files, until [Normalizer.Forget]. Only an address outside all of them
	// is looked up again, so an exec, an munmap or a reused pid goes unnoticed.
	CacheMappings bool

	// Query asks the kernel for just the mappings that are needed, by the
	// PROCMAP_QUERY ioctl. Before Linux 6.11 it has no effect.
	Query bool
}

// A Normalizer normalizes the addresses of any process. It is safe for
// concurrent use, and holds nothing open between calls.
type Normalizer struct {
	options Options
	ids     idCache

	mu        sync.Mutex
	processes map[int]*process
}

// New returns a Normalizer with empty caches.
func New(options Options) *Normalizer { return &Normalizer{options: options} }

// Normalize returns the file and offset of each address in a process, or in this
// one if pid is 0. An address that has no file is no error, and neither is a
// build ID that can't be read: see [File.Err].
func (n *Normalizer) Normalize(pid int, addresses []Address, order Order) (Result, error) {
	result := Result{Outputs: make([]Output, 0, len(addresses))}
	err := n.NormalizeInto(&result, pid, addresses, order)
	return result, err
}

// NormalizeInto is like [Normalizer.Normalize], but overwrites result and reuses
// its slices. If they have room and all is cached, it does not allocate. After
// an error they are empty.
func (n *Normalizer) NormalizeInto(result *Result, pid int, addresses []Address, order Order) error {
	result.empty()
	if order == Sorted {
		if err := checkSorted(addresses); err != nil {
			return err
		}
	}
	p := n.process(pid)
	p.mu.Lock()
	defer p.mu.Unlock()
	b := batch{normalizer: n, process: p, result: result}
	err := b.run(addresses, order)
	if err != nil {
		result.empty()
		n.Forget(pid)
	}
	return err
}

// Forget drops the cached mappings of a process.
func (n *Normalizer) Forget(pid int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.processes, pid)
}

// Clear drops all cached mappings and build IDs.
func (n *Normalizer) Clear() {
	n.ids.reset()
	n.mu.Lock()
	defer n.mu.Unlock()
	n.processes = nil
}

func (n *Normalizer) process(pid int) *process {
	if !n.options.CacheMappings {
		return &process{pid: pid}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.processes[pid]
	if p == nil {
		if n.processes == nil {
			n.processes = map[int]*process{}
		}
		p = &process{pid: pid}
		n.processes[pid] = p
	}
	return p
}

func (r *Result) empty() { r.Outputs, r.Files = r.Outputs[:0], r.Files[:0] }

func checkSorted(addresses []Address) error {
	for i := 1; i < len(addresses); i++ {
		if addresses[i] < addresses[i-1] {
			return fmt.Errorf("%w: %#x, at index %d, follows %#x", ErrUnsorted, addresses[i], i, addresses[i-1])
		}
	}
	return nil
}
