package dso_test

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
	"github.com/perfrep/perfrep/internal/dev/testenv"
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
		testenv.WriteFile(t, root, "lib/lib.so", data)
		checkSymbol(t, loaderFor(t, dso.Search{SymFS: root}, perfdata.Header{}), libraryFile(), lib.inner, dso.ErrDamaged)
	}
	testenv.WriteFile(t, root, "elsewhere/copy", lib.full)
	checkSymbol(t, loaderFor(t, dso.Search{SymFS: root, BinaryPaths: []string{root}}, perfdata.Header{}), libraryFile(), lib.inner, "inner")
}

func TestDamagedDebugFileIsPassedOver(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	outer := offsetOf(t, lib.full, "outer")
	for _, size := range []int{0, 100, len(lib.debug) - 1} {
		root := tree{"lib/lib.so": lib.stripped, "lib/lib.debug": lib.debug[:size]}.Write(t)
		loader, f := loaderFor(t, dso.Search{SymFS: root}, perfdata.Header{}), libraryFile()
		checkSymbol(t, loader, f, outer, "outer")
		checkSymbol(t, loader, f, lib.inner, "")
		if passed := loader.PassedOver(); len(passed) != 1 || !strings.Contains(passed[0].Error(), "lib.debug") || !errors.Is(loader.Table(f).WhyUnnamed(), dso.ErrDamaged) {
			t.Errorf("cut at %d: passed over %v, unnamed because of %v", size, passed, loader.Table(f).WhyUnnamed())
		}

		testenv.WriteFile(t, root, "usr/lib/debug/lib/lib.so.debug", lib.debug)
		loader = loaderFor(t, dso.Search{SymFS: root}, perfdata.Header{})
		if checkSymbol(t, loader, f, lib.inner, "inner"); len(loader.PassedOver()) > 0 {
			t.Errorf("with a sound copy: passed over %v", loader.PassedOver())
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
		root := tree{"lib/lib.so": lib.stripped, "lib/lib.debug": lib.debug}.Write(t)
		succeed(t, os.Chtimes(root+"/lib/lib.debug", time.Time{}, time.Unix(1e9, 0)))
		table := loaderFor(t, dso.Search{SymFS: root}, perfdata.Header{}).Table(libraryFile())
		succeed(t, table.Load(), table.Err())
		testenv.WriteFile(t, root, "lib/lib.debug", data)
		if got, _ := table.Lookup(lib.inner); table.Err() == nil {
			t.Errorf("%s: got %q and no error", name, got.Name)
		}
	}
}

func TestFileShrinksBeforeItsTable(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	root := tree{"lib/lib.so": lib.full, "tmp/perf-1.map": []byte("0 8 function\n")}.Write(t)
	loader := loaderFor(t, dso.Search{SymFS: root}, perfdata.Header{})
	for f, size := range map[*dso.File]int64{libraryFile(): 0, {Kind: dso.JIT, Path: "/tmp/perf-1.map", PID: 1}: 7} {
		_, err := loader.Finder().Find(f)
		succeed(t, err, os.Truncate(root+f.Path, size))
		checkSymbol(t, loader, f, 0, dso.ErrDamaged)
	}
}

func TestFIFOsEverywhere(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	root := tree{"lib/lib.so": lib.stripped}.Write(t)
	for _, name := range []string{
		"lib/lib.debug", "lib/fifo.so", "tmp/perf-1.map", "jit-1.dump", "m.ko", "m.ko.xz", "boot/vmlinux", "kcore/kallsyms",
		".debug/.build-id/11/" + oneID[2:] + "/elf", ".debug/[kernel.kallsyms]/" + otherID + "/kallsyms",
	} {
		name = filepath.Join(root, name)
		succeed(t, os.MkdirAll(filepath.Dir(name), 0o700), syscall.Mkfifo(name, 0o600))
	}
	loader := loaderFor(t, dso.Search{SymFS: root, KcoreDir: root + "/kcore", BinaryPaths: []string{root}}, perfdata.Header{})
	checkSymbol(t, loader, libraryFile(), lib.inner, "")
	for f, cause := range map[*dso.File]error{
		{Path: "/lib/fifo.so"}:                           dso.ErrNotFound,
		{Kind: dso.JIT, Path: "/tmp/perf-1.map", PID: 1}: dso.ErrNoJITMap,
		{Kind: dso.JIT, Path: "/jit-1.dump", PID: 2}:     dso.ErrNoJITMap,
		{Kind: dso.Module, Path: "/m.ko", Name: "[m]"}:   dso.ErrNotFound,
		{Kind: dso.Kernel, Path: kernelPath, BuildID: rawID(otherID), Anchor: "_text", AnchorAddress: 1 << 63}: dso.ErrNotFound,
	} {
		checkSymbol(t, loader, f, 0, cause)
	}
}
