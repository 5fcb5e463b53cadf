package resolve

import (
	"encoding/binary"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// roughReading takes the monotonic clock for that of samples. They start at
// about the same moment of the boot, and drift apart from then on.
func roughReading() reading {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) != nil {
		return reading{}
	}
	return reading{wall: time.Now().Add(-time.Duration(now.Nano())), slack: 2 * time.Second}
}

// exactReading reads the clock of samples, which no system call tells. It has
// the kernel log this thread's mappings: the first is that of the log itself.
func exactReading() reading {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	attr := unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_DUMMY, Size: unix.PERF_ATTR_SIZE_VER0,
		Sample_type: unix.PERF_SAMPLE_TIME,
		Bits:        unix.PerfBitMmapData | unix.PerfBitSampleIDAll | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
	}
	event, err := unix.PerfEventOpen(&attr, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return reading{}
	}
	defer unix.Close(event)
	page, before := os.Getpagesize(), time.Now()
	ring, err := unix.Mmap(event, 0, 2*page, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return reading{}
	}
	defer func() { _ = unix.Munmap(ring) }()
	slack := fileTick + time.Since(before)

	const sizeAt, timeSize = 6, 8
	record := ring[page:]
	size := int(binary.NativeEndian.Uint16(record[sizeAt:]))
	if size < timeSize || size > len(record) {
		return reading{}
	}
	return reading{before, binary.NativeEndian.Uint64(record[size-timeSize:]), slack}
}
