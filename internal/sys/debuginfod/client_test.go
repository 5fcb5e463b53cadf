package debuginfod

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const content = "the right file"

var id = []byte{0xab, 0xcd}

func verify(path string) error {
	if data, _ := os.ReadFile(path); string(data) != content {
		return errors.New("the wrong file")
	}
	return nil
}

func honest(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/buildid/abcd/debuginfo" {
		http.NotFound(w, r)
		return
	}
	fmt.Fprint(w, content)
}

// clientOf returns a Client with an empty cache, and the count of its requests.
func clientOf(t *testing.T, handlers ...http.HandlerFunc) (*Client, *atomic.Int32) {
	t.Helper()
	t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
	requests := new(atomic.Int32)
	var urls []string
	for _, handle := range handlers {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			handle(w, r)
		}))
		t.Cleanup(s.Close)
		urls = append(urls, strings.Replace(s.URL, "//", "//user:secret@", 1)+"/")
	}
	c, err := New(urls)
	if err != nil {
		t.Fatal(err)
	}
	return c, requests
}

func TestBadServers(t *testing.T) {
	send := func(w http.ResponseWriter, text string) {
		fmt.Fprint(w, text)
		_ = http.NewResponseController(w).Flush()
	}
	repeat := func(text string, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for ; r.Context().Err() == nil; time.Sleep(pause) {
				send(w, text)
			}
		}
	}
	brief, block := limits{stall: 200 * time.Millisecond}, strings.Repeat("x", progressStep)
	for name, bad := range map[string]struct {
		handle  http.HandlerFunc
		limits  limits
		want    string
		givenUp bool
	}{
		"fails":  {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }, limits{}, "status 502", false},
		"lies":   {func(w http.ResponseWriter, _ *http.Request) { send(w, "other") }, limits{}, "the wrong file", false},
		"silent": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, brief, "_TIMEOUT", true},
		"stalls": {func(w http.ResponseWriter, r *http.Request) { send(w, block); <-r.Context().Done() }, brief, "_TIMEOUT", true},
		"drips":  {repeat("x", time.Millisecond), brief, "_TIMEOUT", true},
		"floods": {repeat(block, 0), limits{size: 1 << 20}, "_MAXSIZE", false},
		"plods":  {repeat(block, 20*time.Millisecond), limits{total: 200 * time.Millisecond}, "_MAXTIME", false},
		"breaks off": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "99")
			send(w, content)
		}, limits{}, io.ErrUnexpectedEOF.Error(), false},
	} {
		t.Run(name, func(t *testing.T) {
			c, requests := clientOf(t, bad.handle)
			c.limits = bad.limits
			for range 2 {
				_, err := c.Fetch(id, DebugInfo, verify)
				if err == nil || !strings.Contains(err.Error(), bad.want) || strings.Contains(err.Error(), "secret") {
					t.Errorf("got %v, want %q and no password", err, bad.want)
				}
			}
			if n := requests.Load(); (n < 2) != bad.givenUp {
				t.Errorf("%d requests for two fetches", n)
			}
			if left, _ := filepath.Glob(filepath.Join(string(c.cache), "*", "*")); len(left) > 0 {
				t.Errorf("left in the cache: %v", left)
			}

			c, _ = clientOf(t, bad.handle, honest)
			c.limits = bad.limits
			if _, err := c.Fetch(id, DebugInfo, verify); err != nil {
				t.Errorf("with a second server: %v", err)
			}
		})
	}
}

func TestCache(t *testing.T) {
	c, requests := clientOf(t, honest)
	fetch := func(kind Artifact, want error, wantRequests int32) {
		t.Helper()
		if _, err := c.Fetch(id, kind, verify); !errors.Is(err, want) || requests.Load() != wantRequests {
			t.Errorf("%s: got %v after %d requests, want %v after %d", kind, err, requests.Load(), want, wantRequests)
		}
	}
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(string(c.cache), name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	fetch(DebugInfo, nil, 1)
	fetch(DebugInfo, nil, 1)
	write("abcd/debuginfo", "damaged")
	fetch(DebugInfo, nil, 2)

	fetch(Executable, ErrAbsent, 3)
	fetch(Executable, ErrAbsent, 3)
	write("cache_miss_s", "0\n")
	fetch(Executable, ErrAbsent, 4)
}

func TestEnvironment(t *testing.T) {
	t.Setenv("DEBUGINFOD_TIMEOUT", "-1")
	t.Setenv("DEBUGINFOD_MAXTIME", "7")
	t.Setenv("DEBUGINFOD_MAXSIZE", "14")
	c, _ := clientOf(t, honest)
	if want := (limits{0, 7 * time.Second, int64(len(content))}); c.limits != want {
		t.Errorf("got %v, want %v", c.limits, want)
	}
	if _, err := c.Fetch(id, DebugInfo, verify); err != nil {
		t.Errorf("a file of just the largest size: %v", err)
	}
	t.Setenv("DEBUGINFOD_MAXSIZE", "1G")
	if _, err := New(nil); err == nil || !strings.Contains(err.Error(), "DEBUGINFOD_MAXSIZE") {
		t.Errorf("a size that is no number: got %v", err)
	}
}
