package resolve

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// unsureSuffix ends the path of the File that stands for such addresses.
const unsureSuffix = " (unsure)"

// jitState is what a [Resolver] knows of JIT code.
type jitState struct {
	began  sync.Map // by *File, the recording's time at which its process began
	dumped sync.Map // by PID, nil or the error of reading the process's dump

	images onceMap[*dso.File, Image]
	dumps  onceMap[*dso.File, *jit.Dump]
}

func isJITMap(name string) bool  { return isNumbered(name, "perf-", ".map") }
func isJITDump(name string) bool { return isNumbered(name, "jit-", ".dump") }

func isNumbered(name, prefix, suffix string) bool {
	name, ok := strings.CutSuffix(name, suffix)
	if !ok {
		return false
	}
	number, ok := strings.CutPrefix(path.Base(name), prefix)
	_, err := strconv.ParseUint(number, 10, 32)
	return ok && err == nil
}

func (r *Resolver) jitSymbols(f *dso.File) (*symtab.Table, error) {
	if dump, unsure := strings.CutSuffix(f.Path, unsureSuffix); unsure {
		return nil, fmt.Errorf("%s: %w", dump, dso.ErrJITClock)
	}
	if isJITDump(f.Path) {
		dump, err := r.jitDump(f)
		if err != nil {
			return nil, err
		}
		return symtab.New(dump.Functions), nil
	}
	img, err := r.jitImage(f)
	if outcome, dumped := r.jit.dumped.Load(f.PID); dumped && errors.Is(err, dso.ErrNoJITMap) {
		err, _ = outcome.(error) // a process that writes a dump needs no map
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	symbols := jit.ParseMap(string(img.Data))
	switch err := mmap.Check(img.Data); {
	case err != nil:
		return nil, err
	case len(symbols) == 0 && len(bytes.TrimSpace(img.Data)) > 0:
		return nil, unusable(img.Path, errors.New("no line has an address, a size and a name"))
	case len(symbols) == 0:
		return nil, fmt.Errorf("%s: %w: it is empty", img.Path, dso.ErrNoJITMap)
	}
	return symtab.New(symbols), nil
}

func (r *Resolver) jitDump(f *dso.File) (*jit.Dump, error) {
	return r.jit.dumps.get(f, func() (*jit.Dump, error) {
		dump, err := guarded(func() (*jit.Dump, error) { return r.readJITDump(f) })
		outcome := err
		if err == nil {
			outcome = unusable(f.Path, dump.Damage)
		}
		r.jit.dumped.Store(f.PID, outcome)
		return dump, err
	})
}

func (r *Resolver) readJITDump(f *dso.File) (*jit.Dump, error) {
	img, err := r.jitImage(f)
	if err != nil {
		return nil, err
	}
	dump, err := jit.ParseDump(img.Data)
	mmap.Evict(img.Data) // mostly code, which no report reads
	if changed := mmap.Check(img.Data); changed != nil {
		return nil, changed
	}
	if err != nil {
		return nil, unusable(img.Path, err)
	}
	trusted := r.search.SymFS != "" && img.Path == r.search.local(f.Path)
	if !trusted && r.recording.Load().predates(dump.OpenedWall.Add(-fileTimeSlack)) {
		return nil, fmt.Errorf("%s: %w: it was begun after the recording", img.Path, dso.ErrNoJITMap)
	}
	return dump, nil
}

// locateJIT is [Resolver.Locate] for a map or a dump.
func (r *Resolver) locateJIT(f *dso.File) (Located, error) {
	img, err := r.jitImage(f)
	return Located{Binary: img, Symbols: img}, err
}
