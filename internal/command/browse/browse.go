// Package browse is what the commands that take --tui share.
package browse

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/tui"
)

// Option returns --tui.
func Option(on *bool) cli.Option {
	return cli.Switch("tui", "browse in the terminal; ? lists the keys", func(given bool) { *on = given })
}

// StdioOption returns --stdio, which undoes an earlier --tui.
func StdioOption(browser *bool) cli.Option {
	return cli.Switch("stdio", "write text", func(on bool) { *browser = *browser && !on })
}

// A Session holds the terminal for a browser, and the messages that must wait until it is given back.
type Session struct {
	terminal *tui.Terminal
	console  *console.Console
	held     strings.Builder
}

// Start finds out whether there is a terminal, before the work is done. Unless it fails, Flush must follow.
func Start(c *console.Console, color console.ColorMode) (*Session, error) {
	switch {
	case !console.IsTerminal(c.Stdout):
		return nil, errors.New("--tui needs a terminal, and standard output is none: leave it out for text, or over ssh give -t")
	case !console.IsCapableTerminal(c.Stdout):
		return nil, errors.New("--tui needs a terminal that can move its cursor, and TERM is dumb")
	}
	terminal, err := tui.OpenTerminal(color.AppliesTo(c.Stdout))
	if err != nil {
		return nil, fmt.Errorf("--tui: %w", err)
	}
	return &Session{terminal: terminal, console: c}, nil
}

// Holding returns a console whose messages wait for Flush, since some terminals can't bring back what the browser covers.
func (s *Session) Holding() *console.Console {
	return &console.Console{Stdin: s.console.Stdin, Stdout: s.console.Stdout, Stderr: &s.held}
}

// Warnings returns the messages that wait, followed by those in more, as the browser shows them.
func (s *Session) Warnings(more string) (warnings []string) {
	for _, message := range strings.Split("\n"+s.held.String()+more, "\n"+console.Program+": ")[1:] {
		warnings = append(warnings, strings.TrimSpace(message)+"\n")
	}
	return warnings
}

// Flush prints the messages that wait.
func (s *Session) Flush() { fmt.Fprint(s.console.Stderr, s.held.String()) }

// Run shows a browser until the user quits, or a signal ends it.
func (s *Session) Run(b *tui.Browser) (console.Status, error) {
	signals, release := console.CatchSignals(syscall.SIGQUIT) // which would leave the terminal raw
	defer release()
	signal, err := s.terminal.Run(b, signals)
	if signal != nil {
		return console.SignalStatus(signal), nil
	}
	return console.Done, err
}
