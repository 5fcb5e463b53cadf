package dso_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

func TestFindByBuildID(t *testing.T) {
	lib, other, bare := buildLibrary(t, oneID, ""), buildLibrary(t, otherID, ""), buildLibrary(t, "none", "")
	const (
		recorded = "/usr/lib/x/lib.so"
		entry    = ".debug/.build-id/11/223344556677889900aabbccddeeff00112233"
		byID     = "/usr/lib/debug/.build-id/11/223344556677889900aabbccddeeff00112233.debug"
	)
	type layout struct {
		files tree
		want  any
	}
	layouts := map[string]layout{
		"at its path":           {tree{recorded: lib.full}, "inner"},
		"stripped":              {tree{recorded: lib.stripped}, ""},
		"in the cache":          {tree{entry + "/elf": lib.full}, "inner"},
		"in an old cache":       {tree{entry: lib.full}, "inner"},
		"split in the cache":    {tree{entry + "/elf": lib.stripped, entry + "/debug": lib.debug}, "inner"},
		"stripped in the cache": {tree{entry + "/elf": lib.stripped, recorded: lib.full}, "inner"},
		"rebuilt but cached":    {tree{entry + "/elf": lib.full, recorded: other.full}, "inner"},
		"absent":                {tree{}, dso.ErrNotFound},
		"a folder":              {tree{recorded + "/f": lib.full}, dso.ErrNotFound},
		"rebuilt":               {tree{recorded: other.full}, dso.ErrBuildID},
		"rebuilt without an ID": {tree{recorded: bare.full}, dso.ErrBuildID},
		"overwritten in cache":  {tree{entry + "/elf": other.full}, dso.ErrBuildID},
		"empty":                 {tree{recorded: nil}, dso.ErrDamaged},
		"cut short":             {tree{recorded: lib.full[:40]}, dso.ErrDamaged},
		"a stale debug file":    {tree{recorded: lib.stripped, "/usr/lib/x/lib.debug": other.debug}, ""},
		"stale, then right":     {tree{recorded: lib.stripped, "/usr/lib/x/lib.debug": other.debug, byID: lib.debug}, "inner"},
	}
	for _, place := range []string{
		"/usr/lib/x/lib.debug", "/usr/lib/x/.debug/lib.debug", "/usr/lib/debug/usr/lib/x/lib.debug",
		"/usr/lib/debug/usr/lib/x/lib.so.debug", "/usr/lib/debug/usr/lib/x/lib.so", byID,
		"/usr/lib/x/.debug/lib.so", "/usr/lib/debug/lib/x/lib.so",
	} {
		layouts["debug file "+filepath.Dir(place)+" "+filepath.Ext(place)] = layout{tree{recorded: lib.stripped, place: lib.debug}, "inner"}
	}
	for name, l := range layouts {
		t.Run(name, func(t *testing.T) {
			s := dso.Search{SymFS: l.files.Write(t)}
			// The mapping's own ID outranks the table's.
			listed := perfdata.Header{BuildIDs: []perfdata.FileID{{Path: recorded, BuildID: rawID(otherID)}}}
			checkSymbol(t, loaderFor(t, s, listed), &dso.File{Path: recorded, BuildID: rawID(oneID)}, lib.inner, l.want)

			listed.BuildIDs = append(listed.BuildIDs,
				perfdata.FileID{Path: recorded, BuildID: rawID(oneID)},
				perfdata.FileID{Path: recorded, BuildID: rawID(otherID), Mode: perfdata.ModeGuestUser})
			checkSymbol(t, loaderFor(t, s, listed), &dso.File{Path: recorded}, lib.inner, l.want)
		})
	}

	t.Run("deleted", func(t *testing.T) {
		for _, place := range []string{recorded, entry + "/elf"} {
			loader := loaderFor(t, dso.Search{SymFS: tree{place: lib.full}.Write(t)}, perfdata.Header{})
			checkSymbol(t, loader, &dso.File{Path: recorded + " (deleted)", BuildID: rawID(oneID)}, lib.inner, "inner")
			checkSymbol(t, loader, &dso.File{Path: recorded + " (deleted)"}, lib.inner, dso.ErrNotFound)
		}
	})
	t.Run("flat", func(t *testing.T) {
		root := tree{"lib.so": lib.stripped, "lib.debug": lib.debug}.Write(t)
		checkSymbol(t, loaderFor(t, dso.Search{SymFS: root, Flat: true}, perfdata.Header{}), &dso.File{Path: recorded}, lib.inner, "inner")
		checkSymbol(t, loaderFor(t, dso.Search{SymFS: root}, perfdata.Header{}), &dso.File{Path: recorded}, lib.inner, dso.ErrNotFound)
	})
	t.Run("no way out of symfs", func(t *testing.T) {
		root := tree{"lib.so": lib.full, "symfs/x/f": nil}.Write(t)
		for _, flat := range []bool{false, true} {
			loader := loaderFor(t, dso.Search{SymFS: filepath.Join(root, "symfs"), Flat: flat}, perfdata.Header{})
			for _, path := range []string{"../lib.so", "/../lib.so", "/x/../../lib.so", "..", filepath.Join(root, "lib.so")} {
				checkSymbol(t, loader, &dso.File{Path: path, BuildID: rawID(oneID)}, lib.inner, dso.ErrNotFound)
			}
		}
	})
}

