package dso

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// ambiguousSuffix ends the path of the File for addresses that either of two
// functions of a dump may have held at the time.
const ambiguousSuffix = " (unsure)"

// JITFileOf describes the perf map or jitdump file that a mapping calls for, or
// returns nil. Such a file is incomplete until its process has ended, which
// matters to a reader of a live stream.
func JITFileOf(r *perfdata.Mmap) *File {
	switch {
	case r.Mode != perfdata.ModeUser:
		return nil
	case jit.IsDump(r.Path):
		return new(jitFile(r.PID, r.Path))
	case r.Executable && isAnonymous(r), isNamelessCode(r):
		return new(jitFile(r.PID, jit.MapPath(r.PID)))
	}
	return nil
}

func jitFile(pid int32, path string) File {
	return File{Kind: JIT, Path: path, Name: "[JIT] tid " + strconv.Itoa(int(pid)), PID: pid}
}

// A JITDump is a parsed jitdump file, in which a runtime logs the functions that
// it generates, and where and when it loads them.
type JITDump struct {
	parsed *jit.Dump
	damage error
}

// Len returns the number of functions.
func (d *JITDump) Len() int { return len(d.parsed.Functions) }

// Function returns the name of function i, and where its code is in the file.
func (d *JITDump) Function(i int) (name string, start, end Offset) {
	f := &d.parsed.Functions[i]
	return f.Name, f.Start, f.End
}

// Damage says why the functions end before the file does, or is nil.
func (d *JITDump) Damage() error { return d.damage }

// FindJITDump finds and parses a jitdump file, once for each File. For any other
// File, a perf map included, it returns nil and no error.
func (fd *Finder) FindJITDump(f *File) (*JITDump, error) {
	if f.Kind != JIT || !jit.IsDump(f.Path) {
		return nil, nil
	}
	dump, err := fd.jitDumps.Get(f, func() (*JITDump, error) {
		found, err := fd.Find(f)
		if err != nil {
			return nil, err
		}
		img := found.Binary
		parsed, err := jit.ParseDump(img.Data)
		mmap.Evict(img.Data) // mostly code, which no report reads
		if err = cmp.Or(mmap.Check(img.Data), err); err != nil {
			return nil, unnamed.Classify(img.Path, err)
		}
		trusted := fd.search.SymFS != "" && img.Path == fd.search.local(f.Path)
		if !trusted && fd.recording.Load().endedBefore(parsed.OpenedWall.Add(-fileTimeSlack)) {
			return nil, fmt.Errorf("%s: %w: it was begun after the recording", img.Path, ErrNoJITMap)
		}
		return &JITDump{parsed, unnamed.Classify(f.Path, parsed.Damage)}, nil
	})
	return dump, unnamed.ChangedIsDamaged(err)
}
