// Package console is what every command needs to talk to its user: the standard
// streams, exit statuses, the pager, progress lines and output files.
package console

import (
	"fmt"
	"io"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// Program starts each message.
const Program = "perfrep"

// A Status is the program's exit status.
type Status int

// The statuses that all commands share.
const (
	Done      Status = 0
	Regressed Status = 1
	NoResult  Status = 2
	Damaged   Status = 3 // a result was printed, but from damaged input
)

// A Console is a run's standard streams.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Say writes a line to standard error. Messages quote recordings, so they are made printable.
func (c *Console) Say(format string, args ...any) {
	fmt.Fprintf(c.Stderr, "%s: %s\n", Program, printable.String(fmt.Sprintf(format, args...)))
}

// Print writes text to standard output.
func (c *Console) Print(text string) error {
	_, err := io.WriteString(c.Stdout, text)
	return err
}
