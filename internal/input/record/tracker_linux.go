package record

import (
	"encoding/binary"
	"errors"
	"os"
	"unsafe"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"
)

// A tracker is an event that takes no samples, but reports a thread's
// mappings, names and forks. It is opened without go-perf, which can't ask for
// build IDs or for a count of losses.
type tracker int

const bitKSymbol, bitBuildID = 1 << 29, 1 << 34

// trackerAttr returns a tracker whose records end as those of the sampled event do.
func trackerAttr(sampled *perf.Attr, enableOnExec bool) unix.PerfEventAttr {
	return unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_DUMMY, Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})),
		Sample_type: unix.PERF_SAMPLE_TID | unix.PERF_SAMPLE_TIME | bitIf[uint64](sampled.SampleFormat.Identifier, unix.PERF_SAMPLE_IDENTIFIER) |
			bitIf[uint64](sampled.SampleFormat.CPU, unix.PERF_SAMPLE_CPU),
		Read_format: unix.PERF_FORMAT_LOST, Clockid: sampled.ClockID,
		Bits: unix.PerfBitDisabled | unix.PerfBitInherit | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv | unix.PerfBitSampleIDAll |
			unix.PerfBitMmap | unix.PerfBitMmap2 | unix.PerfBitComm | unix.PerfBitCommExec | unix.PerfBitTask | bitKSymbol | bitBuildID |
			bitIf[uint64](enableOnExec, unix.PerfBitEnableOnExec) | bitIf[uint64](sampled.Options.UseClockID, unix.PerfBitUseClockID) |
			bitIf[uint64](sampled.SampleFormat.UserStack, unix.PerfBitMmapData), // perf's unwinders look for a file's first mapping
	}
}

// openTracker drops from attr, newest first, what the kernel is too old for.
func openTracker(attr *unix.PerfEventAttr, tid, cpu int) (tracker, error) {
	for {
		fd, err := unix.PerfEventOpen(attr, tid, cpu, -1, unix.PERF_FLAG_FD_CLOEXEC)
		switch refused := errors.Is(err, unix.EINVAL); {
		case refused && attr.Read_format != 0: // Linux 6.0
			attr.Read_format = 0
		case refused && attr.Bits&bitBuildID != 0: // 5.12
			attr.Bits &^= bitBuildID
		case refused && attr.Bits&bitKSymbol != 0: // 5.1
			attr.Bits &^= bitKSymbol
		default:
			return tracker(fd), os.NewSyscallError("perf_event_open", err)
		}
	}
}

func (t tracker) ioctl(request uint, argument int) error {
	return os.NewSyscallError("ioctl", unix.IoctlSetInt(int(t), request, argument))
}

func (t tracker) Enable() error  { return t.ioctl(unix.PERF_EVENT_IOC_ENABLE, 0) }
func (t tracker) Disable() error { return t.ioctl(unix.PERF_EVENT_IOC_DISABLE, 0) }
func (t tracker) Close() error   { return unix.Close(int(t)) }

func (t tracker) SetOutput(ring *perf.Event) error {
	fd, err := ring.FD()
	if err != nil {
		return err
	}
	return t.ioctl(unix.PERF_EVENT_IOC_SET_OUTPUT, fd)
}

func (t tracker) ID() (id uint64, err error) {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(t), unix.PERF_EVENT_IOC_ID, uintptr(unsafe.Pointer(&id))); errno != 0 {
		return 0, os.NewSyscallError("ioctl", errno)
	}
	return id, nil
}

// lost returns how many of its records were dropped, or 0 if the kernel doesn't say.
func (t tracker) lost() uint64 {
	var countAndLost [16]byte
	if _, err := unix.Read(int(t), countAndLost[:]); err != nil {
		return 0
	}
	return binary.NativeEndian.Uint64(countAndLost[8:])
}
