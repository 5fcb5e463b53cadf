package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

const showsSource, lacksSource = `sum \+= rand`, `!sum \+= rand`

func rewrite(t *testing.T, dir, text string, age time.Duration) {
	t.Helper()
	when := time.Now().Add(-age)
	if err := os.Chtimes(testenv.WriteFile(t, dir, "walk.c", []byte(text)), when, when); err != nil {
		t.Fatal(err)
	}
}

func TestChecksumDecidesWhetherSourceChanged(t *testing.T) {
	t.Parallel()
	dir := compileIn(t, "walk.c", walkSource, "clang", "-O2", "-gdwarf-5")
	recording := recordingAt(t, dir, "walk", 0)
	rewrite(t, dir, walkSource, -time.Hour)
	expectRows(t, annotation(t, recording), showsSource, `!warning`)
	rewrite(t, dir, "\n"+walkSource, time.Hour)
	expectRows(t, annotation(t, recording, "--prefix", "/"), lacksSource, `its checksum differs`, `: walk.c:10$`)
}

func TestEachUnitHasItsOwnChecksumOfASource(t *testing.T) {
	t.Parallel()
	const source = "int NAME(int n) { return n + 1; }\n"
	dir := compileIn(t, "walk.c", source, "clang", "-c", "-gdwarf-5", "-DNAME=stale")
	rewrite(t, dir, strings.ReplaceAll(source, "+ 1", "* 77"), 0)
	testenv.Run(t, dir, "clang", "-gdwarf-5", "-DNAME=fresh", "-c", "walk.c")
	if err := os.Rename(filepath.Join(dir, "app"), filepath.Join(dir, "stale.o")); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, dir, "clang", "-shared", "-o", "app", "stale.o", "walk.o")
	image := testenv.ReadFile(t, dir, "app")
	_, stale := testenv.ELFSymbol(t, image, "stale")
	_, fresh := testenv.ELFSymbol(t, image, "fresh")
	expectRows(t, annotation(t, recordingAt(t, dir, "stale", 0, 0, fresh-stale)), `<stale>:\n.*its checksum differs`, `<fresh>:\n.*\* 77`)
}

func TestSourceWithoutChecksumGoesByAge(t *testing.T) {
	t.Parallel()
	dir := compileIn(t, "walk.c", walkSource, "gcc", "-O2", "-gdwarf-4")
	recording := recordingAt(t, dir, "walk", 0)
	rewrite(t, dir, walkSource+"\n", -time.Hour)
	expectRows(t, annotation(t, recording), lacksSource, `no source: .*walk.c: it is newer than app`)
	expectRows(t, annotation(t, recording, "--prefix", "/"), showsSource, `warning: .*walk.c: it is newer than app`)
}

func TestMovedSourceIsFoundByPrefix(t *testing.T) {
	t.Parallel()
	dir, elsewhere := compileIn(t, "walk.c", walkSource, "gcc", "-O2", "-g"), t.TempDir()
	recording := recordingAt(t, dir, "walk", 0)
	removeAll(t, filepath.Join(dir, "walk.c"))
	expectRows(t, annotation(t, recording), lacksSource, `no source: .*walk.c: not found`, `100.00 : `)
	rewrite(t, elsewhere, strings.Replace(walkSource, "rand();", "rand(); // \x1b[2J", 1), time.Hour)
	expectRows(t, annotation(t, recording, "--prefix", elsewhere, "--prefix-strip", strconv.Itoa(strings.Count(dir, "/"))),
		showsSource, `!warning`, "!\x1b")
}

func TestSourceFromDebuginfod(t *testing.T) {
	dir := compileIn(t, "walk.c", walkSource, "gcc", "-O2", "-g", "-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567")
	recording := recordingAt(t, dir, "walk", 0)
	removeAll(t, filepath.Join(dir, "walk.c"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/buildid/0123456789abcdef0123456789abcdef01234567/source"+dir+"/walk.c" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, walkSource)
	}))
	defer server.Close()
	t.Setenv("DEBUGINFOD_URLS", server.URL)
	t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
	expectRows(t, annotation(t, recording), showsSource, `!warning`)
}

func TestArchiveCarriesSourcesOnRequest(t *testing.T) {
	dir := compileIn(t, "walk.c", walkSource, "gcc", "-O2", "-g")
	recording := recordingAt(t, dir, "walk", 0)
	with, without := recording+".with", recording+".without"
	reportText(t, "archive", "-i", recording, "-o", with, "--sources")
	reportText(t, "archive", "-i", recording, "-o", without)
	want := annotation(t, recording)
	expectRows(t, want, showsSource)
	expectRows(t, annotation(t, without), lacksSource, `make it with --sources`, `100.00 : `)
	removeAll(t, dir)
	if got, stderr, _ := runWith(t, nil, "annotate", "-i", with); got != want {
		t.Errorf("got\n%s%s\nwant\n%s", got, stderr, want)
	}
}
