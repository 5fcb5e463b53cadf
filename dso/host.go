package dso

import (
	"encoding/binary"
	"math"
	"sync"
	"time"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/perfdata"
)

// A localHost tells whether a recording is from this machine, and if so sets its
// times against those of files.
type localHost struct {
	*host.Host
	kernelID       func() perfdata.BuildID
	vdso           func() (*image, error)
	estimatedClock func() host.Reading
	exactClock     func() host.Reading // costs some milliseconds, and may be forbidden
}

func newLocalHost(h *host.Host) *localHost {
	return &localHost{
		Host:     h,
		kernelID: sync.OnceValue(func() perfdata.BuildID { return noteID(h.KernelNotes()) }),
		vdso: sync.OnceValues(func() (*image, error) {
			data, err := h.VDSO()
			if err != nil {
				return nil, err
			}
			return parseImage(nativeVDSO, data)
		}),
		estimatedClock: sync.OnceValue(host.EstimateSampleClock),
		exactClock:     sync.OnceValue(host.ReadSampleClock),
	}
}

func noteID(notes []byte) perfdata.BuildID {
	return perfdata.BuildID(elffile.NoteBuildID(notes, binary.NativeEndian))
}

// recorded reports whether rec seems to be from this machine.
func (h *localHost) recorded(rec *recording) bool { return h.Name != "" && rec.hostname == h.Name }

// runs reports whether rec, whose kernel has the given ID, was made on the
// kernel build that is running, though perhaps in another boot.
func (h *localHost) runs(rec *recording, id buildID) bool {
	if id.known() {
		return id.matches(h.kernelID())
	}
	return h.Release != "" && rec.release == h.Release && rec.arch == h.Arch
}

// maybeSameBoot is a weak test, for recordings that don't say where the kernel was.
func (h *localHost) maybeSameBoot(rec *recording) bool {
	return (rec.hostname == "" || rec.hostname == h.Name) && !rec.endedBefore(h.Booted)
}

// compareTimes returns +1 if t is surely after rec's time ticks, -1 if surely before, and else 0.
func (h *localHost) compareTimes(rec *recording, t time.Time, ticks uint64) int {
	r := h.clockOf(rec, ticks)
	order := r.Compare(t, ticks)
	if order == 0 && !r.Wall.IsZero() && rec.clock.Wall.IsZero() {
		return h.exactClock().Compare(t, ticks)
	}
	return order
}

// clockOf returns a reading of rec's clock: its own, or else this boot's
// unless something shows that ticks is from another.
func (h *localHost) clockOf(rec *recording, ticks uint64) host.Reading {
	switch {
	case ticks == 0 || ticks > math.MaxInt64:
		return host.Reading{}
	case !rec.clock.Wall.IsZero():
		return rec.clock
	case rec.otherClock || !h.recorded(rec) || rec.release != h.Release || !h.maybeSameBoot(rec):
		return host.Reading{}
	}
	r := h.estimatedClock()
	if earliest, _ := r.Span(ticks); rec.endedBefore(earliest) || earliest.After(time.Now()) {
		return host.Reading{}
	}
	return r
}

// isOriginal reports whether rec was written here just after its last sample,
// which a copy or a recording from another boot is only by chance.
func (h *localHost) isOriginal(rec *recording) bool {
	const exitDelay = 2 * time.Second
	r := h.clockOf(rec, rec.lastSample)
	return h.recorded(rec) && !r.Wall.IsZero() && r.Compare(rec.written.Add(-exitDelay), rec.lastSample) <= 0 && !rec.written.IsZero()
}
