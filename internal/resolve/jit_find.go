package resolve

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// fileTimeSlack allows for the coarse clocks of file systems and of /proc.
const fileTimeSlack = 2 * time.Second

// A jitPlace is where a map or a dump may be. Such files have no build ID, so
// unless the user pointed at the place, only their age speaks for them.
type jitPlace struct {
	path    string
	trusted bool
}

// jitImage finds the map or dump of a JIT File, and keeps it open.
func (r *Resolver) jitImage(f *dso.File) (Image, error) {
	return r.jit.images.get(f, func() (Image, error) {
		rec := r.recording.Load()
		var failure error
		for _, place := range r.jitPlaces(rec, f) {
			file, err := mmap.Open(place.path)
			if err != nil {
				if err = notFound(place.path, err); !errors.Is(err, dso.ErrNotFound) {
					failure = cmp.Or(failure, fmt.Errorf("%w: %w", dso.ErrNoJITMap, err))
				}
				continue
			}
			why := r.whyStale(rec, f, file.Info.ModTime())
			if place.trusted || why == "" {
				file.AllowGrowth()
				r.hold(file)
				return Image{Path: place.path, Data: file.Data}, nil
			}
			_ = file.Close() // only unmaps
			failure = cmp.Or(failure, fmt.Errorf("%s: %w: %s", place.path, dso.ErrNoJITMap, why))
		}
		return Image{}, cmp.Or(failure, fmt.Errorf("%s: %w", f.Path, dso.ErrNoJITMap))
	})
}

func (r *Resolver) jitPlaces(rec *recording, f *dso.File) []jitPlace {
	var places []jitPlace
	if r.search.SymFS != "" {
		places = append(places, jitPlace{r.search.local(f.Path), true})
	}
	for _, name := range r.index.named(path.Base(f.Path)) {
		places = append(places, jitPlace{name, true})
	}
	if r.search.isOtherMachine() && !isJITMap(f.Path) {
		return places // a map's path is made from a PID, but a dump's is the recording's to choose
	}
	if started, running := r.host.processStart(f.PID); running && r.host.upDuring(rec) && !rec.predates(started.Add(-fileTimeSlack)) {
		if name, ok := r.host.containedJITPath(f); ok {
			places = append(places, jitPlace{path: name})
		}
	}
	return append(places, jitPlace{path: onThisMachine(f.Path)})
}

// whyStale says why a file that was last written at the given time can't be
// that of f's process, if that can be told. To be newer than the recording is no
// fault: Java writes its map at exit, and node appends for as long as it runs.
func (r *Resolver) whyStale(rec *recording, f *dso.File, written time.Time) string {
	if !r.host.upDuring(rec) {
		if isJITDump(f.Path) && rec.hostname == r.host.name && !rec.predates(written.Add(-fileTimeSlack)) {
			return "" // unlike /tmp, a dump's folder is meant to outlast a boot
		}
		return "the recording is from another host or boot"
	}
	started, running := r.host.processStart(f.PID)
	isLater := running && rec.predates(started.Add(-fileTimeSlack))
	stored, _ := r.jit.began.Load(f)
	began, _ := stored.(uint64)
	switch written = written.Add(fileTimeSlack); {
	case isLater && written.After(started):
		return "a later process has that PID"
	case running && !isLater && written.Before(started), written.Before(r.host.booted), r.clock.isBefore(rec, written, began):
		return "it is older than the process"
	}
	return ""
}

func (h *host) procPath(pid int32, name string) string {
	return h.path("/proc/" + strconv.Itoa(int(pid)) + "/" + name)
}

// processStart returns when a running process began.
func (h *host) processStart(pid int32) (started time.Time, running bool) {
	const (
		startField = 22 - 3 // proc(5) counts from 1, and the state that follows the name is 3
		tick       = time.Second / 100
	)
	stat, _ := os.ReadFile(h.procPath(pid, "stat")) // absent once the process is gone
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startField {
		return started, false
	}
	ticks, err := strconv.ParseInt(string(fields[startField]), 10, 64)
	return h.booted.Add(time.Duration(ticks) * tick), err == nil
}

// containedJITPath returns where a process with another root or PID namespace has its file.
func (h *host) containedJITPath(f *dso.File) (name string, contained bool) {
	name, root := f.Path, h.foreignRoot(f.PID)
	status, _ := os.ReadFile(h.procPath(f.PID, "status")) // without it, the PID is taken to be the same
	for line := range strings.Lines(string(status)) {
		// A map's path was made from the outer PID; a dump's is the process's own.
		if pids := strings.Fields(line); len(pids) > 2 && pids[0] == "NSpid:" && isJITMap(name) {
			name, root = "/tmp/perf-"+pids[len(pids)-1]+".map", h.procPath(f.PID, "root")
		}
	}
	if root == "" {
		return "", false
	}
	return sysroot.Resolve(root, name)
}
