package report

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// sampleKeys returns the keys of what any sample may carry.
func sampleKeys() []fieldInfo {
	return []fieldInfo{{
		name: "state", title: "State",
		// A profile of waits has its own values under this name. Any other sample is of a running thread.
		label: func(*Options) profile.Label {
			return profile.Label{Value: func(*perfdata.Sample) uint64 { return 0 }, Text: func(uint64, *dso.Timeline) string { return "running" }}
		},
	}}
}
