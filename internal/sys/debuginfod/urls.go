package debuginfod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// parseURLs reads the words of DEBUGINFOD_URLS: servers, and tags that give the
// signature policy of those that follow. The error is about the first word that
// is neither, and leaves the others usable.
func parseURLs(urls []string) (servers []*server, firstErr error) {
	policy := ""
	for i, word := range strings.Fields(strings.Join(urls, " ")) {
		if isPolicyTag(word) {
			if policy = word; word == "ima:ignore" {
				policy = ""
			}
			continue
		}
		base, err := parseURL(word)
		if err != nil {
			firstErr = cmp.Or(firstErr, fmt.Errorf("word %d of DEBUGINFOD_URLS %w", i+1, err)) // it may hold a password
			continue
		}
		if !slices.ContainsFunc(servers, func(s *server) bool { return s.base.String() == base.String() && s.policy == policy }) {
			s := &server{base: base, policy: policy}
			s.alive, s.giveUp = context.WithCancelCause(context.Background())
			servers = append(servers, s)
		}
	}
	if len(servers) == 0 {
		firstErr = cmp.Or(firstErr, errors.New("DEBUGINFOD_URLS names no server"))
	}
	return servers, firstErr
}

// isPolicyTag tells ima:enforcing from a host named ima, with a port or a password.
func isPolicyTag(word string) bool {
	name, ok := strings.CutPrefix(word, "ima:")
	return ok && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz") == ""
}

func parseURL(word string) (*url.URL, error) {
	if !strings.Contains(word, "://") && !strings.HasPrefix(word, "file:/") {
		word = "http://" + word
	}
	base, err := url.Parse(strings.TrimSuffix(strings.TrimRight(word, "/"), "/buildid") + "/")
	switch {
	case err != nil:
		return nil, errors.New("is not a URL")
	case base.Scheme == "file" && (base.Host == "" || base.Host == "localhost"):
	case base.Scheme != "http" && base.Scheme != "https" || base.Host == "":
		return nil, errors.New("is not an http://, https:// or file:/// URL")
	}
	return base, nil
}

// escapePath leaves only slashes and RFC 3986's unreserved characters, as elfutils does.
func escapePath(path string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(path))
}
