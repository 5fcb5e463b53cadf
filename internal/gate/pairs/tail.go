package pairs

import (
	"io"
	"os"
	"strings"
	"time"
)

// The most output that a tail gives.
const (
	tailBytes = 8 << 10
	tailLines = 40
)

// A tail keeps the end of what is written to a pipe. The pipe is not left to
// os/exec, whose Wait would last as long as a background child holds it.
type tail struct {
	reader, writer *os.File
	drained        chan struct{}
	kept           []byte
	truncated      bool
}

func newTail() (*tail, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	t := &tail{reader: reader, writer: writer, drained: make(chan struct{})}
	go func() {
		defer close(t.drained)
		_, _ = io.Copy(t, reader) // any error is the end
	}()
	return t, nil
}

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	if excess := len(t.kept) - tailBytes; excess > 0 {
		t.kept, t.truncated = append(t.kept[:0], t.kept[excess:]...), true
	}
	return len(data), nil
}

// text returns the last lines, once the command has ended.
func (t *tail) text() string {
	t.writer.Close()
	_ = t.reader.SetReadDeadline(time.Now().Add(time.Second)) // a daemon may hold the pipe for good
	<-t.drained
	text := strings.TrimRight(strings.ReplaceAll(string(t.kept), "\r\n", "\n"), " \t\r\n")
	lines := strings.Split(text, "\n")
	if t.truncated || len(lines) > tailLines {
		return "...\n" + strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
	}
	return text
}

func (t *tail) close() {
	t.writer.Close()
	t.reader.Close()
}
