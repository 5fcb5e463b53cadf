package symbolizecmd

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/normalize"
	"github.com/perfrep/perfrep/perfdata"
)

// What a line has in place of a build ID. None of them is hexadecimal.
const (
	markNoID     = "-"       // the file has none
	markUnreadID = "?"       // the file could not be read
	markNoFile   = "unknown" // the rest is the address and a reason
)

// A fileRef is all of a line but its offset.
type fileRef struct {
	mark string // empty if there is an id
	id   perfdata.BuildID
	path string
}

// An addressLine is a line that normalize writes and symbolize reads: "ID 0xOFFSET PATH".
type addressLine struct {
	fileRef
	offset normalize.Offset
}

func newAddressLine(f normalize.File, offset normalize.Offset) addressLine {
	n := addressLine{fileRef{id: f.BuildID, path: f.Path}, offset}
	if f.Deleted {
		n.path += " (deleted)"
	}
	switch {
	case f.Kind == normalize.Unknown:
		n.mark, n.path = markNoFile, strings.TrimSuffix(f.Err.Error()+" "+f.Path, " ")
	case f.Err != nil:
		n.mark = markUnreadID
	case f.BuildID == "":
		n.mark = markNoID
	}
	return n
}

func (n addressLine) String() string {
	return fmt.Sprintf("%s%s %#x %s", n.mark, n.id.String(), uint64(n.offset), escapePath(n.path))
}

// parseAddressLine reads a line that has no blanks around it. With an ID the path may be left out.
func parseAddressLine(line string) (n addressLine, err error) {
	id, rest := cutBlanks(line)
	number, path := cutBlanks(rest)
	if number == "" || path == "" && id == markNoID {
		return n, errors.New("want a build ID, an offset and a path")
	}
	switch id {
	case markNoID, markUnreadID, markNoFile:
		n.mark = id
	default:
		raw, err := hex.DecodeString(id)
		if err != nil {
			return n, fmt.Errorf("%.80q is not a build ID", id)
		}
		n.id = perfdata.BuildID(raw)
	}
	offset, err := parseHexNumber(number)
	n.offset, n.path = normalize.Offset(offset), unescapePath(path)
	return n, err
}

func cutBlanks(text string) (field, rest string) {
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimLeft(text[i:], " \t")
	}
	return text, ""
}

func parseHexNumber(text string) (uint64, error) {
	value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, 64)
	if err != nil {
		return 0, fmt.Errorf("%.80q is not a hexadecimal number of at most 64 bits", text)
	}
	return value, nil
}

// escapePath writes \xNN for a backslash, for what can't be printed, and for a
// space at the end, which would not survive an editor.
func escapePath(path string) string {
	path = printable.String(strings.ReplaceAll(path, `\`, `\x5c`))
	if rest, ok := strings.CutSuffix(path, " "); ok {
		return rest + `\x20`
	}
	return path
}

// unescapePath undoes escapePath. Any other backslash stands for itself.
func unescapePath(text string) string {
	var path strings.Builder
	for {
		before, after, found := strings.Cut(text, `\x`)
		if path.WriteString(before); !found {
			return path.String()
		}
		if code, err := hex.DecodeString(after[:min(2, len(after))]); err == nil && len(code) == 1 {
			path.Write(code)
			text = after[2:]
		} else {
			path.WriteString(`\x`)
			text = after
		}
	}
}
