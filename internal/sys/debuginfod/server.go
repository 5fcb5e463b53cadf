package debuginfod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// progressStep is how much a server must send within each time-out, so that
// one that drips counts as stalled.
const progressStep = 100 << 10

const maxRedirects = 10

// A server is given up for good once it stalls or can't be reached: a report
// asks for many files, and should wait only once.
type server struct {
	base   *url.URL // ends in a slash
	policy string   // the tag that demands a check of signatures, if any
	alive  context.Context
	giveUp context.CancelCauseFunc
}

// A transientError is a failure that another attempt may not have.
type transientError struct {
	error
	unreachable bool // there was no answer at all
}

// name returns the URL without its credentials. A token may stand in the place of the user.
func (s *server) name() string {
	return strings.TrimSuffix((&url.URL{Scheme: s.base.Scheme, Host: s.base.Host, Path: s.base.Path}).String(), "/")
}

func (s *server) download(to io.Writer, resource string, set *settings) error {
	ctx, l := s.alive, set.limits
	if l.total > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, l.total, fmt.Errorf("took over %v (DEBUGINFOD_MAXTIME)", l.total))
		defer cancel()
	}
	resetWatchdog := func() {}
	if l.stall > 0 {
		watchdog := time.AfterFunc(l.stall, func() { s.giveUp(fmt.Errorf("timed out after %v (DEBUGINFOD_TIMEOUT)", l.stall)) })
		defer watchdog.Stop()
		resetWatchdog = func() { watchdog.Reset(l.stall) }
	}
	content, size, err := s.open(ctx, resource, set.headers)
	if err != nil {
		if cause := context.Cause(ctx); cause != nil {
			s.giveUp(cause)
			return cause
		}
		return err
	}
	defer content.Close()
	if s.policy != "" { // in the shared cache, gdb would take the file for a checked one
		return fmt.Errorf("has it, but %s demands a signature check, which perfrep doesn't make: "+
			"fetch it with debuginfod-find, or put ima:ignore before this server in DEBUGINFOD_URLS", s.policy)
	}
	var shown time.Time
	err = receive(to, content, size, l.size, func(received int64) {
		if resetWatchdog(); time.Since(shown) >= time.Second {
			shown = time.Now()
			logLine(set.progress, "downloading %s/%s: %d bytes so far", s.name(), resource, received)
		}
	})
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// open returns a resource's content, and its size if that is known.
func (s *server) open(ctx context.Context, resource string, headers http.Header) (io.ReadCloser, int64, error) {
	if s.base.Scheme == "file" {
		f, err := mmap.OpenRegular(filepath.FromSlash(s.base.Path + resource))
		if errors.Is(err, fs.ErrNotExist) {
			err = ErrAbsent
		}
		return f, 0, err
	}
	address := *s.base
	address.Path, address.RawPath = s.base.Path+resource, s.base.EscapedPath()+escapePath(resource)
	response, err := get(ctx, address.String(), headers)
	if err != nil {
		return nil, 0, &transientError{err, true}
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, 0, statusError(response.StatusCode)
	}
	return response.Body, response.ContentLength, nil
}

func get(ctx context.Context, address string, headers http.Header) (response *http.Response, err error) {
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) >= maxRedirects {
			return fmt.Errorf("more than %d redirects", maxRedirects)
		}
		if first := earlier[0].URL; next.URL.Host != first.Host || first.Scheme == "https" && next.URL.Scheme != "https" {
			maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return name != "User-Agent" }) // any may be a secret
		}
		return nil
	}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil {
		request.Header.Set("User-Agent", "perfrep")
		maps.Copy(request.Header, headers)
		request.Host = cmp.Or(headers.Get("Host"), request.Host)
		response, err = client.Do(request)
	}
	if wordy, ok := errors.AsType[*url.Error](err); ok {
		err = wordy.Err // the caller names the server
	}
	return response, err
}

func statusError(status int) error {
	err := fmt.Errorf("HTTP status %d", status)
	switch {
	case status == http.StatusNotFound:
		return ErrAbsent
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w: give it credentials in DEBUGINFOD_HEADERS_FILE, or in its URL", err)
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests:
		return &transientError{error: err}
	}
	return err
}

func receive(to io.Writer, content io.Reader, statedSize, maxSize int64, progress func(received int64)) error {
	for size := int64(0); maxSize == 0 || max(size, statedSize) <= maxSize; progress(size) {
		n, err := io.Copy(to, io.LimitReader(content, progressStep))
		if _, isLocal := errors.AsType[*fs.PathError](err); err != nil && !isLocal {
			return &transientError{error: err}
		}
		if n == 0 || err != nil {
			return err
		}
		size += n
	}
	return fmt.Errorf("larger than %d bytes (DEBUGINFOD_MAXSIZE)", maxSize)
}
