package host

import (
	"encoding/binary"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// EstimateSampleClock takes the monotonic clock for that of samples. They start at
// about the same moment of the boot, and drift apart from then on.
func EstimateSampleClock() Reading {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) != nil {
		return Reading{}
	}
	return Reading{Wall: time.Now().Add(-time.Duration(now.Nano())), Slack: 2 * time.Second}
}

// ReadSampleClock reads the clock of samples, which no system call tells. It has
// the kernel log this thread's mappings: the first is that of the log itself.
func ReadSampleClock() Reading {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	attr := unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_DUMMY, Size: unix.PERF_ATTR_SIZE_VER0,
		Sample_type: unix.PERF_SAMPLE_TIME,
		Bits:        unix.PerfBitMmapData | unix.PerfBitSampleIDAll | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
	}
	event, err := unix.PerfEventOpen(&attr, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return Reading{}
	}
	defer unix.Close(event)
	page, before := os.Getpagesize(), time.Now()
	ring, err := unix.Mmap(event, 0, 2*page, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return Reading{}
	}
	defer func() { _ = unix.Munmap(ring) }()
	slack := FileTick + time.Since(before)

	const sizeAt, timeSize = 6, 8
	record := ring[page:]
	size := int(binary.NativeEndian.Uint16(record[sizeAt:]))
	if size < timeSize || size > len(record) {
		return Reading{}
	}
	return Reading{before, binary.NativeEndian.Uint64(record[size-timeSize:]), slack}
}
