package live

import (
	"strconv"
	"sync"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/resolve"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/unwind"
)

// jitInterval bounds the work for code that the map will never name.
const jitInterval = time.Second

// A jitMap names generated code from the process's /tmp/perf-PID.map.
type jitMap struct {
	pid      int
	resolver *resolve.Resolver

	mu      sync.Mutex
	symbols *symtab.Table
	read    time.Time
}

// name returns the function at an address, or "". The map grows as the process
// compiles, so with refresh a miss reads it again.
func (j *jitMap) name(address unwind.Offset, refresh bool) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	symbol, found := j.symbols.Lookup(address)
	if !found && (j.read.IsZero() || refresh && time.Since(j.read) >= jitInterval) {
		file := &dso.File{Kind: dso.JIT, Path: "/tmp/perf-" + strconv.Itoa(j.pid) + ".map", PID: int32(j.pid)}
		if symbols, err := j.resolver.Symbols(file); err == nil {
			j.symbols = symbols
		}
		j.read = time.Now()
		symbol, _ = j.symbols.Lookup(address)
	}
	return symbol.Name
}