func TestFindWithoutRecordedID(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	root := tree{"lib.so": lib.full}.Write(t)
	before, after := perfdata.Header{Modified: time.Now().Add(-time.Hour)}, perfdata.Header{Modified: time.Now().Add(time.Hour)}
	f := &dso.File{Path: filepath.Join(root, "lib.so")}

	checkSymbol(t, loaderFor(t, dso.Search{}, before), f, lib.inner, dso.ErrNewer)
	checkSymbol(t, loaderFor(t, dso.Search{}, after), f, lib.inner, "inner")
	checkSymbol(t, loaderFor(t, dso.Search{}, perfdata.Header{Pipe: true}), f, lib.inner, "inner")
	checkSymbol(t, loaderFor(t, dso.Search{}, before), &dso.File{Path: f.Path, BuildID: rawID(oneID)}, lib.inner, "inner")
	checkSymbol(t, loaderFor(t, dso.Search{SymFS: root}, before), &dso.File{Path: "/lib.so"}, lib.inner, "inner")
}

func TestDebugLinkChecksum(t *testing.T) {
	lib, other := buildLibrary(t, "none", ""), buildLibrary(t, "none", "int variable = 1;")
	for want, debug := range map[string][]byte{"inner": lib.debug, "": other.debug} {
		loader := loaderFor(t, dso.Search{SymFS: tree{"lib.so": lib.stripped, "lib.debug": debug}.Write(t)}, perfdata.Header{})
		checkSymbol(t, loader, &dso.File{Path: "/lib.so"}, lib.inner, want)
	}
}

func TestWhollyStripped(t *testing.T) {
	dir := compile(t, "void _start(void) {}", "-static", "-s")
	checkSymbol(t, loaderFor(t, dso.Search{SymFS: dir}, perfdata.Header{}), &dso.File{Path: "/out"}, 0, dso.ErrStripped)
}

func TestBuildIDLengths(t *testing.T) {
	short, long := oneID[:32], oneID+otherID[:24]
	padded := short + "00000000"
	for _, c := range []struct {
		actual, recorded string
		padded           bool
		place            string
		want             any
	}{
		{short, padded, true, "lib.so", "inner"},
		{short, padded, true, ".debug/.build-id/11/" + short[2:] + "/elf", "inner"},
		{short, padded, true, ".debug/.build-id/11/" + padded[2:] + "/elf", "inner"},
		{short, padded, false, "lib.so", dso.ErrBuildID},
		{short, oneID, true, "lib.so", dso.ErrBuildID},
		{oneID, short, false, "lib.so", dso.ErrBuildID},
		{long, oneID, false, "lib.so", "inner"},
		{"11", "11", false, "lib.so", "inner"},
	} {
		lib := buildLibrary(t, c.actual, "")
		h := perfdata.Header{BuildIDs: []perfdata.FileID{{Path: "/lib.so", BuildID: rawID(c.recorded), Padded: c.padded}}}
		checkSymbol(t, loaderFor(t, dso.Search{SymFS: tree{c.place: lib.full}.Write(t)}, h), &dso.File{Path: "/lib.so"}, lib.inner, c.want)
	}
}

func TestCacheThatPerfMade(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	home := tree{"lib.so": lib.full}.Write(t)
	path := filepath.Join(home, "lib.so")
	testenv.Run(t, home, "perf", "--buildid-dir", filepath.Join(home, ".debug"), "buildid-cache", "--add", path)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	loader, err := symtab.NewLoader(dso.Search{})
	if err != nil {
		t.Fatal(err)
	}
	defer loader.Close()
	checkSymbol(t, loader, &dso.File{Path: path, BuildID: rawID(oneID)}, lib.inner, "inner")

	_, err = loader.Finder().Find(&dso.File{Path: path, BuildID: rawID(otherID)})
	if want := path + ": not found"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestInjectedFilesWithOneBuildID(t *testing.T) {
	lib := buildLibrary(t, oneID, "")
	renamed := bytes.ReplaceAll(lib.full, []byte("inner"), []byte("other"))
	root := tree{"jitted-7-0.so": lib.full, "jitted-7-1.so": renamed}.Write(t)
	loader := loaderFor(t, dso.Search{SymFS: root}, perfdata.Header{})
	checkSymbol(t, loader, &dso.File{Path: "/jitted-7-0.so"}, lib.inner, "inner")
	checkSymbol(t, loader, &dso.File{Path: "/jitted-7-1.so"}, lib.inner, "other")
}
