package dso

import (
	"cmp"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/perfdata"
)

// A mappingInfo is what a recording tells about a File beyond its name and ID.
// A Finder needs it to tell the file from others at the same path. It may be nil.
type mappingInfo struct {
	inode       host.Inode
	firstMapped uint64    // 0 if before the recording
	injected    bool      // perf inject made the file, after the last sample
	executable  bool      // it has been mapped as code; only the Timeline looks at this
	extension   extension // of an Anon file

	mu           sync.Mutex
	pids         []int32 // the first processes to map it, and the latest
	processStart uint64  // for JIT code, the time of the fork or exec; 0 if unknown
}

func inodeOf(r *perfdata.Mmap) host.Inode {
	return host.Inode{Number: r.Inode, Generation: uint32(r.Generation)}
}

// noteProcessStart keeps the first time that is known.
func (m *mappingInfo) noteProcessStart(time uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.processStart = cmp.Or(m.processStart, time)
}

func (m *mappingInfo) processStarted() uint64 {
	if m == nil {
		return 0
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.processStart
}

func (m *mappingInfo) addProcess(pid int32) {
	const limit = 16
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.Contains(m.pids, pid) {
		return
	}
	if len(m.pids) == limit {
		m.pids = slices.Delete(m.pids, limit/2, limit/2+1)
	}
	m.pids = append(m.pids, pid)
}

func (m *mappingInfo) processes() []int32 {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.pids)
}

func (m *mappingInfo) isInjected() bool { return m != nil && m.injected }

func (m *mappingInfo) hasInode() bool { return m != nil && m.inode.Number != 0 }
