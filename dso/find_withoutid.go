package dso

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// This file decides whether a local file is the one that was mapped, where the
// mapping's record has no build ID to prove it.

// withoutID returns the file that ran, going by its path and its history.
func (s *fileSearch) withoutID(rec *recording) *image {
	s.id = buildID{}
	if s.search.SymFS != "" { // the user vouches for it
		if img := s.first(s.local(s.path), hasCode); img != nil {
			return img
		}
	} else if img := s.sameInode(rec, append(s.inContainers(s.path), s.search.local(s.path))); img != nil {
		return img
	} else if img := s.stillMapped(rec); img != nil {
		return img
	}
	// The user's word counts for more than an unproven file at the right path.
	img, err := s.findByBaseName()
	if err != nil {
		s.failure = err
	}
	if img != nil || err != nil || s.search.SymFS != "" {
		return img
	}
	if img = s.first(s.local(s.path), hasCode); img == nil {
		return nil
	}
	if err := s.checkUnchanged(rec, img); err != nil {
		s.failure = err
		return nil
	}
	return img
}

// sameInode returns the first among names that is the mapped file itself, unchanged.
func (s *fileSearch) sameInode(rec *recording, names []string) *image {
	if !s.file.info.hasInode() {
		return nil
	}
	return s.first(names, func(img *image) bool {
		return hasCode(img) && s.file.info.inode.Matches(img.status().Inode) && s.checkUnchanged(rec, img) == nil
	})
}

// checkUnchanged returns an error if there is a sign that img is not what was mapped.
func (s *fileSearch) checkUnchanged(rec *recording, img *image) error {
	st := img.status()
	switch {
	case s.isAfterMapping(rec, st.Modified),
		s.isAfterMapping(rec, st.Changed) && (s.isOtherInode(rec, st) || !s.wasOnlyLinked(img, st)):
		return fmt.Errorf("%s: %w, which has no build ID for it", img.path, ErrNewer)
	case s.isOtherInode(rec, st):
		return fmt.Errorf("%s: %w, or another file than the one that ran: its inode differs, and no build ID vouches for it", img.path, ErrNewer)
	}
	return nil
}

func (s *fileSearch) isOtherInode(rec *recording, st host.FileStatus) bool {
	return s.file.info.hasInode() && st.RealInode && s.finder.host.recorded(rec) && !s.file.info.inode.Matches(st.Inode)
}

// isAfterMapping reports whether t is surely later than the file's first use. A file
// of perf inject's is younger than every sample, but older than the recording that names it.
func (s *fileSearch) isAfterMapping(rec *recording, t time.Time) bool {
	if s.file.info.isInjected() {
		return rec.endedBefore(t)
	}
	since := rec.firstSample
	if s.file.info != nil && s.file.info.firstMapped != 0 {
		since = s.file.info.firstMapped
	}
	return rec.endedBefore(t) || s.finder.host.compareTimes(rec, t, since) > 0
}

// wasOnlyLinked reports whether a new hard link, such as perf's cache and cargo
// make, explains a change that left the time of modification alone.
func (s *fileSearch) wasOnlyLinked(img *image, st host.FileStatus) bool {
	if !st.HardLinked {
		return false
	}
	cached := false
	folder := sysroot.Join(s.search.CacheDir, s.path)
	entries, _ := os.ReadDir(folder) // one for each ID that the path has had, if any
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(folder, entry.Name(), "elf")); err == nil && os.SameFile(info, img.file.Info) {
			if !slices.Contains(buildID{raw: img.id}.hexForms(), entry.Name()) {
				return false // overwritten in place since it was linked
			}
			cached = true
		}
	}
	return cached || s.file.info.hasInode() && s.file.info.inode.Matches(st.Inode)
}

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
	// A binary path may well hold the replacement, and then its word is not enough.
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

// findByBaseName returns the file under the binary paths that has the recorded base
// name. Of several, that is the one whose path ends most like the recorded one.
func (s *fileSearch) findByBaseName() (*image, error) {
	recorded := strings.TrimSuffix(s.path, deletedSuffix)
	var best []*image
	longest := 0
	for _, name := range s.finder.index.named(path.Base(recorded)) {
		img := s.open(name)
		if img == nil {
			continue
		}
		tail := sharedTail(recorded, name)
		if hasCode(img) {
			tail += len(recorded) // a debug file alone is the last resort
		}
		if tail > longest {
			best, longest = nil, tail
		}
		if tail == longest {
			best = append(best, img)
		}
	}
	if len(best) == 0 {
		return nil, nil
	}
	if i := slices.IndexFunc(best, func(img *image) bool { return !img.isSameBuild(best[0]) }); i > 0 {
		return nil, fmt.Errorf("%s: %w: with no build ID its name is ambiguous between %s and %s",
			s.path, ErrNotFound, best[0].path, best[i].path)
	}
	return best[0], nil
}

// sharedTail counts the last elements that a recorded path and a local one have in common.
func sharedTail(recorded, local string) int {
	a, b := strings.Split(recorded, "/"), strings.Split(local, string(os.PathSeparator))
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
