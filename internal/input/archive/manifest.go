// Package archive writes and reads a recording together with the files that
// name its addresses. docs/archives.md describes the format.
package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/dso"
)

// Magic is how an archive, being a ZIP file, begins.
const Magic = "PK\x03\x04"

const (
	// version rises only when an older reader would give a wrong report.
	// Readers ignore the fields and members that they don't know.
	version = 1

	manifestName    = "perfrep-archive.json"
	recordingFolder = "recording/"

	maxManifestSize = 64 << 20
	maxKallsymsSize = 256 << 20
	maxTotalSize    = 256 << 30

	// maxManifestValues bounds the memory, since an entry of two bytes takes 200.
	maxManifestValues = 1 << 21
)

// ErrDamaged is the cause of every failure that is due to an archive's bytes.
var ErrDamaged = errors.New("damaged archive")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDamaged, fmt.Errorf(format, args...))
}

// IsRecordingPart reports whether name is that of a file in a --threads folder.
func IsRecordingPart(name string) bool {
	const maxDigits = 9
	digits, numbered := strings.CutPrefix(name, "data.")
	return name == "data" || numbered && 0 < len(digits) && len(digits) <= maxDigits && strings.Trim(digits, "0123456789") == ""
}

// A manifest is the archive's table of contents.
type manifest struct {
	Version  int       `json:"version"`
	Folder   bool      `json:"folder,omitempty"`  // the recording is one
	Modified time.Time `json:"modified,omitzero"` // of the recording; zero for a stream
	Files    []entry   `json:"files"`
}

// encode returns a text that is within the reader's limits, or else an error.
func (m manifest) encode() ([]byte, error) {
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil || checkManifest(text) == nil {
		return text, err
	}
	m.Files = withoutAbsent(m.Files)
	if text, err = json.Marshal(m); err != nil {
		return nil, err
	}
	if err := checkManifest(text); err != nil {
		return nil, fmt.Errorf("an archive can't list %d files: %w", len(m.Files), err)
	}
	return text, nil
}

func checkManifest(text []byte) error {
	switch {
	case len(text) > maxManifestSize:
		return fmt.Errorf("%s has more than %d MB", manifestName, maxManifestSize>>20)
	case bytes.Count(text, []byte(",")) > maxManifestValues:
		return fmt.Errorf("%s has more than %d values", manifestName, maxManifestValues)
	}
	return nil
}

// withoutAbsent drops the entries that only say that nothing was at a path, as a reader will find for itself.
func withoutAbsent(entries []entry) []entry {
	present := map[string]bool{}
	for _, e := range entries {
		if e.Cause != causeNotFound {
			present[foldedPath(e.Path)] = true
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return !present[foldedPath(e.Path)] })
}

// A key tells which of a recording's files an entry is about.
type key struct {
	Kind    string `json:"kind"`
	Path    string `json:"path"`               // as recorded
	BuildID string `json:"build_id,omitempty"` // of the mapping's own record, in hexadecimal
}

// An entry names the members that describe a recorded file, or says why there are none.
type entry struct {
	key
	// RawPath holds a Path that isn't UTF-8, which JSON can't.
	RawPath []byte `json:"raw_path,omitempty"`
	// Without a BuildID several files can have one key. Instance tells which this
	// is, and FoundID is the build ID of its Binary.
	Instance string `json:"instance,omitempty"`
	FoundID  string `json:"found_id,omitempty"`

	Binary   string `json:"binary,omitempty"`
	Symbols  string `json:"symbols,omitempty"`
	DWARF    string `json:"dwarf,omitempty"`
	Kallsyms string `json:"kallsyms,omitempty"`
	Linked   []link `json:"linked,omitempty"`

	Sources []sourceEntry `json:"sources,omitempty"`

	Cause   string `json:"cause,omitempty"`
	Missing string `json:"missing,omitempty"`
}

// A link names a member that holds a part of a binary's DWARF.
type link struct {
	Kind   string `json:"kind"`
	ID     string `json:"id,omitempty"` // in hexadecimal; for a package, the binary's build ID
	Member string `json:"member"`
}

// The words for kinds and causes are part of the format.
const (
	kindBinary = "binary"
	kindVDSO   = "vdso"
	kindJIT    = "jit"
	kindKernel = "kernel"
	kindModule = "module"

	linkSupplement = "dwz"
	linkObject     = "dwo"
	linkPackage    = "dwp"

	causeNotFound = "not-found"
)

// keyOf returns a key with no Kind for a file that needs nothing from an archive.
func keyOf(f *dso.File) key {
	k := key{Path: f.Path, BuildID: f.BuildID.String()}
	switch f.Kind {
	case dso.Binary:
		k.Kind = kindBinary
	case dso.VDSO:
		k.Kind = kindVDSO
	case dso.JIT:
		k.Kind = kindJIT
	case dso.Kernel:
		k.Kind = kindKernel
	case dso.Module:
		k.Kind = kindModule
	}
	return k
}

type cause struct {
	word string
	err  error
}

func causes() []cause {
	return []cause{
		{"no-jit-map", dso.ErrNoJITMap}, {"jit-clock", dso.ErrJITClock},
		{"build-id", dso.ErrBuildID}, {"newer", dso.ErrNewer}, {"restricted", dso.ErrRestricted},
		{"other-kernel", dso.ErrOtherKernel}, {"damaged", dso.ErrDamaged}, {"stripped", dso.ErrStripped},
		{causeNotFound, dso.ErrNotFound},
	}
}

func (e *entry) setMissing(err error) {
	e.Missing = err.Error()
	for _, c := range causes() {
		if errors.Is(err, c.err) {
			e.Cause = c.word
			return
		}
	}
}

// missing returns the error that was given to setMissing, as far as it matters.
func (e *entry) missing() error {
	for _, c := range causes() {
		if c.word == e.Cause {
			return &rewordedError{e.Missing, c.err}
		}
	}
	return &rewordedError{e.Missing, dso.ErrNotFound}
}

// A rewordedError is an error in other words.
type rewordedError struct {
	text  string
	cause error
}

func (e *rewordedError) Error() string { return e.text }
func (e *rewordedError) Unwrap() error { return e.cause }
