// Package debuginfod fetches files by build ID from debuginfod servers, into
// the cache that gdb, perf and elfutils share.
package debuginfod

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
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

const (
	defaultTimeout = 90 // seconds, as in elfutils
	defaultMaxSize = 4 << 30
)

// limits bound one download. Zero means no bound.
type limits struct {
	stall time.Duration // for each progressStep bytes
	total time.Duration
	size  int64
}

// A Client asks a list of servers. It is safe for concurrent use.
type Client struct {
	servers []*server
	cache   cache
	limits  limits
}

// New returns a Client for the servers at urls, set up by the environment
// variables DEBUGINFOD_CACHE_PATH, _TIMEOUT, _MAXTIME and _MAXSIZE.
func New(urls []string) (*Client, error) {
	dir, dirErr := cacheDir()
	stall, stallErr := setting("DEBUGINFOD_TIMEOUT", defaultTimeout)
	total, totalErr := setting("DEBUGINFOD_MAXTIME", 0)
	size, sizeErr := setting("DEBUGINFOD_MAXSIZE", defaultMaxSize)
	if err := cmp.Or(dirErr, stallErr, totalErr, sizeErr); err != nil {
		return nil, err
	}
	c := &Client{cache: cache(dir), limits: limits{seconds(stall), seconds(total), size}}
	for _, url := range urls {
		c.servers = append(c.servers, newServer(url))
	}
	return c, nil
}

// CacheDir returns the folder that downloads go to.
func (c *Client) CacheDir() string { return string(c.cache) }

func setting(name string, fallback int64) (int64, error) {
	text := strings.TrimSpace(os.Getenv(name))
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, not a whole number", name, text)
	}
	return max(n, 0), nil
}

func seconds(n int64) time.Duration { return time.Duration(min(n, math.MaxInt32)) * time.Second }

// Fetch returns the path in the cache of the artifact with the given build ID,
// which it downloads if need be. No file is returned or kept unless verify,
// which is given its path, accepts it.
func (c *Client) Fetch(id []byte, kind Artifact, verify func(path string) error) (string, error) {
	entry := c.cache.entry(id, kind)
	if c.cache.isRecentMiss(entry) {
		return "", ErrAbsent
	}
	if verify(entry) == nil {
		return entry, nil
	}
	var failure error
	for _, s := range c.servers {
		err := store(entry, func(f *os.File) error { return s.download(f, id, kind, c.limits) }, verify)
		if err == nil {
			return entry, nil
		}
		if failure == nil && !errors.Is(err, ErrAbsent) {
			failure = fmt.Errorf("%s: %w", s.name(), err)
		}
	}
	if failure != nil {
		return "", failure // which may pass, so it is not remembered
	}
	noteMiss(entry)
	return "", ErrAbsent
}
