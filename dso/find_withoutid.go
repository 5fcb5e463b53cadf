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
	// A file under the binary paths is preferred to an unproven one at the recorded path.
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
