package console

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"
)

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// A progressLine is redrawn on a terminal, once the work has taken a while.
type progressLine struct {
	out         io.Writer
	text        func() string
	stop, ended chan struct{}
}

// StartProgress draws on standard error until end is called. Messages go through the console that it returns.
func (c *Console) StartProgress(text func() string) (_ *Console, end func()) {
	p := &progressLine{out: c.Stderr, text: text, stop: make(chan struct{}), ended: make(chan struct{})}
	go p.run()
	return &Console{c.Stdin, c.Stdout, p}, p.end
}

// Write puts a message in the line's place.
func (p *progressLine) Write(message []byte) (int, error) {
	_, err := p.out.Write(append([]byte(clearLine), message...))
	return len(message), err
}

// end removes the line from the screen.
func (p *progressLine) end() {
	close(p.stop)
	<-p.ended
}

func (p *progressLine) run() {
	defer close(p.ended)
	columns, _, _ := terminalSize(p.out)
	for wait := progressDelay; ; wait = progressInterval {
		select {
		case <-p.stop:
			if wait != progressDelay {
				fmt.Fprint(p.out, clearLine)
			}
			return
		case <-time.After(wait):
			fmt.Fprint(p.out, clearLine+p.fit(columns))
		}
	}
}

// fit cuts the text off, since a line that wraps can't be erased.
func (p *progressLine) fit(columns int) string {
	line := p.text()
	return line[:min(len(line), columns-1)]
}

// ReadProgress is how many bytes of the input have been read.
type ReadProgress struct{ done, total atomic.Int64 }

// Set records the progress. A total of 0 is unknown.
func (r *ReadProgress) Set(done, total int64) {
	r.done.Store(done)
	r.total.Store(total)
}

func (r *ReadProgress) String() string {
	const megabyte = 1e6
	done, total := float64(r.done.Load()), float64(r.total.Load())
	if total == 0 {
		return fmt.Sprintf("Reading: %.0f MB", done/megabyte)
	}
	return fmt.Sprintf("Reading: %s of %.0f MB", ProgressBar(done/total), total/megabyte)
}

// ProgressBar draws a share from 0 to 1.
func ProgressBar(share float64) string {
	const width = 30
	share = min(share, 1)
	return fmt.Sprintf("%3.0f%% [%-*s]", 100*share, width, strings.Repeat("=", int(share*width)))
}
