package archive

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"github.com/perfrep/perfrep/dso"
)

// A Source is a file that some sampled code was compiled from.
type Source struct {
	Path    string // as the binary states it
	Content []byte
	Doubt   string // why it may not be the text that was compiled
	Err     error  // why there is no Content
}

// A sourceEntry names the member that holds a [Source], or says why there is none.
type sourceEntry struct {
	Path    string `json:"path"`
	RawPath []byte `json:"raw_path,omitempty"` // as in an entry
	Member  string `json:"member,omitempty"`
	Doubt   string `json:"doubt,omitempty"`
	Missing string `json:"missing,omitempty"`
}

func (w *writer) addSources(sources []Source) (entries []sourceEntry, err error) {
	for _, s := range sources {
		e := sourceEntry{Path: s.Path, Doubt: s.Doubt}
		if !utf8.ValidString(s.Path) {
			e.RawPath = []byte(s.Path)
		}
		if s.Err != nil {
			e.Missing = s.Err.Error()
		} else if e.Member, err = w.addOnce(plainName(s.Path), s.Content); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// UnpackCode is [Tree.Unpack] with DWARF, and returns any failure.
func (t *Tree) UnpackCode(f *dso.File) error {
	t.Unpack(f, DWARF)
	return t.Err()
}

// Source returns a source file of f, unless it has more than limit bytes.
func (t *Tree) Source(f *dso.File, path string, limit uint64) (content []byte, doubt string, err error) {
	t.mu.Lock()
	e := t.entryOf(f)
	t.mu.Unlock()
	if e == nil || len(e.Sources) == 0 {
		return nil, "", errors.New("the archive has no sources: make it with --sources, or give --prefix")
	}
	for _, s := range e.Sources {
		switch member := t.archive.members[s.Member]; {
		case s.RawPath == nil && s.Path != path, s.RawPath != nil && string(s.RawPath) != path:
		case s.Missing != "":
			return nil, "", errors.New("when the archive was made: " + s.Missing)
		case member != nil && member.UncompressedSize64 > limit:
			return nil, "", damaged("%s is too large", s.Member)
		default:
			var text bytes.Buffer
			err := t.archive.inflate(&text, s.Member)
			return text.Bytes(), s.Doubt, err
		}
	}
	return nil, "", errors.New("the archive has only the sources of sampled functions: give --prefix")
}
