package sniff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/perfrep/perfrep/internal/text/textfile"
)

// IsRecording knows perf's magic numbers, old and new in both byte orders.
func (r *Reader) IsRecording() bool {
	start := string(r.Start(len(recordingMagic)))
	return start == recordingMagic || start == "2ELIFREP" || start == "PERFFILE"
}

// IsPprof reports whether the content starts as a pprof profile does.
func (r *Reader) IsPprof() bool {
	start := r.Start(startSize)
	return isPprof(start) && !isText(start)
}

const recordingMagic = "PERFILE2"

// Wanted is what a caller can read, in the words of a message.
type Wanted string

// The values of Wanted.
const (
	Recording Wanted = "a perf recording"
	Run       Wanted = "a recording or a saved report"
)

// Refusal explains why an input that has not been read from isn't what is wanted:
// it says what the input is, and what to do.
func (r *Reader) Refusal(wanted Wanted) error {
	start, err := r.content.Peek(startSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if damage := r.Damage(); damage != nil && len(start) < startSize {
		return fmt.Errorf("%w: get a whole copy", damage)
	}
	return &refusal{bytes.Clone(start), r.Compression(), wanted}
}

// A refusal does its work only if it is shown, since a caller may have to ask for it before it reads.
type refusal struct {
	start       []byte
	compression string
	wanted      Wanted
}

func (r *refusal) Error() string {
	if inner := compressionOf(r.start); inner != nil {
		return fmt.Sprintf("it is packed twice, with %s and then %s: run %[2]s -d on it first", inner.name, r.compression)
	}
	what, advice := describe(r.start)
	if saved, ok := savedKinds[what]; ok && r.wanted == Run {
		what, advice = saved.unreadable, giveOriginal+", or a whole report as perfrep wrote it"
	} else if ok {
		advice += "; perfrep diff " + saved.hint
	}
	if r.compression != "" {
		what += " (packed with " + r.compression + ")"
	}
	return fmt.Sprintf("it is %s, not %s: %s", what, r.wanted, advice)
}

const (
	giveOriginal = "give the perf.data that it was made from"
	giveRecorded = "give the file that perf record or perfrep record wrote"
	copyAsBinary = "copy the original again as a binary file, as scp does"
	giveMember   = ", and give the recording inside"
)

// signatures lists the formats that a magic number gives away.
var signatures = [...]struct {
	offset              int
	magic, what, advice string
}{
	{0, "\x7fELF", "an ELF file", "to profile a program, run perfrep record -- PROGRAM"},
	{0, "PK\x03\x04", "a ZIP file", "unzip it" + giveMember},
	{0, "PK\x05\x06", "an empty ZIP file", "check the step that made it"},
	{257, "ustar", "a tar file", "run tar xf on it" + giveMember},
	{0, "7z\xbc\xaf\x27\x1c", "a 7-Zip file", "run 7z x on it" + giveMember},
	{0, "\x04\x22\x4d\x18", "LZ4 data", "run lz4 -d on it first"},
	{0, "version https://git-lfs", "a Git LFS pointer", "run git lfs pull to fetch the file"},
	{0, "DTiJ", "a jitdump file", giveRecorded + ", which leads to this one"},
	{0, "\xff\xfeP\x00E\x00R\x00F\x00", "UTF-16 text, as PowerShell's > makes of any data", copyAsBinary},
	{0, "UEVSRklMRT", "a recording in base64", "run base64 -d on it first"},
}

// CheckTextConversion returns an error if a recording's bytes show that it was handled as text.
func CheckTextConversion(data []byte) error {
	const headerSize, enough = 512, 4
	if bytes.Count(data[:min(len(data), headerSize)], []byte("\ufffd")) >= enough {
		return errors.New("it was copied as UTF-8 text, which replaced many of its bytes: " + copyAsBinary)
	}
	if hasOnlyCRLF(data[:min(len(data), 256<<10)]) {
		return errors.New("it was copied as text, which put a CR before each LF: " + copyAsBinary)
	}
	return nil
}

// hasOnlyCRLF stops at the first bare LF, which in an intact recording comes early.
func hasOnlyCRLF(data []byte) bool {
	const enough = 8 // among binary data, no coincidence
	for count := 0; ; count++ {
		at := bytes.IndexByte(data, '\n')
		if at <= 0 || data[at-1] != '\r' {
			return at < 0 && count >= enough
		}
		data = data[at+1:]
	}
}

func describe(start []byte) (what, advice string) {
	for _, s := range signatures {
		if hasAt(start, s.offset, s.magic) {
			return s.what, s.advice
		}
	}
	switch at := bytes.Index(start, []byte(recordingMagic)); {
	case len(start) == 0:
		return "an empty file", "check that the recorder ran, and that the disk had room"
	case at > 0 && isText(start[:at]) && !isText(start[at:]):
		return "text", fmt.Sprintf("one starts after its first %d bytes; cut those off with tail -c +%d", at, at+1)
	case isText(textfile.Plain(start)):
		return describeText(string(textfile.Plain(start)))
	case isPprof(start):
		return "a pprof profile", "open it with go tool pprof, compare it with perfrep diff, or " + giveOriginal
	case len(bytes.Trim(start, "\x00")) == 0:
		return "a run of zeros", "the machine may have stopped before the file reached the disk; record again"
	}
	return "binary data of an unknown kind", giveRecorded
}

func isText(data []byte) bool {
	return !bytes.ContainsFunc(data, func(c rune) bool { return c < '\a' })
}

const kindJSON, kindReport, kindFolded = "JSON", "the text of a report", "folded stacks"

// savedKinds can be a [Run]. Each has a hint for whoever wanted a recording, and
// a description for when it was refused as a Run too.
var savedKinds = map[string]struct{ hint, unreadable string }{
	kindJSON:   {"also reads the reports of --format json", "JSON"},
	kindReport: {"can compare reports", "text that only starts like a report"},
	kindFolded: {"can compare folded stacks", "text that only looks like folded stacks"},
}

// textKinds is in order: a report's rows can look like anything.
var textKinds = [...]struct{ pattern, what, advice string }{
	{`\A\s*(?i:<!doctype html|<html|<head|<body)`, "an HTML page", "if it was downloaded, the server sent this in its place; check the address and your login"},
	{`\A\s*<(\?xml|svg|Error)`, "an XML or SVG file", giveRecorded},
	{`\A\s*\{\s*"`, kindJSON, giveOriginal},
	{`^# (Samples:|Overhead|Total Lost Samples|To display the perf\.data)|\A\s*\d+\.\d\d% `, kindReport, giveOriginal},
	{`Performance counter stats for`, "the text of perf stat", "sample with perf record or perfrep record"},
	{`^.* \d+(/\d+)? +(\[\d+\] +)?\d+\.\d{6,9}: |^\t +[0-9a-f]+ .*\(.*\)\r?$`, "the text of perf script", giveOriginal},
	{`^# (captured on|cmdline) +:`, "the text of perf report or perf script", giveOriginal},
	{`^\[ perf record: `, "the messages of perf record", "give the file that they name, perf.data unless -o said otherwise"},
	{`^\S.*;.* \d+\r?$`, kindFolded, giveOriginal},
}

func describeText(text string) (what, advice string) {
	for _, k := range textKinds {
		if regexp.MustCompile("(?m)" + k.pattern).MatchString(text) { // only a failing run gets here
			return k.what, k.advice
		}
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("text that starts %.40q", strings.TrimSpace(line)), giveRecorded
}

// isPprof reports whether data starts with several fields of a profile.proto, which has no magic number.
func isPprof(data []byte) bool {
	// The fields of its Profile that are numbers, and those that have a length.
	const numbers, sized = 1<<7 | 1<<8 | 1<<9 | 1<<10 | 1<<12 | 1<<13 | 1<<14 | 1<<15, 0x7e | 1<<11 | 1<<13
	const enough = 4
	for range enough {
		if len(data) == 0 {
			return false
		}
		field, wire := uint64(1)<<(data[0]>>3), data[0]&7
		value, n := binary.Uvarint(data[1:])
		switch {
		case n > 0 && wire == 0 && field&numbers != 0:
			data = data[1+n:]
		case n > 0 && wire == 2 && field&sized != 0 && value <= uint64(len(data)-1-n):
			data = data[1+n+int(value):]
		default:
			return false
		}
	}
	return true
}
