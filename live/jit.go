package live

import (
	"sync"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/symtab"
	"github.com/perfrep/perfrep/unwind"
)

// jitInterval bounds the work for code that the map will never name.
const jitInterval = time.Second

// A jitMap names generated code from the process's /tmp/perf-PID.map.
type jitMap struct {
	pid    int
	search dso.Search

	mu      sync.Mutex
	loader  *symtab.Loader // holds symbols; each reading has its own, so that older ones are freed
	symbols *symtab.Table  // nil until a map has been read
	read    time.Time
}

// name returns the function at an address, or "". The map grows as the process
// compiles, so with refresh a miss reads it again.
func (j *jitMap) name(address unwind.Offset, refresh bool) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	symbol, found := j.lookup(address)
	if !found && (j.read.IsZero() || refresh && time.Since(j.read) >= jitInterval) {
		j.reload()
		j.read = time.Now()
		symbol, _ = j.lookup(address)
	}
	return symbol.Name
}

// reload keeps the last reading if the map can't be read.
func (j *jitMap) reload() {
	loader, err := symtab.NewLoader(j.search)
	if err != nil {
		return
	}
	symbols := loader.Table(&dso.File{Kind: dso.JIT, Path: jit.MapPath(int32(j.pid)), PID: int32(j.pid)})
	if symbols.Load() != nil {
		_ = loader.Close()
		return
	}
	_ = j.close()
	j.loader, j.symbols = loader, symbols
}

func (j *jitMap) close() error {
	if j.loader == nil {
		return nil
	}
	return j.loader.Close()
}

func (j *jitMap) lookup(address unwind.Offset) (symtab.Symbol, bool) {
	if j.symbols == nil {
		return symtab.Symbol{}, false
	}
	return j.symbols.Lookup(address)
}
