package dso_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

const jitPID = 4242

func writeJITFile(t *testing.T, name string, content []byte, written time.Time) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600),
		os.Chtimes(name, written, written)); err != nil {
		t.Fatal(err)
	}
}

func TestWhichJITMapIsUsed(t *testing.T) {
	// Times are in minutes after boot. The process began at 10; the recording ended at 20.
	booted := time.Now().Add(-time.Hour)
	at := func(minutes int) time.Time { return booted.Add(time.Duration(minutes) * time.Minute) }
	for name, c := range map[string]struct {
		place    string
		written  int
		search   dso.Search
		hostname string
		ended    int
		running  int // when a process that has the PID now began
		stale    bool
	}{
		"written meanwhile":        {written: 15},
		"written at a later exit":  {written: 50},
		"still appended to":        {written: 50, running: 10},
		"PID reused without a map": {written: 15, running: 40},
		"of a later process":       {written: 50, running: 40, stale: true},
		"of an earlier process":    {written: 5, stale: true},
		"of another host":          {written: 15, hostname: "other", stale: true},
		"of another boot":          {written: 15, ended: -30, stale: true},
		"missing":                  {place: "elsewhere", stale: true},
		"in a flat symfs":          {place: "s/perf-4242.map", search: dso.Search{SymFS: "s", Flat: true}, hostname: "other"},
		"in a binary path":         {place: "b/deep/perf-4242.map", search: dso.Search{BinaryPaths: []string{"b"}}, hostname: "other"},
		"in a container":           {place: "proc/4242/root/tmp/perf-1.map", written: 15, running: 10},
		"in a later container":     {place: "proc/4242/root/tmp/perf-1.map", written: 50, running: 40, stale: true},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			t.Chdir(root)
			file := dso.NewJITFile(jitPID, filepath.ToSlash(root)+"/perf-4242.map", uint64(10*time.Minute))
			if c.place == "" {
				c.place = file.Path
			}
			writeJITFile(t, c.place, []byte("1000 10 f\n"), at(c.written))
			if c.running != 0 {
				writeJITFile(t, "proc/4242/stat", fmt.Appendf(nil, "4242 (a) b) S%s %d 0", strings.Repeat(" 0", 18), c.running*6000), booted)
				writeJITFile(t, "proc/4242/status", []byte("Name:\ta\nNSpid:\t4242\t1\n"), booted)
			}
			loader := loaderFor(t, c.search, perfdata.Header{})
			loader.Finder().SetHost(&host.Host{Root: root, Name: "this", Booted: booted})
			loader.SetHeader(&perfdata.Header{Hostname: c.hostname, Modified: at(20 + c.ended), ClockWall: at(1), ClockTime: uint64(time.Minute)})

			table := loader.Table(file)
			err := table.Load()
			if symbol, _ := table.Lookup(0x1000); errors.Is(err, dso.ErrNoJITMap) != c.stale || (symbol.Name == "f") == c.stale {
				t.Errorf("got %q and error %v", symbol.Name, err)
			}
			if found, err := loader.Finder().Find(file); (err != nil) != c.stale || (len(found.Binary.Data) == 0) != c.stale {
				t.Errorf("found %+v, error %v", found, err)
			}
		})
	}
}

const second = uint64(time.Second)

// jitScene records a process whose dump is opened at second 10 of the recording
// and has "old" at 0x1000 from second 11, "new" over its first half from second
// 20, and "new" moved to 0x3000 at second 30. Its clock is ahead by skew.
func jitScene(t *testing.T, event perfdata.Event, mapped, skew, opened, flags uint64) (*dso.Timeline, *symtab.Loader) {
	t.Helper()
	var dump []byte
	put := func(fields ...any) {
		for _, field := range fields {
			dump, _ = binary.Append(dump, binary.LittleEndian, field)
		}
	}
	load := func(at uint64, name string, start, size, index uint64) {
		put([]uint32{0, uint32(60 + size)}, []uint64{at + skew, 0, start, start, size, index}, []byte(name+"\x00"), make([]byte, size))
	}
	put([]uint32{0x4A695444, 1, 40, 0, 0, jitPID}, []uint64{opened, flags})
	load(10*second+second/100, "one", 0x2000, 16, 0)
	load(11*second, "old", 0x1000, 32, 1)
	load(20*second, "new", 0x1000, 16, 2)
	put([]uint32{1, 64}, []uint64{30*second + skew, 0, 0x3000, 0x1000, 0x3000, 16, 2})
	folder := t.TempDir()
	writeJITFile(t, filepath.Join(folder, "jit-4242.dump"), dump, time.Now())
	writeJITFile(t, filepath.Join(folder, "perf-4242.map"), []byte("1000 8000 map\n"), time.Now())

	event.SampleFields, event.Flags = perfdata.SampleTime, event.Flags|perfdata.FlagSampleIDAll
	loader := loaderFor(t, dso.Search{SymFS: folder, Flat: true}, perfdata.Header{})
	timeline := dso.NewTimeline(&perfdata.Header{Events: []*perfdata.Event{&event}})
	timeline.UseJITDumps(loader.JITDump)
	applyMmap(timeline, mapped, "/app/jit-4242.dump", 0x100000)
	applyMmap(timeline, mapped, "//anon", 0x1000)
	return timeline, loader
}

