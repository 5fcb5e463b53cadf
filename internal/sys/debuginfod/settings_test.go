package debuginfod

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	s := httptest.NewServer(handle)
	t.Cleanup(s.Close)
	return s.URL
}

func newClient(t *testing.T, urls string) *Client {
	t.Helper()
	t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
	c, err := New([]string{urls})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFormsOfURLs(t *testing.T) {
	url, empty := serve(t, honest), serve(t, http.NotFound)
	folder := filepath.ToSlash(testenv.Tree{"buildid/abcd/debuginfo": []byte(content)}.Write(t))
	for urls, want := range map[string]string{
		url + "/buildid/":                               "",
		strings.TrimPrefix(url, "http://"):              "",
		"\n" + empty + "\t " + url + "// ":              "",
		"file://" + folder:                              "",
		"file://" + folder + "/none":                    ErrAbsent.Error(),
		"ima:enforcing " + empty + " ima:ignore " + url: "",
		"ima:enforcing " + url + " ima:ignore " + url:   "",
		url + " ima:enforcing":                          "",
		"ima:enforcing " + url + " ima:ignore":          "ima:enforcing demands a signature check",
		"ima:other " + url:                              "ima:other demands a signature check",
		"ima:enforcing " + empty + " ima:ignore":        ErrAbsent.Error(),
		"ima:ignore":                                    "names no server",
		"http://user:secret " + url:                     "",
		empty + " http://user:secret":                   "word 2 of DEBUGINFOD_URLS is not a URL",
		"ftp://127.0.0.1":                               "is not an http",
	} {
		c := newClient(t, urls)
		for range 2 {
			_, err := c.Fetch(id, DebugInfo, verify)
			if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "secret") {
				t.Errorf("%q: got %v, want %q", urls, err, want)
			}
		}
		if _, err := os.Stat(c.cache.entry(id, "debuginfo")); strings.Contains(want, "signature") && err == nil {
			t.Errorf("%q: the cache has an unchecked file, or a false miss", urls)
		}
	}
}

func TestMissIsRememberedAmongTags(t *testing.T) {
	asked := make(chan bool, 9)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { asked <- true; http.NotFound(w, r) })
	c := newClient(t, "ima:enforcing "+url+" "+url+"/ ima:ignore")
	for range 3 {
		if _, err := c.Fetch(id, DebugInfo, verify); !errors.Is(err, ErrAbsent) || len(asked) != 1 {
			t.Errorf("got %v after %d requests", err, len(asked))
		}
	}
}

func TestHeaders(t *testing.T) {
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "" {
			t.Error("a header followed a redirect to another port")
		}
		honest(w, r)
	})
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer é" || r.Header.Get("X-Key") != "a: b" || r.Host != "inner" || r.UserAgent() != "ci" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, storage+r.URL.Path, http.StatusFound)
	})
	dir := t.TempDir()
	file := testenv.WriteFile(t, dir, "headers", []byte("authorization: Bearer é\r\n \n# a: note\nbad\nHost: inner\nUser-Agent:ci\nX-Key: a: b"))
	for path, want := range map[string]string{file: "<nil>", "": "401: give it credentials", filepath.Join(dir, "none"): "DEBUGINFOD_HEADERS_FILE: open"} {
		t.Setenv("DEBUGINFOD_HEADERS_FILE", path)
		if _, err := newClient(t, url).Fetch(id, DebugInfo, verify); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}

func TestRetries(t *testing.T) {
	for limit, succeeds := range map[string]bool{"": true, "1": false, "2": true} {
		t.Setenv("DEBUGINFOD_RETRY_LIMIT", limit)
		answers := make(chan http.HandlerFunc, 3)
		answers <- func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
		answers <- func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }
		answers <- honest
		c, _ := clientOf(t, func(w http.ResponseWriter, r *http.Request) { (<-answers)(w, r) })
		if _, err := c.Fetch(id, DebugInfo, verify); (err == nil) != succeeds {
			t.Errorf("limit %q: got %v", limit, err)
		}
	}
}

