package main

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"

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

func isTerminal(w io.Writer) bool {
	_, _, ok := terminalSize(w)
	return ok
}

// isCapableTerminal reports whether w is a terminal that takes escape sequences.
func isCapableTerminal(w io.Writer) bool { return isTerminal(w) && os.Getenv("TERM") != "dumb" }

// A colorMode is a value of --stdio-color.
type colorMode uint8

const (
	colorAuto colorMode = iota
	colorAlways
	colorNever
)

func (m colorMode) appliesTo(w io.Writer) bool {
	return m == colorAlways || m == colorAuto && os.Getenv("NO_COLOR") == "" && isCapableTerminal(w)
}

// A pager passes output to a terminal, through $PAGER if it is longer than the screen.
type pager struct {
	*console
	room int // lines, before the screen is full
	held bytes.Buffer

	out     io.Writer // nil while output is held
	program *exec.Cmd
	pipe    io.Closer
}

// page calls content with the standard output or, on a terminal, with a pager.
func (c *console) page(content func(io.Writer) error) error {
	_, lines, _ := terminalSize(c.stdout)
	if !isCapableTerminal(c.stdout) {
		return content(c.stdout)
	}
	p := &pager{console: c, room: lines - 1}
	err := content(p)
	return cmp.Or(p.close(), err)
}

func (p *pager) Write(data []byte) (int, error) {
	if p.out != nil {
		return p.out.Write(data)
	}
	p.held.Write(data)
	if p.room -= bytes.Count(data, []byte{'\n'}); p.room >= 0 {
		return len(data), nil
	}
	p.start()
	_, err := p.held.WriteTo(p.out)
	return len(data), err
}

// start runs the pager. Without one, output goes to the terminal itself.
func (p *pager) start() {
	p.out = p.stdout
	command, set := os.LookupEnv("PAGER")
	if _, err := exec.LookPath("less"); !set && err == nil {
		command = "less"
	}
	if command == "" {
		return
	}
	program := exec.Command("sh", "-c", command)
	program.Stdout, program.Stderr = p.stdout, p.stderr
	program.Env = append([]string{"LESS=FRSX"}, os.Environ()...) // keep colours and long lines, unless the user says otherwise
	pipe, err := program.StdinPipe()
	if err == nil && program.Start() == nil {
		signal.Ignore(os.Interrupt) // Ctrl-C is now the pager's, which must not lose its terminal
		p.out, p.program, p.pipe = pipe, program, pipe
	}
}

func (p *pager) close() error {
	if p.program == nil {
		_, err := p.held.WriteTo(p.stdout)
		return err
	}
	_ = p.pipe.Close() // the pager may have been quit
	const notFound = 127
	if exit := (*exec.ExitError)(nil); errors.As(p.program.Wait(), &exit) && exit.ExitCode() == notFound {
		return errors.New("the pager wasn't found: mend PAGER, or set it to nothing")
	}
	return nil
}
