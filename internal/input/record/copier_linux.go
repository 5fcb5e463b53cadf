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
	header   *perfdata.Header
	out      *perfdata.Writer
	files    buildIDs
	record   perfdata.Other
	result   Result
	lost     uint64
	schedule schedule
	ownPID   uint32

	offCPU, attached bool

	lastRound    time.Time
	wroteInRound bool // records were written since then
}

// maxWriteDelay is how long a record may take from getting its time to being in
// its ring. That is microseconds, unless the host stops a virtual CPU.
const maxWriteDelay = 100 * time.Millisecond

// copyUntil copies until stop can be read, or all sampled threads have ended.
func (c *copier) copyUntil(stop *os.File) error {
	const longestWait = time.Second // so that rings which fill slowly are copied too
	waits := []unix.PollFd{{Fd: int32(stop.Fd()), Events: unix.POLLIN}}
	for _, leader := range c.leaders {
		fd, err := leader.FD()
		if err != nil {
			return err
		}
		waits = append(waits, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	for len(waits) > 1 {
		if err := c.schedule.apply(c.leaders); err != nil {
			return err
		}
		timeout := unix.NsecToTimespec(int64(c.schedule.untilNext(longestWait)))
		if _, err := unix.Ppoll(waits, &timeout, nil); err != nil && !errors.Is(err, unix.EINTR) {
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
		pid, when := c.origin(raw.Data)
		if pid == c.ownPID { // see [Recorder.openFor]
			return nil
		}
		c.countSample(when)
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

// origin returns a sample's process and time.
func (c *copier) origin(body []byte) (pid uint32, when uint64) {
	if len(c.events) > 1 {
		body = body[8:] // the identifier
	}
	return binary.NativeEndian.Uint32(body[8:]), binary.NativeEndian.Uint64(body[16:]) // after the IP
}

func (c *copier) countSample(when uint64) {
	h := c.header
	h.FirstSample, h.LastSample = min(cmp.Or(h.FirstSample, when), when), max(h.LastSample, when)
	c.result.Samples++
}

// writeSynthesized writes the records that describe what ran before the recording began.
func (c *copier) writeSynthesized(records []perfdata.Record) error {
	for _, record := range records {
		if m, ok := record.(*perfdata.Mmap); ok && m.Executable {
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
	if c.offCPU && (c.attached || c.result.Signal != nil) { // else the command's exit is the end
		if err := c.writeEnd(c.now()); err != nil {
			return err
		}
	}
	if err := cmp.Or(each(c.leaders, (*perf.Event).Disable), each(c.trackers, tracker.Disable), c.drainRings()); err != nil {
		return err
	}
	if err := c.countLosses(); err != nil {
		return err
	}
	if c.lost > 0 {
		c.result.LossRemedy = c.lossRemedy()
	}
	if c.result.Samples+c.result.LostSamples == 0 && !c.offCPU {
		c.result.WhyEmpty = c.whyEmpty()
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