func TestVerboseAndProgress(t *testing.T) {
	t.Setenv("DEBUGINFOD_VERBOSE", "1")
	t.Setenv("DEBUGINFOD_PROGRESS", "1")
	c, _ := clientOf(t, honest)
	if c.verbose != os.Stderr || c.progress != os.Stderr {
		t.Error("the variables had no effect")
	}
	var log strings.Builder
	c.verbose, c.progress = &log, &log
	_, err := c.Fetch(id, DebugInfo, verify)
	if got := log.String(); err != nil || !strings.Contains(got, "14 bytes") || !strings.Contains(got, "abcd/debuginfo: downloaded") || strings.Contains(got, "secret") {
		t.Errorf("got %v, and %q", err, got)
	}
}

func TestCleaning(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no access times")
	}
	for interval, due := range map[string]bool{"3600": true, "9000": false} {
		c, _ := clientOf(t, honest)
		dir, old := c.CacheDir(), time.Now().Add(-2*time.Hour)
		for name, text := range map[string]string{intervalFile: interval, "max_unused_age_s": "60"} {
			_ = os.Chtimes(testenv.WriteFile(t, dir, name, []byte(text)), old, old)
		}
		stale := map[string]bool{"00/debuginfo": due, "01/source##a.c": due, "01/notes": false, "mine/debuginfo": false, "02/debuginfo": false}
		for name := range stale {
			_ = os.Chtimes(testenv.WriteFile(t, dir, name, []byte("x")), old, old)
		}
		noteUse(filepath.Join(dir, "02/debuginfo"))
		if _, err := c.Fetch(id, DebugInfo, verify); err != nil {
			t.Fatal(err)
		}
		stale["00"] = due
		for name, gone := range stale {
			if _, err := os.Stat(filepath.Join(dir, name)); (err != nil) != gone {
				t.Errorf("interval %s: %s: got %v", interval, name, err)
			}
		}
	}
}

// echoSource serves each source file with its own path as its content.
func echoSource(w http.ResponseWriter, r *http.Request) {
	if path, ok := strings.CutPrefix(r.URL.Path, "/buildid/abcd/source"); ok && !strings.Contains(r.RequestURI, "+") && path != "/none.c" {
		fmt.Fprint(w, path)
		return
	}
	http.NotFound(w, r)
}

func TestFetchSource(t *testing.T) {
	c, requests := clientOf(t, echoSource)
	long := strings.Repeat("/folder", 50)
	files := map[string]string{"/a/b.c": "/a/b.c", "/a##b.c": "/a##b.c", "/c++ é/?%.c": "/c++ é/?%.c", "/a/../../../d.c": "/d.c", long: long}
	for range 2 {
		for file, want := range files {
			path, err := c.FetchSource(id, file)
			if got, _ := os.ReadFile(path); string(got) != want || filepath.Dir(path) != filepath.Join(c.CacheDir(), "abcd") {
				t.Errorf("%s: got %q in %s, error %v", file, got, path, err)
			}
		}
		if _, err := c.FetchSource(id, "/none.c"); !errors.Is(err, ErrAbsent) {
			t.Errorf("a missing file: got %v", err)
		}
	}
	if _, err := c.FetchSource(id, "b.c"); err == nil || int(requests.Load()) != len(files)+1 {
		t.Errorf("a relative path: got %v, after %d requests in all", err, requests.Load())
	}
}

func TestSourceIsCachedWhereElfutilsLooks(t *testing.T) {
	const file = "/a/../b#c d.c"
	url := serve(t, echoSource)
	ours, err := newClient(t, url).FetchSource(id, file)
	if err != nil {
		t.Fatal(err)
	}
	find := exec.Command(testenv.Tool(t, "debuginfod-find"), "source", "abcd", file)
	find.Env = append(os.Environ(), "DEBUGINFOD_URLS="+url, "no_proxy=127.0.0.1")
	out, err := find.Output()
	theirs := strings.TrimSpace(string(out))
	if strings.HasPrefix(filepath.Base(theirs), "source-") {
		t.Skip("this elfutils names source files in another way")
	}
	if err != nil || theirs != ours {
		t.Errorf("got %s, and elfutils %s, error %v", ours, theirs, err)
	}
}
