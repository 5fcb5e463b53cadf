package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"

	"github.com/perfrep/perfrep/internal/command/console"
)

// delayFirstCollection lets the heap reach 96 MB, not Go's 4 MB, before the collector
// first runs. Most runs are over by then. In longer ones the heap may grow by half
// between collections, rather than double. GOGC and GOMEMLIMIT turn this off.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(2400) // the first goal is this percentage of 4 MB
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, 50)
}

// startCPUProfile profiles perfrep itself into the file that PERFREP_CPUPROFILE names, if any.
func startCPUProfile(c *console.Console) (stop func()) {
	const variable = "PERFREP_CPUPROFILE"
	path := os.Getenv(variable)
	if path == "" {
		return func() {}
	}
	warn := func(err error) {
		if err != nil {
			c.Say("warning: %s: %v", variable, err)
		}
	}
	file, err := os.Create(path)
	if err != nil {
		warn(err)
		return func() {}
	}
	warn(pprof.StartCPUProfile(file))
	return func() {
		pprof.StopCPUProfile()
		warn(file.Close())
	}
}
