// Package debuginfod fetches files by build ID from debuginfod servers, into
// the cache that gdb, perf and elfutils share. It follows debuginfod-client-config(7).
package debuginfod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"
	"unicode"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// An Artifact is a kind of file that a server has for a build ID.
type Artifact string

// The values of Artifact.
const (
	DebugInfo  Artifact = "debuginfo"
	Executable Artifact = "executable"
)

// ErrAbsent is the error for a file that every server said it lacks.
var ErrAbsent = errors.New("no server has it")

// A Client asks a list of servers. It is safe for concurrent use.
type Client struct {
	settings
	servers []*server
	urlsErr error // why there are no more servers
	cache   cache
	cleaned sync.Once
}

// New returns a Client for urls, which has the form of DEBUGINFOD_URLS. The other
// DEBUGINFOD_ variables are read from the environment.
func New(urls []string) (*Client, error) {
	dir, dirErr := cacheDir()
	settings, err := readSettings()
	if err := cmp.Or(dirErr, err); err != nil {
		return nil, err
	}
	c := &Client{settings: settings, cache: cache(dir)}
	c.servers, c.urlsErr = parseURLs(urls)
	return c, nil
}

// CacheDir returns the folder that downloads go to.
func (c *Client) CacheDir() string { return string(c.cache) }

// Fetch returns the path in the cache of the artifact with the given build ID,
// which it downloads if need be. No file is returned or kept unless verify,
// which is given its path, accepts it.
func (c *Client) Fetch(id []byte, kind Artifact, verify func(path string) error) (string, error) {
	return c.fetch(fmt.Sprintf("buildid/%x/%s", id, kind), c.cache.entry(id, string(kind)), verify)
}

// FetchSource is [Client.Fetch] for a source file of the binary with the given
// build ID. The file's path is absolute, as its unit's DW_AT_comp_dir makes it.
func (c *Client) FetchSource(id []byte, file string) (string, error) {
	if !strings.HasPrefix(file, "/") {
		return "", fmt.Errorf("%s: a source file is fetched by its absolute path", file)
	}
	// Servers drop ".." in the same way, and here it can't lead out of the build ID's folder.
	return c.fetch(fmt.Sprintf("buildid/%x/source%s", id, path.Clean(file)), c.cache.entry(id, sourceEntryName(file)), hasContent)
}

// hasContent takes an empty file for none, which is what it means in the cache.
func hasContent(path string) error {
	f, err := mmap.Peek(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err = f.ReadAt(make([]byte, 1), 0); errors.Is(err, io.EOF) {
		return ErrAbsent
	}
	return err
}

// fetch returns entry, once that holds what a server has at resource.
func (c *Client) fetch(resource, entry string, verify func(path string) error) (string, error) {
	c.cleaned.Do(c.cache.cleanIfDue)
	if c.cache.isRecentMiss(entry) {
		c.logf("%s: the cache remembers a miss", resource)
		return "", cmp.Or(c.urlsErr, ErrAbsent)
	}
	if verify(entry) == nil {
		c.logf("%s: found in the cache", resource)
		noteUse(entry)
		return entry, nil
	}
	var failure error
	for _, s := range c.servers {
		err := c.ask(s, resource, entry, verify)
		if err == nil {
			return entry, nil
		}
		if failure == nil && !errors.Is(err, ErrAbsent) {
			failure = fmt.Errorf("%s: %w", s.name(), err)
		}
	}
	if failure = cmp.Or(c.headersErr, failure); failure != nil {
		return "", failure // which may pass, so it is not remembered
	}
	if len(c.servers) > 0 {
		noteMiss(entry)
	}
	return "", cmp.Or(c.urlsErr, ErrAbsent)
}

// ask tries one server, and again after a failure that may pass.
func (c *Client) ask(s *server, resource, entry string, verify func(path string) error) error {
	for attempt := int64(0); s.alive.Err() == nil; attempt++ {
		err := store(entry, func(w io.Writer) error { return s.download(w, resource, &c.settings) }, verify)
		if err == nil {
			c.logf("%s/%s: downloaded", s.name(), resource)
			return nil
		}
		c.logf("%s/%s: %v", s.name(), resource, err)
		transient, ok := errors.AsType[*transientError](err)
		if ok && attempt < c.retries {
			continue
		}
		if ok && transient.unreachable {
			s.giveUp(err)
		}
		return err
	}
	return context.Cause(s.alive)
}

func (c *Client) logf(format string, args ...any) { logLine(c.verbose, format, args...) }

func logLine(w io.Writer, format string, args ...any) {
	fmt.Fprintf(w, "debuginfod: %s\n", strings.Map(dropControl, fmt.Sprintf(format, args...)))
}

// dropControl keeps a path from a binary from steering the terminal.
func dropControl(r rune) rune {
	if unicode.IsControl(r) {
		return -1
	}
	return r
}
