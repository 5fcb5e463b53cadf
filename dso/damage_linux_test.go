package dso

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func libraryFile() *dso.File { return &dso.File{Path: "/lib/lib.so", BuildID: rawID(oneID)} }

func TestCutBinaryIsDamaged(t *testing.T) {
	lib, root := buildLibrary(t, oneID, ""), t.TempDir()
	inName := bytes.LastIndex(lib.full, []byte("inner")) + 3
	for _, data := range [][]byte{
		nil, lib.full[:40], lib.full[:200], lib.full[:len(lib.full)/2], lib.full[:inName], lib.full[:len(lib.full)-1],
		slices.Concat(lib.full[:inName], make([]byte, len(lib.full)-inName)), // as a crash leaves it
	} {
		install(t, root, "lib/lib.so", data)
		checkSymbol(t, resolverFor(t, dso.Search{SymFS: root}, perfdata.Header{}), libraryFile(), lib.inner, dso.ErrDamaged)
	}
	install(t, root, "elsewhere/copy", lib.full)
	checkSymbol(t, resolverFor(t, dso.Search{SymFS: root, BinaryPaths: []string{root}}, perfdata.Header{}), libraryFile(), lib.inner, "inner")
}

func TestDamagedDebugFileIsPassedOver(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	value, section := elfSymbol(t, lib.full, "outer")
	for _, size := range []int{0, 100, len(lib.debug) - 1} {
		root := tree{"lib/lib.so": lib.stripped, "lib/lib.debug": lib.debug[:size]}.install(t)
		r, f := resolverFor(t, dso.Search{SymFS: root}, perfdata.Header{}), libraryFile()
		checkSymbol(t, r, f, dso.Offset(value-section.Addr+section.Offset), "outer")
		checkSymbol(t, r, f, lib.inner, "")
		if passed := r.PassedOver(); len(passed) != 1 || !strings.Contains(passed[0].Error(), "lib.debug") || !errors.Is(r.Shortfall(f), dso.ErrDamaged) {
			t.Errorf("cut at %d: passed over %v, shortfall %v", size, passed, r.Shortfall(f))
		}

		install(t, root, "usr/lib/debug/lib/lib.so.debug", lib.debug)
		r = resolverFor(t, dso.Search{SymFS: root}, perfdata.Header{})
		if checkSymbol(t, r, f, lib.inner, "inner"); len(r.PassedOver()) > 0 {
			t.Errorf("with a sound copy: passed over %v", r.PassedOver())
		}
	}
}

func TestFileChangesUnderItsTable(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	for name, data := range map[string][]byte{
		"emptied":       nil,
		"cut in a name": lib.debug[:bytes.LastIndex(lib.debug, []byte("inner"))+3],
		"rewritten":     bytes.ReplaceAll(lib.debug, []byte("inner"), []byte("wrong")),
	} {
		root := tree{"lib/lib.so": lib.stripped, "lib/lib.debug": lib.debug}.install(t)
		succeed(t, os.Chtimes(root+"/lib/lib.debug", time.Time{}, time.Unix(1e9, 0)))
		table, err := resolverFor(t, dso.Search{SymFS: root}, perfdata.Header{}).Symbols(libraryFile())
		succeed(t, err, table.Err())
		install(t, root, "lib/lib.debug", data)
		if got, _ := table.Lookup(lib.inner); table.Err() == nil {
			t.Errorf("%s: got %q and no error", name, got.Name)
		}
	}
}

func TestFileShrinksBeforeItsTable(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	root := tree{"lib/lib.so": lib.full, "tmp/perf-1.map": []byte("0 8 function\n")}.install(t)
	r := resolverFor(t, dso.Search{SymFS: root}, perfdata.Header{})
	for f, size := range map[*dso.File]int64{libraryFile(): 0, {Kind: dso.JIT, Path: "/tmp/perf-1.map", PID: 1}: 7} {
		_, err := r.Locate(f)
		succeed(t, err, os.Truncate(root+f.Path, size))
		checkSymbol(t, r, f, 0, dso.ErrDamaged)
	}
}

