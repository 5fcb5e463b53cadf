package saved

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/perfrep/perfrep/internal/format/export"
)

// A document is an input's lines, without what editors, terminals and CI logs add.
type document struct {
	table       lineTable
	count, size int // in lines and in bytes
	// mayBeReport is set if some line could belong to a JSON or text report. Only then is lines filled.
	mayBeReport bool
	lines       []string
	// unended is set if the last line has no line break.
	unended bool
}

// pattern compiles on first use, so that runs that read no saved input don't pay.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	terminalCode = pattern(`\x1b(\[[0-9;?]*[A-Za-z]|\(B)`)
	// logPrefix is the stamp on each line of a log: that of GitHub Actions (after
	// the job and step that gh adds), Azure, GitLab, Jenkins, ts or docker build.
	logPrefix = pattern(`^(([^\t]*\t[^\t]*\t\x{feff}?)?\[?(\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?` +
		`\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?\]?( \d\d[OE])?|#\d+ \d+\.\d+)([ \t]|$)`)
)

func readDocument(r io.Reader) (*document, error) {
	in := bufio.NewReaderSize(atMost(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxSize), 32<<10)
	// A recording may be huge, so it is turned down by its start.
	if start, _ := in.Peek(512); bytes.IndexByte(start, 0) >= 0 {
		return nil, fmt.Errorf("it is binary, or UTF-16 without a byte order mark, so %w", ErrUnknown)
	}
	doc := &document{}
	for more := true; more; {
		text, err := readLine(in)
		if more = err == nil; !more && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for line := range bytes.Lines(withPlainBlanks(text)) {
			if err := doc.add(line); err != nil {
				return nil, err
			}
		}
	}
	doc.table.finish()
	if doc.mayBeReport {
		doc.lines = make([]string, doc.count)
		for _, e := range doc.table.entries {
			doc.lines[e.index] = doc.table.text(e)
		}
	}
	return doc, nil
}

// readLine is ReadSlice for a line of any length.
func readLine(in *bufio.Reader) ([]byte, error) {
	line, err := in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	start := bytes.Clone(line)
	rest, err := in.ReadBytes('\n')
	return append(start, rest...), err
}

var plainBlanks = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ")

// withPlainBlanks makes each kind of line break an LF, and a no-break space a space.
func withPlainBlanks(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 && !bytes.Contains(text, []byte("\u00a0")) {
		return text
	}
	return []byte(plainBlanks.Replace(string(text)))
}

func (d *document) add(line []byte) error {
	ended := line[len(line)-1] == '\n'
	if ended && d.count == maxLines {
		return fmt.Errorf("it has more than %d lines, the limit for a saved run", maxLines)
	}
	clean := cleanLine(line)
	if len(clean) > 0 {
		d.table.add(d.count, clean)
		d.mayBeReport = d.mayBeReport || marksReport(clean)
	}
	d.count, d.size, d.unended = d.count+1, d.size+len(line), len(clean) > 0 && !ended
	return nil
}

// marksReport reports whether a line is of a kind that each report has: the
// name of the JSON format, a heading or a row. The cheap tests come first.
func marksReport(line []byte) bool {
	has := func(c byte) bool { return bytes.IndexByte(line, c) >= 0 }
	return has('"') && bytes.Contains(line, []byte(export.JSONFormat)) ||
		has('#') && isHeading(string(line)) ||
		has('%') && rowStart().MatchString(withDecimalPoints(string(line)))
}

func cleanLine(line []byte) []byte {
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = terminalCode().ReplaceAll(line, nil)
	}
	line = bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), " \t\n\x1a")
	const longestPrefix = 256
	if start := line[:min(len(line), longestPrefix)]; mayHaveLogPrefix(start) {
		return line[len(logPrefix().Find(start)):]
	}
	return line
}

// mayHaveLogPrefix spares most lines the regexp: a stamp is docker's, or has a colon between digits.
func mayHaveLogPrefix(start []byte) bool {
	for rest := start; ; {
		i := bytes.IndexByte(rest, ':')
		if i < 0 || i == len(rest)-1 {
			return bytes.HasPrefix(start, []byte("#"))
		}
		if i > 0 && isDigit(rest[i-1]) && isDigit(rest[i+1]) {
			return true
		}
		rest = rest[i+1:]
	}
}
