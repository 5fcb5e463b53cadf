package dso_test

import (
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// One address leads to different files at different times. A recording's records
// come from [perfdata.Reader]; these are made up.
func ExampleTimeline() {
	const pid, start = 42, 0x7000
	timeline := dso.NewTimeline(new(perfdata.Header))
	load := func(time uint64, path string) dso.Version {
		mmap := &perfdata.Mmap{Mode: perfdata.ModeUser, PID: pid, TID: pid, Start: start, Size: 0x1000, Offset: 0x2000, Path: path}
		return timeline.Apply(mmap, perfdata.Moment{Time: time})
	}
	load(100, "/lib/first.so")
	version := load(200, "/lib/second.so")

	for _, time := range []uint64{150, 250} {
		view := timeline.At(pid, pid, perfdata.Moment{Time: time}, version)
		mapping := view.Find(perfdata.ModeUser, start+0x10)
		fmt.Printf("at %d: %s+%#x\n", time, mapping.File.Name, uint64(mapping.OffsetOf(start+0x10)))
	}
	// Output:
	// at 150: first.so+0x2010
	// at 250: second.so+0x2010
}
