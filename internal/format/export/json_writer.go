package export

import (
	"bufio"
	"io"
	"strings"

	"github.com/perfrep/perfrep/internal/format/jsonvalue"
)

// A jsonWriter writes indented JSON a member at a time. encoding/json would
// hold a whole document, twice, and can't order the members of a map.
type jsonWriter struct {
	out     *bufio.Writer // it keeps the first error for Flush
	depth   int
	isEmpty bool // the innermost object or array has no member yet

	encoder *jsonvalue.Encoder
}

const jsonIndent = "  "

func newJSONWriter(w io.Writer) *jsonWriter {
	return &jsonWriter{out: bufio.NewWriterSize(w, 1<<16), encoder: jsonvalue.NewEncoder()}
}

// open starts an object or an array. Within an array, it has no name.
func (j *jsonWriter) open(name string, bracket byte) {
	j.start(name)
	_ = j.out.WriteByte(bracket)
	j.depth, j.isEmpty = j.depth+1, true
}

func (j *jsonWriter) close(bracket byte) {
	if j.depth--; !j.isEmpty {
		_, _ = j.out.WriteString("\n" + j.margin())
	}
	_ = j.out.WriteByte(bracket)
	j.isEmpty = false
}

// member takes a name that needs no escapes, and a value that can be encoded.
func (j *jsonWriter) member(name string, value any) {
	j.start(name)
	j.encoder.SetIndent(j.margin(), jsonIndent)
	_, _ = j.out.Write(j.encoder.Encode(value))
}

func (j *jsonWriter) start(name string) {
	if j.depth == 0 {
		return
	}
	if !j.isEmpty {
		_ = j.out.WriteByte(',')
	}
	_, _ = j.out.WriteString("\n" + j.margin())
	if j.isEmpty = false; name != "" {
		_, _ = j.out.WriteString(`"` + name + `": `)
	}
}

func (j *jsonWriter) margin() string { return strings.Repeat(jsonIndent, j.depth) }

func (j *jsonWriter) finish() error {
	_ = j.out.WriteByte('\n')
	return j.out.Flush()
}
