package dso

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/perfdata"
)

// A recording is what a [Finder] knows of the header. It never changes.
type recording struct {
	ids      map[string]buildID // by path
	kernel   string             // the kernel's key in ids
	release  string
	arch     string
	hostname string
	written  time.Time // zero for a live stream
	kcoreDir string    // empty unless the recording is a folder

	conflicting map[string][]buildID // all IDs of a path that has several

	firstSample, lastSample uint64
	clock                   host.Reading // if the recorder took one
	otherClock              bool         // times are not on the default clock
}

func newRecording(h *perfdata.Header) *recording {
	rec := &recording{
		ids:         make(map[string]buildID, len(h.BuildIDs)),
		kernel:      kernelPath,
		release:     h.OSRelease,
		arch:        h.Arch,
		hostname:    h.Hostname,
		written:     h.Modified,
		conflicting: map[string][]buildID{},

		firstSample: h.FirstSample,
		lastSample:  h.LastSample,
		clock:       host.Reading{Wall: h.ClockWall, Ticks: h.ClockTime, Slack: host.FileTick},
		otherClock:  slices.ContainsFunc(h.Events, func(e *perfdata.Event) bool { return e.Flags&perfdata.FlagUseClockID != 0 }),
	}
	if h.Dir != "" {
		rec.kcoreDir = filepath.Join(h.Dir, "kcore_dir")
	}
	for _, entry := range h.BuildIDs {
		id := buildID{entry.BuildID, entry.Padded}
		if !id.known() || entry.Mode == perfdata.ModeGuestKernel || entry.Mode == perfdata.ModeGuestUser {
			continue
		}
		if before, ok := rec.ids[entry.Path]; ok && indexKey(before.raw) != indexKey(id.raw) {
			rec.conflicting[entry.Path] = append(rec.conflicting[entry.Path], before, id)
		}
		rec.ids[entry.Path] = id
		if entry.Mode == perfdata.ModeKernel && isKernelImage(entry.Path) {
			rec.kernel = entry.Path
		}
	}
	return rec
}

// isKernelImage tells the kernel's entry in a table of build IDs from those of
// its modules. A recorder that found a vmlinux lists the kernel under its path.
func isKernelImage(name string) bool {
	return strings.HasPrefix(name, "[kernel.") || strings.Contains(path.Base(name), "vmlinux")
}

// idOf returns the ID that was recorded for f, if any.
func (rec *recording) idOf(f *File) buildID {
	if id := (buildID{raw: f.BuildID}); id.known() {
		return id
	}
	id, ok := rec.ids[f.Path]
	switch {
	case !ok && f.Kind == Kernel:
		return rec.ids[rec.kernel]
	case !ok && f.Kind == Module:
		return rec.ids[f.Name]
	}
	return id
}

// endedBefore reports whether the recording was over before t.
func (rec *recording) endedBefore(t time.Time) bool {
	return !rec.written.IsZero() && rec.written.Before(t)
}
