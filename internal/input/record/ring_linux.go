package record

import (
	"context"
	"errors"
	"runtime"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"
)

// A ring is the buffer that all events on one CPU write to.
type ring struct {
	owner     *perf.Event
	cpu, size int
	clock     Clock // all that write to a ring must have the same
	record    perf.RawRecord
	// wasFull means that records may have been dropped after the last one read.
	wasFull bool
}

// drain passes on at least the records that were there when it was called. It
// stops after one lap, so that a busy CPU doesn't starve the others.
func (r *ring) drain(take func(*perf.RawRecord) error) error {
	const maxRecordSize = 64 << 10
	read := 0
	for read < r.size && r.owner.HasRecord() {
		if err := r.owner.ReadRawRecord(context.Background(), &r.record); err != nil {
			return err
		}
		if err := take(&r.record); err != nil {
			return err
		}
		read += int(r.record.Header.Size)
		r.wasFull = read > r.size-maxRecordSize
	}
	return nil
}

// unreportedLosses returns the count of dropped records that the kernel still
// holds. It tells that count only ahead of the next record, and at the end none
// comes. So a thread goes to the ring's CPU and provokes one.
func (r *ring) unreportedLosses() (count uint64, err error) {
	if !r.wasFull {
		return 0, nil
	}
	provoked := make(chan error)
	go func() {
		runtime.LockOSThread() // never undone, so that no other goroutine gets the pinned thread
		provoked <- r.provokeRecord()
	}()
	if err := <-provoked; err != nil {
		return 0, err
	}
	err = r.drain(func(record *perf.RawRecord) error {
		if record.Header.Type == unix.PERF_RECORD_LOST {
			count += lostCount(record.Data)
		}
		return nil
	})
	return count, err
}

func (r *ring) provokeRecord() error {
	if err := moveToCPU(r.cpu); err != nil {
		return err
	}
	event, err := perf.Open(&perf.Attr{
		Type: perf.SoftwareEvent, Config: uint64(perf.Dummy), ClockID: r.clock.id,
		Options: perf.Options{MmapData: true, ExcludeKernel: true, ExcludeHypervisor: true, UseClockID: r.clock.chosen},
	}, perf.CallingThread, r.cpu, nil)
	if err != nil {
		return err
	}
	defer event.Close()
	if err := event.SetOutput(r.owner); err != nil {
		return err
	}
	page, err := unix.Mmap(-1, 0, 1, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	return errors.Join(err, unix.Munmap(page))
}
