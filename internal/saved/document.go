package saved

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A document is an input's lines, without what editors, terminals and CI logs add.
type document struct {
	lines []string
	size  int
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
	in := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	// A recording may be huge, so it is turned down by its start.
	if start, _ := in.Peek(512); bytes.IndexByte(start, 0) >= 0 {
		return nil, fmt.Errorf("it is binary, or UTF-16 without a byte order mark, so %w", ErrUnknown)
	}
	text, err := readAtMost(in, maxSize)
	if err != nil {
		return nil, err
	}
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	if strings.Count(text, "\n") > maxLines {
		return nil, fmt.Errorf("it has more than %d lines, the limit for a saved run", maxLines)
	}
	doc := &document{size: len(text)}
	for line := range strings.Lines(text) {
		clean := cleanLine(line)
		doc.lines = append(doc.lines, clean)
		doc.unended = clean != "" && !strings.HasSuffix(line, "\n")
	}
	return doc, nil
}

func cleanLine(line string) string {
	if strings.Contains(line, "\x1b") {
		line = terminalCode().ReplaceAllString(line, "")
	}
	line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), " \t\n\x1a")
	const longestPrefix = 256
	return line[len(logPrefix().FindString(line[:min(len(line), longestPrefix)])):]
}
