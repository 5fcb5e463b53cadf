//go:build !linux

package host

import "os"

func (h *Host) identify() {}

// EstimateSampleClock returns no reading: no recording is from this machine.
func EstimateSampleClock() Reading { return Reading{} }

// ReadSampleClock returns no reading.
func ReadSampleClock() Reading { return Reading{} }

// Status returns what little is portable.
func Status(_ string, info os.FileInfo) FileStatus { return FileStatus{Modified: info.ModTime()} }
