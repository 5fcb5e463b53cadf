package console

import (
	"cmp"
	"io"
	"os"

	"golang.org/x/term"
)

// terminalSize returns the size of w if it is a terminal.
func terminalSize(w io.Writer) (columns, lines int, ok bool) {
	f, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(f.Fd())) {
		return 0, 0, false
	}
	columns, lines, _ = term.GetSize(int(f.Fd())) // a terminal needn't know its size
	return cmp.Or(max(columns, 0), 80), cmp.Or(max(lines, 0), 24), true
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	_, _, ok := terminalSize(w)
	return ok
}

// IsCapableTerminal reports whether w is a terminal that takes escape sequences.
func IsCapableTerminal(w io.Writer) bool { return IsTerminal(w) && os.Getenv("TERM") != "dumb" }

// A ColorMode is a value of --stdio-color.
type ColorMode uint8

// The values of --stdio-color.
const (
	ColorAuto ColorMode = iota
	ColorAlways
	ColorNever
)

// AppliesTo reports whether what is written to w gets colours.
func (m ColorMode) AppliesTo(w io.Writer) bool {
	return m == ColorAlways || m == ColorAuto && os.Getenv("NO_COLOR") == "" && IsCapableTerminal(w)
}