func applyMmap(timeline *dso.Timeline, when uint64, path string, start perfdata.Address) {
	at := perfdata.Moment{Time: when}
	timeline.Apply(&perfdata.Mmap{
		Moment: at, Mode: perfdata.ModeUser, PID: jitPID, TID: jitPID, Start: start, Size: 0x8000, Path: path, Executable: true,
	}, at)
}

// jitName returns the name at an address, "?" where the clocks leave a doubt, or the name of a file.
func jitName(timeline *dso.Timeline, loader *symtab.Loader, pid int32, when uint64, address perfdata.Address) string {
	view := timeline.At(pid, pid, perfdata.Moment{Time: when, Position: 1}, timeline.LatestVersion())
	m := view.Find(perfdata.ModeUser, address)
	table := loader.Table(m.File)
	if symbol, found := table.Lookup(m.OffsetOf(address)); found {
		return symbol.Name
	} else if errors.Is(table.Load(), dso.ErrJITClock) {
		return "?"
	}
	return m.File.Name
}

var monotonicEvent = perfdata.Event{Flags: perfdata.FlagUseClockID, ClockID: 1}

func TestJITDumpFollowsTime(t *testing.T) {
	const skew, ms = 500 * second, second / 1000
	probes := []struct {
		when    uint64
		address perfdata.Address
	}{
		{15 * second, 0x1000}, {20*second - ms, 0x1000}, {20*second + ms, 0x1000}, {20*second + 500*ms, 0x1000},
		{25 * second, 0x1000}, {25 * second, 0x1010}, {35 * second, 0x3000}, {35 * second, 0x3010},
	}
	for name, c := range map[string]struct {
		event                       perfdata.Event
		mapped, skew, opened, flags uint64
		want                        string
	}{
		"one clock":             {monotonicEvent, 10 * second, 0, 10 * second, 0, "old old new new new old new map"},
		"one clock, attached":   {monotonicEvent, 0, 0, 10 * second, 0, "old old new new new old new map"},
		"aligned by the header": {perfdata.Event{}, 10 * second, skew, skew + 10*second, 0, "old ? ? new new old new map"},
		"aligned by a load":     {perfdata.Event{}, 10 * second, skew, 1.7e15, 0, "old ? ? ? new old new map"},
		"attached":              {perfdata.Event{}, 0, skew, skew + 10*second, 0, "? ? ? ? ? old new map"},
		"cycles":                {monotonicEvent, 10 * second, skew, skew + 10*second, 1, "? ? ? ? ? old new map"},
	} {
		timeline, loader := jitScene(t, c.event, c.mapped, c.skew, c.opened, c.flags)
		var names []string
		for _, p := range probes {
			names = append(names, jitName(timeline, loader, jitPID, p.when, p.address))
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestJITDumpAmongOtherRecords(t *testing.T) {
	const child = jitPID + 1
	timeline, loader := jitScene(t, monotonicEvent, 10*second, 0, 10*second, 0)
	applyMmap(timeline, 12*second, "//anon", 0x1000) // as after mprotect
	timeline.Apply(&perfdata.Fork{PID: child, TID: child, ParentPID: jitPID, ParentTID: jitPID}, perfdata.Moment{Time: 15 * second})
	applyMmap(timeline, 40*second, "/lib/late.so", 0x3000)
	timeline.Apply(&perfdata.Comm{PID: jitPID, TID: jitPID, Name: "next", Exec: true}, perfdata.Moment{Time: 50 * second})
	for _, c := range []struct {
		pid     int32
		when    uint64
		address perfdata.Address
		want    string
	}{
		{jitPID, 13, 0x1000, "old"},
		{child, 25, 0x1000, "old"},
		{jitPID, 45, 0x3000, "late.so"},
		{jitPID, 45, 0x1000, "new"},
		{jitPID, 55, 0x1000, "map"},
	} {
		if got := jitName(timeline, loader, c.pid, c.when*second, c.address); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestUnreadJITDumpIsAmongTheFiles(t *testing.T) {
	timeline := dso.NewTimeline(new(perfdata.Header))
	timeline.UseJITDumps(func(*dso.File) (*dso.JITDump, error) { return nil, nil })
	applyMmap(timeline, second, "/app/jit-4242.dump", 0x100000)
	if files := timeline.Files(); len(files) != 2 || files[1].Kind != dso.JIT {
		t.Errorf("the dump is not among the files: %v", files)
	}
}
