package dso

import (
	"testing"

	"github.com/perfrep/perfrep/perfdata"
)

// mapped is a mapping that process 7 makes during the recording.
func mapped(path string, start perfdata.Address, size, offset uint64) *perfdata.Mmap {
	r := userMmap(7, start, path)
	r.Time, r.Size, r.Offset = 1, size, offset
	return r
}

func edited(r *perfdata.Mmap, edit func(*perfdata.Mmap)) *perfdata.Mmap {
	edit(r)
	return r
}

func asData(r *perfdata.Mmap) { r.Executable = false }

// existing is a mapping from before the recording.
func existing(path string, start perfdata.Address, size, offset uint64) *perfdata.Mmap {
	return edited(mapped(path, start, size, offset), func(r *perfdata.Mmap) { r.Time = 0 })
}

func TestWhatCountsAsJITCode(t *testing.T) {
	const address, jit, memfd = 0x402008, "[JIT] tid 7+402008", "/memfd:x (deleted)"
	type records = []perfdata.Record
	var (
		exec  = &perfdata.Comm{PID: 7, TID: 7, Name: "app", Exec: true}
		app   = mapped("/app", 0x401000, 0x4000, 0x1000)
		far   = mapped("/app", 0x1000, 0x1000, 0x1000)
		lib   = mapped("/lib.so", 0x401000, 0x4000, 0x1000)
		libc  = mapped("/libc.so.6", 0x8000, 0x1000, 0x1000)
		whole = mapped("/app", 0x400000, 0x400000, 0)
		anon  = mapped("//anon", 0x402000, 0x1000, 0)
		hole  = existing("//anon", 0x402000, 0x1000, 0)
		first = existing("/app", 0x1000, 0x1000, 0x1000)
	)
	at := func(path string) *perfdata.Mmap { return mapped(path, 0x402000, 0x1000, 0x5000) }
	was := func(path string) *perfdata.Mmap { return existing(path, 0x402000, 0x1000, 0x5000) }
	below := func(path string) *perfdata.Mmap { return existing(path, 0x401000, 0x1000, 0x1000) }
	above := func(path string) *perfdata.Mmap { return existing(path, 0x403000, 0x1000, 0x3000) }
	for name, c := range map[string]struct {
		records records
		want    string
	}{
		"the executable's text":     {records{exec, app, anon}, "app+2008"},
		"protected twice":           {records{exec, app, anon, anon}, "app+2008"},
		"first seen as data":        {records{exec, app, edited(at("//anon"), asData), anon}, "app+2008"},
		"on hugetlbfs":              {records{exec, whole, edited(at("/huge/tmp (deleted)"), func(r *perfdata.Mmap) { r.HugeTLB = true })}, "app+2008"},
		"a first segment's text":    {records{exec, whole, mapped("//anon", 0x400000, hugePage, 0)}, "app+2008"},
		"a first segment's .bss":    {records{exec, whole, anon}, jit},
		"before its data":           {records{exec, whole, edited(mapped("/app", 0x403000, 0x1000, 0x3000), asData), anon}, "app+2008"},
		"after its data":            {records{exec, whole, edited(mapped("/app", 0x401000, 0x1000, 0x1000), asData), edited(at("//anon"), asData), anon}, jit},
		"a second segment's text":   {records{exec, edited(mapped("/app", 0x400000, 0x8000, 0), asData), mapped("/app", 0x401000, 0x4000, 0), anon}, "app+1008"},
		"past the text":             {records{exec, mapped("/app", 0x401000, 0x1000, 0x1000), mapped("//anon", 0x401000, 0x2000, 0)}, jit},
		"a needed library":          {records{exec, far, lib, libc, anon}, "lib.so+2008"},
		"an unloaded library":       {records{exec, far, libc, lib, anon}, jit},
		"a static program's plugin": {records{exec, far, lib, libc, mapped("/ld-linux.so.2", 0x9000, 0x1000, 0), anon}, jit},
		"with no C library":         {records{exec, far, lib, anon}, jit},
		"an earlier program":        {records{exec, app, exec, far, libc, anon}, jit},
		"with no exec recorded":     {records{lib, libc, anon}, jit},
		"after attaching":           {records{existing("/app", 0x401000, 0x4000, 0x1000), anon}, "app+2008"},
		"a hole after the text":     {records{below("/app"), hole}, "app+2008"},
		"a buffer in its .bss":      {records{first, edited(below("/app"), asData), hole}, jit},
		"a hole before the text":    {records{hole, above("/app")}, "app+2008"},
		"a hole in a library":       {records{first, below("/lib.so"), hole, above("/lib.so")}, "lib.so+2008"},
		"between two libraries":     {records{first, below("/a.so"), hole, above("/b.so")}, jit},
		"between two loads of one":  {records{first, below("/a.so"), hole, existing("/a.so", 0x403000, 0x1000, 0x1000)}, jit},
		"beside a jitdump":          {records{below("/jit-7.dump"), hole}, jit},
		"before a file's start":     {records{hole, existing("/app", 0x403000, 0x1000, 0)}, jit},
		"a memfd":                   {records{exec, far, at(memfd)}, jit},
		"a memfd that was data":     {records{exec, far, edited(at(memfd), asData), at(memfd)}, jit},
		"an unlinked file":          {records{exec, far, at("/tmp/ffiAbc (deleted)")}, jit},
		"an existing memfd":         {records{was(memfd)}, jit},
		"existing shared memory":    {records{first, was("/dev/shm/code (deleted)")}, jit},
		"an existing O_TMPFILE":     {records{first, was("/tmp/#12 (deleted)")}, jit},
		"labelled memory":           {records{first, was("[anon:v8]")}, jit},
		"a file deleted meanwhile":  {records{first, was("/plugin (deleted)")}, "plugin (deleted)+5008"},
		"a program in a memfd":      {records{exec, at(memfd)}, "memfd:x (deleted)+5008"},
		"one that was attached to":  {records{&perfdata.Comm{PID: 7, TID: 7, Name: "3"}, was(memfd)}, "memfd:x (deleted)+5008"},
		"its text, protected again": {records{exec, at(memfd), at(memfd)}, "memfd:x (deleted)+5008"},
		"a library in a memfd":      {records{exec, far, at("/memfd:a.so (deleted)")}, "memfd:a.so (deleted)+5008"},
		"with a build ID":           {records{exec, far, edited(at(memfd), func(r *perfdata.Mmap) { r.BuildID = "id" })}, "memfd:x (deleted)+5008"},
		"with a listed build ID":    {records{exec, far, at("/listed (deleted)")}, "listed (deleted)+5008"},
	} {
		header := &perfdata.Header{
			Events:   []*perfdata.Event{{SampleFields: perfdata.SampleTime, Flags: perfdata.FlagSampleIDAll}},
			BuildIDs: []perfdata.FileID{{Path: "/listed (deleted)", BuildID: "id"}},
		}
		see := replay(header, append(c.records, &perfdata.Comm{PID: 7, TID: 7, Name: "app"})...)
		expectSeen(t, name, see(1000, 7, 7, address), "app "+c.want)
	}
}
