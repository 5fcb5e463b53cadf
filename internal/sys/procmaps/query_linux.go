package procmaps

import (
	"errors"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/addr"
)

// procmapQuery is the kernel's struct procmap_query, from linux/fs.h.
type procmapQuery struct {
	size, queryFlags, queryAddress uint64
	start, end, flags, pageSize    uint64
	offset, inode                  uint64
	major, minor                   uint32
	nameSize, buildIDSize          uint32
	nameAddress, buildIDAddress    uint64
}

// The bits of procmapQuery.flags.
const (
	vmaReadable = 1 << iota
	vmaWritable
	vmaExecutable
	vmaShared
)

// queryRequest is PROCMAP_QUERY: _IOWR('f', 17, struct procmap_query). The bits
// for "read and write" come out the same on every architecture.
const queryRequest = 3<<30 | unsafe.Sizeof(procmapQuery{})<<16 | 'f'<<8 | 17

// A Querier finds single mappings by the PROCMAP_QUERY ioctl of Linux 6.11, which
// spares the kernel printing them all. Where that fails it reads the maps file,
// once. It is for one goroutine and a short time: it doesn't follow an exec.
type Querier struct {
	pid, fd int
	request uintptr
	all     []Mapping // set once the ioctl has failed
	name    *nameBuffer
}

// NewQuerier returns a Querier for a process, which the caller must close.
func NewQuerier(pid int) (*Querier, error) {
	q := &Querier{pid: pid, request: queryRequest, name: nameBuffers.Get().(*nameBuffer)}
	var err error
	if q.fd, err = open(folder(pid)+"/maps", unix.O_RDONLY); err != nil {
		if q.all, err = Read(pid); err != nil { // which tries harder, and knows why
			return nil, err
		}
	}
	return q, nil
}

// Close releases q.
func (q *Querier) Close() {
	if q.fd >= 0 {
		_ = unix.Close(q.fd) // nothing was written
	}
	nameBuffers.Put(q.name)
}

// Find returns the mapping that contains address, if there is one.
func (q *Querier) Find(address addr.Virtual) (m Mapping, found bool, err error) {
	if q.all == nil {
		m, err = q.ask(address)
		// The ioctl misses [vsyscall], which lies in the kernel's half.
		if err == nil || errors.Is(err, unix.ENOENT) && address>>63 == 0 {
			return m, err == nil, nil
		}
		// An old kernel, a sandbox, an overlong path, an exit: the file copes or tells.
		if q.all, err = Read(q.pid); err != nil {
			return Mapping{}, false, err
		}
	}
	if m := Find(q.all, address); m != nil {
		return *m, true, nil
	}
	return Mapping{}, false, nil
}

func (q *Querier) ask(address addr.Virtual) (Mapping, error) {
	query := procmapQuery{
		size: uint64(unsafe.Sizeof(procmapQuery{})), queryAddress: uint64(address),
		nameSize: uint32(len(q.name)), nameAddress: uint64(uintptr(unsafe.Pointer(q.name))),
	}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(q.fd), q.request, uintptr(unsafe.Pointer(&query))); errno != 0 {
		return Mapping{}, errno
	}
	name := q.name[:max(query.nameSize, 1)-1] // the size counts a NUL, or is 0
	return Mapping{
		Start: addr.Virtual(query.start), End: addr.Virtual(query.end), Offset: addr.Offset(query.offset),
		Read: query.flags&vmaReadable != 0, Write: query.flags&vmaWritable != 0,
		Exec: query.flags&vmaExecutable != 0, Shared: query.flags&vmaShared != 0,
		Device: deviceOf(query.major, query.minor), Inode: query.inode,
		Path: strings.ReplaceAll(string(name), "\n", escapedNewline),
	}, nil
}

// A nameBuffer receives a path. The kernel gets its address as an integer, so
// it must not be on a stack, which can move. The pool ensures that.
type nameBuffer [unix.PathMax]byte

var nameBuffers = sync.Pool{New: func() any { return new(nameBuffer) }}
