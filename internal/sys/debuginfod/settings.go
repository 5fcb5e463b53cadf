package debuginfod

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	defaultTimeout = 90 // seconds, as in elfutils
	defaultRetries = 2  // as in elfutils
	defaultMaxSize = 4 << 30

	maxHeadersSize = 1 << 20
)

// limits bound one download. Zero means no bound.
type limits struct {
	stall time.Duration // for each progressStep bytes
	total time.Duration
	size  int64
}

// settings is what the environment says about downloads.
type settings struct {
	limits  limits
	retries int64

	headers    http.Header
	headersErr error // a public server may do without them

	verbose, progress io.Writer
}

func readSettings() (settings, error) {
	stall, stallErr := number("DEBUGINFOD_TIMEOUT", defaultTimeout)
	total, totalErr := number("DEBUGINFOD_MAXTIME", 0)
	size, sizeErr := number("DEBUGINFOD_MAXSIZE", defaultMaxSize)
	retries, retriesErr := number("DEBUGINFOD_RETRY_LIMIT", defaultRetries)
	s := settings{
		limits: limits{seconds(stall), seconds(total), size}, retries: retries,
		verbose: stderrIf("DEBUGINFOD_VERBOSE"), progress: stderrIf("DEBUGINFOD_PROGRESS"),
	}
	if path := os.Getenv("DEBUGINFOD_HEADERS_FILE"); path != "" {
		var err error
		if s.headers, err = readHeaders(path); err != nil {
			s.headersErr = fmt.Errorf("DEBUGINFOD_HEADERS_FILE: %w", err)
		}
	}
	return s, cmp.Or(stallErr, totalErr, sizeErr, retriesErr)
}

func number(name string, fallback int64) (int64, error) {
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

func stderrIf(name string) io.Writer {
	if os.Getenv(name) != "" {
		return os.Stderr
	}
	return io.Discard
}

// readHeaders takes the lines that are "Name: value". Like elfutils, it skips all others.
func readHeaders(path string) (http.Header, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxHeadersSize))
	if err != nil {
		return nil, err
	}
	field := regexp.MustCompile("^([-!#$%&'*+.^`|~\\w]+):[ \t]*([\t[:^cntrl:]]+)$") // RFC 9110, section 5
	headers := http.Header{}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if m := field.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			headers.Add(m[1], m[2])
		}
	}
	headers.Del("Accept-Encoding") // net/http unpacks only what it asked for itself
	return headers, nil
}
