package host

import (
	"time"

	"golang.org/x/sys/unix"
)

// identify fills in what the kernel says about itself.
func (h *Host) identify() {
	var names unix.Utsname
	if unix.Uname(&names) == nil {
		h.Release = unix.ByteSliceToString(names.Release[:])
		h.Arch = unix.ByteSliceToString(names.Machine[:])
		h.Name = unix.ByteSliceToString(names.Nodename[:])
	}
	var uptime unix.Timespec
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) == nil {
		h.Booted = time.Now().Add(-time.Duration(uptime.Nano()))
	}
}
