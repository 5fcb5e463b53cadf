package main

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

// A progressBar shows how much of the input has been read, once that has taken a while.
type progressBar struct {
	out         io.Writer
	columns     int
	done, total atomic.Int64
	stop, ended chan struct{}
}

// startProgress draws on a terminal until the bar is ended.
func startProgress(out io.Writer) *progressBar {
	columns, _, _ := terminalSize(out)
	b := &progressBar{out: out, columns: columns, stop: make(chan struct{}), ended: make(chan struct{})}
	go b.run()
	return b
}

// set takes the number of bytes read, and that of all or else 0.
func (b *progressBar) set(done, total int64) {
	b.done.Store(done)
	b.total.Store(total)
}

// Write puts a message in the bar's place.
func (b *progressBar) Write(message []byte) (int, error) {
	_, err := b.out.Write(append([]byte(clearLine), message...))
	return len(message), err
}

// end removes the bar from the screen.
func (b *progressBar) end() {
	close(b.stop)
	<-b.ended
}

func (b *progressBar) run() {
	defer close(b.ended)
	for wait := progressDelay; ; wait = progressInterval {
		select {
		case <-b.stop:
			if wait != progressDelay {
				fmt.Fprint(b.out, clearLine)
			}
			return
		case <-time.After(wait):
			fmt.Fprint(b.out, clearLine+progressLine(b.done.Load(), b.total.Load(), b.columns))
		}
	}
}

func progressLine(done, total int64, columns int) string {
	const barWidth, megabyte = 30, 1e6
	line := fmt.Sprintf("Reading: %.0f MB", float64(done)/megabyte)
	if total > 0 {
		share := min(float64(done)/float64(total), 1)
		bar := strings.Repeat("=", int(share*barWidth))
		line = fmt.Sprintf("Reading: %3.0f%% [%-*s] of %.0f MB", 100*share, barWidth, bar, float64(total)/megabyte)
	}
	return line[:min(len(line), columns-1)] // a line that wraps can't be erased
}
