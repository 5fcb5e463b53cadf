package debuginfod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// progressStep is how much a server must send within each time-out, so that
// one that drips counts as stalled.
const progressStep = 100 << 10

// A server is given up for good once it stalls or can't be reached: a report
// asks for many files, and should wait only once.
type server struct {
	url    string
	alive  context.Context
	giveUp context.CancelCauseFunc
}

func newServer(prefix string) *server {
	if !strings.Contains(prefix, "://") {
		prefix = "http://" + prefix
	}
	s := &server{url: strings.TrimSuffix(strings.TrimRight(prefix, "/"), "/buildid")}
	s.alive, s.giveUp = context.WithCancelCause(context.Background())
	return s
}

// name returns the URL without its password.
func (s *server) name() string {
	parsed, err := url.Parse(s.url)
	if err != nil {
		return "DEBUGINFOD_URLS"
	}
	return parsed.Redacted()
}

func (s *server) download(to io.Writer, id []byte, kind Artifact, l limits) error {
	ctx := s.alive
	if l.total > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, l.total, fmt.Errorf("took over %v (DEBUGINFOD_MAXTIME)", l.total))
		defer cancel()
	}
	progress := func() {}
	if l.stall > 0 {
		watchdog := time.AfterFunc(l.stall, func() { s.giveUp(fmt.Errorf("timed out after %v (DEBUGINFOD_TIMEOUT)", l.stall)) })
		defer watchdog.Stop()
		progress = func() { watchdog.Reset(l.stall) }
	}
	response, err := get(ctx, fmt.Sprintf("%s/buildid/%x/%s", s.url, id, kind))
	if err != nil {
		s.giveUp(cmp.Or(context.Cause(ctx), err))
		return context.Cause(s.alive)
	}
	defer response.Body.Close()
	if err := receive(to, response, l.size, progress); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func get(ctx context.Context, address string) (response *http.Response, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil {
		request.Header.Set("User-Agent", "perfrep")
		response, err = http.DefaultClient.Do(request)
	}
	if wordy, ok := errors.AsType[*url.Error](err); ok {
		err = wordy.Err // the caller names the server
	}
	return response, err
}

func receive(to io.Writer, response *http.Response, maxSize int64, progress func()) error {
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return ErrAbsent
	default:
		return fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	for size := int64(0); maxSize == 0 || max(size, response.ContentLength) <= maxSize; progress() {
		n, err := io.Copy(to, io.LimitReader(response.Body, progressStep))
		if n == 0 || err != nil {
			return err
		}
		size += n
	}
	return fmt.Errorf("larger than %d bytes (DEBUGINFOD_MAXSIZE)", maxSize)
}
