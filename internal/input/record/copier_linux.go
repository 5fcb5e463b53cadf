package record

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/perfdata"
)

// A copier moves records from the rings to a recording.
type copier struct {
	*eventSet
	header *perfdata.Header
	out    *perfdata.Writer
	files  buildIDs
	record perfdata.Other
	result Result
	lost   uint64

	lastRound    time.Time
	wroteInRound bool // records were written since then
}

// maxWriteDelay is how long a record may take from getting its time to being in
// its ring. That is microseconds, unless the host stops a virtual CPU.
const maxWriteDelay = 100 * time.Millisecond

// copyUntil copies until stop can be read, or all sampled threads have ended.
func (c *copier) copyUntil(stop *os.File) error {
	const timeoutMS = 1000 // so that rings which fill slowly are copied too
	waits := []unix.PollFd{{Fd: int32(stop.Fd()), Events: unix.POLLIN}}
	for _, t := range c.trackers {
		waits = append(waits, unix.PollFd{Fd: int32(t), Events: unix.POLLIN})
	}
	for len(waits) > 1 {
		if _, err := unix.Poll(waits, timeoutMS); err != nil && !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("poll", err)
		}
		if waits[0].Revents != 0 {
			break
		}
		waits = slices.DeleteFunc(waits, func(w unix.PollFd) bool { return w.Revents&^unix.POLLIN != 0 })
		if err := c.drainRings(); err != nil {
			return err
		}
	}
	return nil
}

// drainRings empties each ring. It ends a round only if all that is older than the
// last round's end had reached the rings when it began. Thus nothing that
// follows can be older than anything in that last round.
func (c *copier) drainRings() error {
	roundIsDue := time.Since(c.lastRound) >= maxWriteDelay
	for _, r := range c.rings {
		if err := r.drain(c.copy); err != nil {
			return err
		}
	}
	if !roundIsDue || !c.wroteInRound {
		return nil
	}
	c.lastRound, c.wroteInRound = time.Now(), false
	return c.out.Write(&perfdata.Round{})
}

func (c *copier) copy(raw *perf.RawRecord) error {
	switch raw.Header.Type {
	case unix.PERF_RECORD_SAMPLE:
		c.countSample(raw.Data)
	case unix.PERF_RECORD_MMAP2:
		c.files.addRaw(raw.Header.Misc, raw.Data)
	case unix.PERF_RECORD_LOST:
		c.lost += lostCount(raw.Data)
	case unix.PERF_RECORD_THROTTLE:
		c.result.Throttled = true
	}
	c.wroteInRound = true
	c.record = perfdata.Other{Type: perfdata.RecordType(raw.Header.Type), Misc: raw.Header.Misc, Body: raw.Data}
	return c.out.Write(&c.record)
}

func lostCount(body []byte) uint64 { return binary.NativeEndian.Uint64(body[8:]) }

func (c *copier) countSample(body []byte) {
	if len(c.events) > 1 {
		body = body[8:] // the identifier
	}
	h, when := c.header, binary.NativeEndian.Uint64(body[16:]) // after the IP, PID and TID
	h.FirstSample, h.LastSample = min(cmp.Or(h.FirstSample, when), when), max(h.LastSample, when)
	c.result.Samples++
}

// writeSynthesized writes the records that describe what ran before the recording began.
func (c *copier) writeSynthesized(records []perfdata.Record) error {
	for _, record := range records {
		if m, ok := record.(*perfdata.Mmap); ok && m.Mode == perfdata.ModeUser {
			c.files.add(m.Path, m.BuildID)
		}
		if err := c.out.Write(record); err != nil {
			return err
		}
	}
	return nil
}

// finish stops the events and completes the recording.
func (c *copier) finish() error {
	if err := cmp.Or(c.each(eventFD.Disable), c.drainRings()); err != nil {
		return err
	}
	if err := c.countLosses(); err != nil {
		return err
	}
	c.header.BuildIDs = append(c.header.BuildIDs, c.files.table()...)
	return c.out.Close()
}

func (c *copier) countLosses() error {
	for _, r := range c.rings {
		count, err := r.unreportedLosses()
		if err != nil {
			c.result.MoreLost = true
		}
		if c.lost += count; count > 0 {
			if err := c.out.Write(&perfdata.Lost{Count: count}); err != nil {
				return err
			}
		}
	}
	for _, t := range c.trackers {
		c.result.LostOthers += t.lost()
	}
	if c.lost <= c.result.LostOthers {
		return nil
	}
	c.result.LostSamples = c.lost - c.result.LostOthers
	return c.out.Write(&perfdata.Lost{Count: c.result.LostSamples, Samples: true})
}