func TestFileShrinksUnderItsDWARF(t *testing.T) {
	for _, c := range []struct{ build, victim string }{
		{gxx, "prog"}, {gxx + "-gz" + separate, "prog.debug"}, {gxx + "-gsplit-dwarf", "prog-main.dwo"},
	} {
		program := buildInline(t, c.build)
		probes, debug := symbolize(t, program, spread(t, program, 200)), debugOf(t, dso.Search{}, program)
		if c.victim != "prog.debug" { // which is to fault while it is being inflated
			namesIn(t, debug, probes)
		}
		succeed(t, debug.Err(), os.Truncate(filepath.Join(filepath.Dir(program), c.victim), 0))
		if namesIn(t, debug, probes); debug.Err() == nil {
			t.Errorf("%s: no error", c.victim)
		}
	}
}

func TestFIFOsEverywhere(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	root := tree{"lib/lib.so": lib.stripped}.install(t)
	for _, name := range []string{
		"lib/lib.debug", "lib/fifo.so", "tmp/perf-1.map", "jit-1.dump", "m.ko", "m.ko.xz", "boot/vmlinux", "kcore/kallsyms",
		".debug/.build-id/11/" + oneID[2:] + "/elf", ".debug/[kernel.kallsyms]/" + otherID + "/kallsyms",
	} {
		name = filepath.Join(root, name)
		succeed(t, os.MkdirAll(filepath.Dir(name), 0o700), syscall.Mkfifo(name, 0o600))
	}
	r := resolverFor(t, dso.Search{SymFS: root, KcoreDir: root + "/kcore", BinaryPaths: []string{root}}, perfdata.Header{})
	checkSymbol(t, r, libraryFile(), lib.inner, "")
	for f, cause := range map[*dso.File]error{
		{Path: "/lib/fifo.so"}:                           dso.ErrNotFound,
		{Kind: dso.JIT, Path: "/tmp/perf-1.map", PID: 1}: dso.ErrNoJITMap,
		{Kind: dso.JIT, Path: "/jit-1.dump", PID: 2}:     dso.ErrNoJITMap,
		{Kind: dso.Module, Path: "/m.ko", Name: "[m]"}:   dso.ErrNotFound,
		{Kind: dso.Kernel, Path: kernelPath, BuildID: rawID(otherID), Anchor: "_text", AnchorAddress: 1 << 63}: dso.ErrNotFound,
	} {
		checkSymbol(t, r, f, 0, cause)
	}
}

func TestStatedPathsStayInside(t *testing.T) {
	dir := tree{
		"secret": nil, "build/app": nil, "build/app.dwo": nil, "root/usr/bin/app": nil, "root/usr/.dwz/common": nil, "cache/id/elf": nil,
		"jit-1.dump": []byte("outside"),
	}.install(t)
	succeed(t, os.Symlink(dir+"/build/app", dir+"/root/linked"))
	r := resolverFor(t, dso.Search{SymFS: dir + "/root", CacheDir: dir + "/cache"}, perfdata.Header{})
	for _, c := range []struct {
		binary, name string
		found        bool
	}{
		{"root/usr/bin/app", "../.dwz/common", true}, {"root/linked", "app.dwo", true}, {"build/app", "../secret", true},
		{"root/usr/bin/app", "../../../secret", false}, {"root/usr/bin/app", dir + "/secret", false},
		{"root/linked", "../secret", false}, {"cache/id/elf", "../../secret", false},
	} {
		path := filepath.Join(dir, c.binary)
		places := (&linkSearch{resolver: r, binary: &image{path: path}, debug: Image{Path: path}}).beside(c.name)
		if slices.ContainsFunc(places, func(name string) bool { _, err := os.Stat(name); return err == nil }) != c.found {
			t.Errorf("%s from %s leads to %q", c.name, c.binary, places)
		}
	}
	dump := &dso.File{Kind: dso.JIT, Path: dir + "/jit-1.dump", PID: 1}
	if places := r.jitPlaces(r.recording.Load(), dump); !slices.Equal(places, []jitPlace{{dir + "/root" + dump.Path, true}}) {
		t.Errorf("a dump is looked for in %v", places)
	}
}
