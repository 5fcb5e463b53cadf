package dso

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// fileTimeSlack allows for the coarse clocks of file systems and of /proc.
const fileTimeSlack = 2 * time.Second

// A jitPlace is where a map or a dump may be. Such files have no build ID, so
// unless the user named the place, only their age shows whether they are the right ones.
type jitPlace struct {
	path    string
	trusted bool
}

// findJIT finds the perf map or jitdump file of a JIT File, and keeps it open.
func (fd *Finder) findJIT(rec *recording, f *File) (Found, error) {
	if dump, ambiguous := strings.CutSuffix(f.Path, ambiguousSuffix); ambiguous {
		return Found{}, fmt.Errorf("%s: %w", dump, ErrJITClock)
	}
	var failure error
	for _, place := range fd.jitPlaces(rec, f) {
		file, err := mmap.Open(place.path)
		if err != nil {
			if err = notFound(place.path, err); !errors.Is(err, ErrNotFound) {
				failure = cmp.Or(failure, fmt.Errorf("%w: %w", ErrNoJITMap, err))
			}
			continue
		}
		why := fd.whyStale(rec, f, file.Info.ModTime())
		if place.trusted || why == "" {
			file.AllowGrowth()
			fd.keepOpen(file)
			img := Image{place.path, file.Data}
			return Found{Binary: img, Symbols: img}, nil
		}
		_ = file.Close() // only unmaps
		failure = cmp.Or(failure, fmt.Errorf("%s: %w: %s", place.path, ErrNoJITMap, why))
	}
	return Found{}, cmp.Or(failure, fmt.Errorf("%s: %w", f.Path, ErrNoJITMap))
}

func (fd *Finder) jitPlaces(rec *recording, f *File) []jitPlace {
	var places []jitPlace
	if fd.search.SymFS != "" {
		places = append(places, jitPlace{fd.search.local(f.Path), true})
	}
	for _, name := range fd.index.named(path.Base(f.Path)) {
		places = append(places, jitPlace{name, true})
	}
	if fd.search.isOtherMachine() && !jit.IsMap(f.Path) {
		return places // a map's path is made from a PID, but a dump's is the recording's to choose
	}
	if started, running := fd.host.ProcessStart(f.PID); running && fd.host.maybeSameBoot(rec) && !rec.endedBefore(started.Add(-fileTimeSlack)) {
		if name, ok := fd.containerJITPath(f); ok {
			places = append(places, jitPlace{path: name})
		}
	}
	return append(places, jitPlace{path: onThisMachine(f.Path)})
}

// whyStale says why a file that was last written at the given time can't be
// that of f's process, if that can be told. To be newer than the recording is no
// fault: Java writes its map at exit, and node appends for as long as it runs.
func (fd *Finder) whyStale(rec *recording, f *File, written time.Time) string {
	if !fd.host.maybeSameBoot(rec) {
		if jit.IsDump(f.Path) && rec.hostname == fd.host.Name && !rec.endedBefore(written.Add(-fileTimeSlack)) {
			return "" // unlike /tmp, a dump's folder is meant to outlast a boot
		}
		return "the recording is from another host or boot"
	}
	started, running := fd.host.ProcessStart(f.PID)
	isLater := running && rec.endedBefore(started.Add(-fileTimeSlack))
	switch written = written.Add(fileTimeSlack); {
	case isLater && written.After(started):
		return "a later process has that PID"
	case running && !isLater && written.Before(started), written.Before(fd.host.Booted), fd.host.compareTimes(rec, written, f.info.processStarted()) < 0:
		return "it is older than the process"
	}
	return ""
}

// containerJITPath returns where a process with another root or PID namespace has its file.
func (fd *Finder) containerJITPath(f *File) (name string, ok bool) {
	name, root := f.Path, fd.host.ForeignRoot(f.PID)
	// A map's path was made from the outer PID; a dump's is the process's own.
	if inner, nested := fd.host.InnerPID(f.PID); nested && jit.IsMap(name) {
		name, root = "/tmp/perf-"+inner+".map", fd.host.ProcessRoot(f.PID)
	}
	if root == "" {
		return "", false
	}
	return sysroot.Resolve(root, name)
}
