package resolve

import (
	"time"

	"golang.org/x/sys/unix"
)

// identify fills in what the kernel says about itself.
func (h *host) identify() {
	var names unix.Utsname
	if unix.Uname(&names) == nil {
		h.release = unix.ByteSliceToString(names.Release[:])
		h.arch = unix.ByteSliceToString(names.Machine[:])
		h.name = unix.ByteSliceToString(names.Nodename[:])
	}
	var uptime unix.Timespec
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) == nil {
		h.booted = time.Now().Add(-time.Duration(uptime.Nano()))
	}
}
