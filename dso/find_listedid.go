package dso

import (
	"fmt"
	"slices"
)

// This file checks the build ID that the header lists for a path, which may be that of a later file.

// byListedID returns the file with the ID that the header lists for its path.
// perf reads those IDs as it exits, from whichever file has the path by then.
func (s *fileSearch) byListedID(rec *recording) *image {
	if !s.file.info.hasInode() {
		return s.byID()
	}
	listed := s.id
	if img := s.mappedFile(rec); img != nil {
		return img
	}
	if len(rec.conflicting[s.path]) > 0 {
		s.failure = fmt.Errorf("%s: %w: the recording lists several build IDs for this path", s.path, ErrNotFound)
		return s.userSupplied()
	}
	s.id = listed
	img := s.byID()
	if img != nil && (s.search.SymFS != "" || !s.replacedDuringRecording(rec, img)) {
		return img
	}
	// The mapped file itself settles it, if perf's cache has a link to it or a process still has it.
	if linked := s.first(s.search.cached(listed, "elf"), func(cached *image) bool {
		st := cached.status()
		return s.file.info.inode.Matches(st.Inode) && !s.isAfterMapping(rec, st.Modified)
	}); linked != nil {
		return linked
	}
	s.id = buildID{}
	if running := s.stillMapped(rec); running != nil {
		return running
	}
	if img == nil {
		return nil
	}
	s.failure = fmt.Errorf("%s: %w, or another file than the one that ran: it had the path when the build IDs were read", s.path, ErrNewer)
	// A binary path may hold the replacement too, so its file needs the same check.
	if other := s.userSupplied(); other != nil && (other.id != img.id || !s.replacedWhileSampled(rec, other)) {
		return other
	}
	return nil
}

// replacedWhileSampled reports whether img changed after the mapping, and perhaps before the last sample.
func (s *fileSearch) replacedWhileSampled(rec *recording, img *image) bool {
	changed := img.status().Changed
	return s.isAfterMapping(rec, changed) && s.finder.host.compareTimes(rec, changed, rec.lastSample) <= 0
}

// mappedFile looks for the recorded inode in running containers and, if the
// path has several IDs, among the files with any of them.
func (s *fileSearch) mappedFile(rec *recording) *image {
	s.id = buildID{}
	names := s.inContainers(s.path)
	for _, id := range rec.conflicting[s.path] {
		s.id = id
		if img := s.first(slices.Concat(names, s.usualPlaces()), func(img *image) bool {
			return hasCode(img) && s.file.info.inode.Matches(img.status().Inode)
		}); img != nil {
			return img
		}
	}
	s.id = buildID{}
	return s.sameInode(rec, names)
}

// userSupplied returns the file that the user offers under the recorded name.
func (s *fileSearch) userSupplied() *image {
	s.id = buildID{}
	if s.search.SymFS != "" {
		return s.first(s.local(s.path), hasCode)
	}
	img, _ := s.findByBaseName() // the failure so far says more
	return img
}

// replacedDuringRecording reports whether img has the listed ID only because it held the path
// at the end. That takes a recording whose times can be set against the file's.
func (s *fileSearch) replacedDuringRecording(rec *recording, img *image) bool {
	h := s.finder.host
	if !h.isOriginal(rec) {
		return false
	}
	st := img.status()
	if img.path != s.search.local(s.path) { // a copy is made after the last sample
		return s.isAfterMapping(rec, st.Modified) && h.compareTimes(rec, st.Modified, rec.lastSample) < 0
	}
	return !rec.endedBefore(st.Modified) && s.isAfterMapping(rec, st.Modified) ||
		!rec.endedBefore(st.Changed) && s.isOtherInode(rec, st)
}
