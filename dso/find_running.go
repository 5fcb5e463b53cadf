package dso

import (
	"strings"

	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
)

// This file finds a binary through the processes that still have it mapped,
// whatever has become of its path.

// A runningFile is a file that a process has mapped now, under the recorded name.
type runningFile struct {
	pid     int32
	path    string // leads to it, mostly through /proc
	inode   uint64 // as the kernel records it, which on overlayfs is not what stat gives
	deleted bool
}

// running lists such files. PIDs are reused, so the caller must check each.
func (s *fileSearch) running() (files []runningFile) {
	if s.search.isOtherMachine() {
		return nil
	}
	recorded := strings.TrimSuffix(s.file.Path, deletedSuffix)
	for _, pid := range s.file.info.processes() {
		code, _ := s.finder.mappings.Get(pid, func() ([]procmaps.Mapping, error) { return s.finder.host.MappedCode(pid), nil })
		for _, m := range code {
			name, deleted := m.Name()
			if name != recorded {
				continue
			}
			if path, err := procmaps.Path(int(pid), m); err == nil {
				files = append(files, runningFile{pid, path, m.Inode, deleted})
			}
		}
	}
	return files
}

func (s *fileSearch) inRunning() (names []string) {
	for _, f := range s.running() {
		names = append(names, f.path)
	}
	return names
}

// stillMapped returns the recorded inode, if a process has held it unchanged since it was mapped.
func (s *fileSearch) stillMapped(rec *recording) *image {
	h := s.finder.host
	if !s.file.info.hasInode() || !h.recorded(rec) || !h.maybeSameBoot(rec) {
		return nil
	}
	for _, f := range s.running() {
		started, _ := h.ProcessStart(f.pid)
		img := s.open(f.path)
		if img == nil || !hasCode(img) || s.isAfterMapping(rec, started.Add(-host.FileTick)) {
			continue
		}
		st := img.status()
		if !s.file.info.inode.Matches(host.Inode{Number: f.inode, Generation: st.Inode.Generation}) {
			continue
		}
		// The kernel lets nobody write to a running executable. Of another
		// file, removal explains a change that left the time of modification alone.
		if h.Executes(f.pid, img.file.Info) || f.deleted && !s.isAfterMapping(rec, st.Modified) {
			return img
		}
	}
	return nil
}
