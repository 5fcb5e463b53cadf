package resolve

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// This file decides whether a local file is the one that was mapped, where the
// mapping's record has no build ID to settle that.

// A status is what a file system says about a file.
type status struct {
	inode    inode
	exact    bool      // perf would have recorded the same inode; not so on overlayfs
	modified time.Time // as any program can set it
	changed  time.Time // when its content, links or attributes last really changed
	shared   bool      // it has several hard links
}

// withoutID returns the file that ran, going by its path and its history.
func (fd *finder) withoutID(rec *recording) *image {
	fd.id = buildID{}
	if fd.search.SymFS != "" { // the user vouches for it
		if img := fd.first(fd.local(fd.path), hasCode); img != nil {
			return img
		}
	} else if img := fd.sameInode(rec, append(fd.rooted(fd.path), fd.search.local(fd.path))); img != nil {
		return img
	}
	// The user's word counts for more than an unproven file at the right path.
	img, err := fd.namesake()
	if err != nil {
		fd.failure = err
	}
	if img != nil || err != nil || fd.search.SymFS != "" {
		return img
	}
	if img = fd.first(fd.local(fd.path), hasCode); img == nil {
		return nil
	}
	if err := fd.checkUnchanged(rec, img); err != nil {
		fd.failure = err
		return nil
	}
	return img
}

// sameInode returns the first among names that is the mapped file itself, unchanged.
func (fd *finder) sameInode(rec *recording, names []string) *image {
	if !useOf(fd.file).hasInode() {
		return nil
	}
	return fd.first(names, func(img *image) bool {
		return hasCode(img) && useOf(fd.file).inode.mayBe(img.status().inode) && fd.checkUnchanged(rec, img) == nil
	})
}

// checkUnchanged returns an error if there is a sign that img is not what was mapped.
func (fd *finder) checkUnchanged(rec *recording, img *image) error {
	st := img.status()
	switch {
	case fd.isAfterMapping(rec, st.modified),
		fd.isAfterMapping(rec, st.changed) && (fd.isOtherInode(rec, st) || !fd.wasOnlyLinked(img, st)):
		return fmt.Errorf("%s: %w, which has no build ID for it", img.path, dso.ErrNewer)
	case fd.isOtherInode(rec, st):
		return fmt.Errorf("%s: %w, or another file than the one that ran: its inode differs, and no build ID vouches for it", img.path, dso.ErrNewer)
	}
	return nil
}

func (fd *finder) isOtherInode(rec *recording, st status) bool {
	return useOf(fd.file).hasInode() && st.exact && fd.resolver.host.made(rec) && !useOf(fd.file).inode.mayBe(st.inode)
}

// isAfterMapping reports whether t is surely later than the file's first use.
func (fd *finder) isAfterMapping(rec *recording, t time.Time) bool {
	since := rec.firstSample
	if useOf(fd.file) != nil && useOf(fd.file).since != 0 {
		since = useOf(fd.file).since
	}
	return rec.predates(t) || fd.resolver.clock.isAfter(rec, t, since)
}

// wasOnlyLinked reports whether a new hard link, such as perf's cache and cargo
// make, explains a change that left the time of modification alone.
func (fd *finder) wasOnlyLinked(img *image, st status) bool {
	if !st.shared {
		return false
	}
	cached := false
	folder := sysroot.Join(fd.search.CacheDir, fd.path)
	entries, _ := os.ReadDir(folder) // one for each ID that the path has had, if any
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(folder, entry.Name(), "elf")); err == nil && os.SameFile(info, img.file.Info) {
			if !slices.Contains(buildID{raw: img.id}.spellings(), entry.Name()) {
				return false // overwritten in place since it was linked
			}
			cached = true
		}
	}
	return cached || useOf(fd.file).hasInode() && useOf(fd.file).inode.mayBe(st.inode)
}

// byListedID returns the file with the ID that the header lists for its path.
// perf reads those IDs as it exits, from whichever file has the path by then.
func (fd *finder) byListedID(rec *recording) *image {
	if !useOf(fd.file).hasInode() {
		return fd.byID()
	}
	listed := fd.id
	if img := fd.mappedFile(rec); img != nil {
		return img
	}
	if len(rec.rivals[fd.path]) > 0 {
		fd.failure = fmt.Errorf("%s: %w: the recording lists several build IDs for this path", fd.path, dso.ErrNotFound)
		return fd.vouchedFor()
	}
	fd.id = listed
	img := fd.byID()
	if img == nil || fd.search.SymFS != "" || !fd.isUsurper(rec, img) {
		return img
	}
	fd.failure = fmt.Errorf("%s: %w, or another file than the one that ran: it had the path when the build IDs were read", fd.path, dso.ErrNewer)
	if other := fd.vouchedFor(); other != nil && other.id != img.id {
		return other
	}
	return nil
}

// mappedFile looks for the recorded inode in running containers and, if the
// path has several IDs, among the files with any of them.
func (fd *finder) mappedFile(rec *recording) *image {
	fd.id = buildID{}
	names := fd.rooted(fd.path)
	for _, id := range rec.rivals[fd.path] {
		fd.id = id
		if img := fd.first(slices.Concat(names, fd.usualPlaces()), func(img *image) bool {
			return hasCode(img) && useOf(fd.file).inode.mayBe(img.status().inode)
		}); img != nil {
			return img
		}
	}
	fd.id = buildID{}
	return fd.sameInode(rec, names)
}

// vouchedFor returns the file that the user offers under the recorded name.
func (fd *finder) vouchedFor() *image {
	fd.id = buildID{}
	if fd.search.SymFS != "" {
		return fd.first(fd.local(fd.path), hasCode)
	}
	img, _ := fd.namesake() // the failure so far says more
	return img
}

// isUsurper reports whether img has the listed ID only because it held the path
// at the end. That takes a recording whose times can be set against the file's.
func (fd *finder) isUsurper(rec *recording, img *image) bool {
	clock := fd.resolver.clock
	if !clock.isSureOf(rec) {
		return false
	}
	st := img.status()
	if img.path != fd.search.local(fd.path) { // a copy is made after the last sample
		return fd.isAfterMapping(rec, st.modified) && clock.isBefore(rec, st.modified, rec.lastSample)
	}
	return !rec.predates(st.modified) && fd.isAfterMapping(rec, st.modified) ||
		!rec.predates(st.changed) && fd.isOtherInode(rec, st)
}

// made reports whether rec seems to be from this machine.
func (h *host) made(rec *recording) bool {
	return h.name != "" && rec.hostname == h.name
}
