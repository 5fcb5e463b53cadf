package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// A place is an address, or the start of the function that holds it.
type place struct {
	offset dso.Offset
	region region
}

// A region is a file's ID and a CPU mode.
type region uint32

const modeBits = 3

func regionOf(s *sampledFile, mode perfdata.CPUMode) region {
	return region(s.id<<modeBits | uint32(mode))
}

func (r region) fileID() uint32         { return uint32(r) >> modeBits }
func (r region) mode() perfdata.CPUMode { return perfdata.CPUMode(r & (1<<modeBits - 1)) }
