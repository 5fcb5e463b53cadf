package dso_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/sysroot"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

const recordedLib = "/opt/app/lib.so"

// withBinaryPath returns a Loader for a machine with the system's files, and a binary path with the others.
func withBinaryPath(t *testing.T, system, others tree) *symtab.Loader {
	t.Helper()
	folder := others.Write(t)
	for link, target := range map[string]string{"loop": "loop", "up": ".", "dangling": "absent"} {
		if err := os.Symlink(target, filepath.Join(folder, link)); err != nil {
			t.Fatal(err)
		}
	}
	return loaderFor(t, dso.Search{SymFS: system.Write(t), BinaryPaths: []string{folder}}, perfdata.Header{})
}

// processed returns an ELF file as objcopy leaves it.
func processed(t *testing.T, data []byte, flags ...string) []byte {
	t.Helper()
	dir := tree{"f": data}.Write(t)
	testenv.Run(t, dir, "objcopy", append(flags, "f")...)
	return testenv.ReadFile(t, dir, "f")
}

func TestBinaryPath(t *testing.T) {
	lib, other, bare := buildLibrary(t, oneID, ""), buildLibrary(t, otherID, ""), buildLibrary(t, "none", "")
	partial := processed(t, lib.full, "--discard-all")
	for name, c := range map[string]struct {
		id             string
		system, others tree
		want           any
	}{
		"renamed":             {oneID, nil, tree{"a/b/c.txt": lib.full, "lib.so": other.full, "junk": lib.full[:30]}, "inner"},
		"split":               {oneID, nil, tree{"a": lib.debug, "b": lib.stripped}, "inner"},
		"behind stripped":     {oneID, tree{recordedLib: lib.stripped}, tree{"a": lib.stripped, "b": lib.full}, "inner"},
		"behind partial":      {oneID, tree{recordedLib: partial}, tree{"a": partial, "b": lib.debug}, "inner"},
		"only the name":       {oneID, nil, tree{"lib.so": other.full}, dso.ErrNotFound},
		"by name":             {"", nil, tree{"x/lib.so": bare.full}, "inner"},
		"by name, then by ID": {"", nil, tree{"lib.so": lib.stripped, "z": lib.debug}, "inner"},
		"by name and link":    {"", nil, tree{"lib.so": bare.stripped, "z/lib.debug": bare.debug}, "inner"},
		"by name and code":    {"", nil, tree{"a/lib.so": bare.stripped, "b/lib.so": bare.full}, "inner"},
		"longest tail":        {"", nil, tree{"a/lib.so": other.stripped, "b/app/lib.so": lib.full}, "inner"},
		"ambiguous":           {"", nil, tree{"a/lib.so": other.full, "b/lib.so": lib.full}, dso.ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			checkSymbol(t, withBinaryPath(t, c.system, c.others), &dso.File{Path: recordedLib, BuildID: rawID(c.id)}, lib.inner, c.want)
		})
	}
	t.Run("unread for a whole file", func(t *testing.T) {
		loader := withBinaryPath(t, tree{recordedLib: lib.full}, nil)
		loader.Finder().BreakIndex()
		checkSymbol(t, loader, &dso.File{Path: recordedLib, BuildID: rawID(oneID)}, lib.inner, "inner")
	})
}

func TestFindDWARF(t *testing.T) {
	full := testenv.ReadFile(t, compile(t, "static void f(void) {} void g(void) { f(); }", "-g", "-shared", "-Wl,--build-id=0x"+oneID), "out")
	plain, debug := processed(t, full, "--strip-debug"), processed(t, full, "--only-keep-debug")
	f := &dso.File{Path: recordedLib, BuildID: rawID(oneID)}

	if _, err := withBinaryPath(t, tree{recordedLib: plain}, nil).Finder().FindDWARF(f); !errors.Is(err, dso.ErrStripped) {
		t.Errorf("with no DWARF: got %v", err)
	}
	loader := withBinaryPath(t, tree{recordedLib: plain}, tree{"a": plain, "b": debug})
	if got, err := loader.Finder().FindDWARF(f); err != nil || !bytes.Equal(got.Data, debug) {
		t.Errorf("got %s, %v", got.Path, err)
	}
}

func TestWhyUnnamedTellsOfALyingServer(t *testing.T) {
	lib, other := buildLibrary(t, oneID, ""), buildLibrary(t, otherID, "")
	f := &dso.File{Path: recordedLib, BuildID: rawID(oneID)}
	whyUnnamed := func(served []byte) error {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(served) }))
		defer server.Close()
		t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
		s := dso.Search{SymFS: tree{recordedLib: lib.stripped}.Write(t), DebuginfodURLs: []string{server.URL}}
		return loaderFor(t, s, perfdata.Header{}).Table(f).WhyUnnamed()
	}
	if err := whyUnnamed(lib.debug); err != nil {
		t.Errorf("an honest server: got %v", err)
	}
	if err := whyUnnamed(other.debug); !errors.Is(err, dso.ErrStripped) || !strings.Contains(err.Error(), otherID) {
		t.Errorf("a lying server: got %v", err)
	}
}

func TestNoLinkLeadsOutOfARoot(t *testing.T) {
	testenv.Tool(t, "ln")
	outer := tree{"secret": nil, "root/usr/lib/f": nil}.Write(t)
	root := filepath.Join(outer, "root")
	for link, target := range map[string]string{"lib": "/usr/lib", "out": outer, "up": "../..", "loop": "/loop"} {
		testenv.Run(t, root, "ln", "-s", target, link)
	}
	for name, want := range map[string]bool{
		"/lib/f": true, "/up/lib/../lib/f": true, "/out/secret": false, "/../secret": false, "/up/secret": false, "/loop": false,
	} {
		if got, ok := sysroot.Resolve(root, name); ok != want || ok && got != root+"/usr/lib/f" {
			t.Errorf("%s: got %q, %v", name, got, ok)
		}
	}
}

func TestOnePathForSeveralFiles(t *testing.T) {
	timeline := dso.NewTimeline(new(perfdata.Header))
	file := func(device, number, generation uint64) *dso.File {
		version := timeline.Apply(&perfdata.Mmap{
			Mode: perfdata.ModeUser, Size: 1, Path: recordedLib, Device: device, Inode: number, Generation: generation,
		}, perfdata.Moment{})
		view := timeline.At(0, 0, perfdata.Moment{Time: 1}, version)
		return view.Find(perfdata.ModeUser, 0).File
	}
	first := file(1, 1, 0)
	if file(1, 1, 7) != first || file(1, 1, 0) != first {
		t.Error("a record without a generation makes another File")
	}
	if file(2, 1, 7) == first || file(1, 2, 7) == first || file(1, 1, 8) == first {
		t.Error("different inodes share a File")
	}

	lib, other := buildLibrary(t, oneID, ""), buildLibrary(t, otherID, "")
	h := perfdata.Header{BuildIDs: []perfdata.FileID{{Path: recordedLib, BuildID: rawID(oneID)}, {Path: recordedLib, BuildID: rawID(otherID)}}}
	loader := loaderFor(t, dso.Search{BinaryPaths: []string{tree{"a": lib.full, "b": other.full}.Write(t)}}, h)
	checkSymbol(t, loader, first, lib.inner, dso.ErrNotFound)
}
