package console

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
)

// A pager passes output to a terminal, through $PAGER if it is longer than the screen.
type pager struct {
	*Console
	room int // lines, before the screen is full
	held bytes.Buffer

	out     io.Writer // nil while output is held
	program *exec.Cmd
	pipe    io.Closer
}

// Page calls content with the standard output or, on a terminal, with a pager.
func (c *Console) Page(content func(io.Writer) error) error {
	_, lines, _ := terminalSize(c.Stdout)
	if !IsCapableTerminal(c.Stdout) {
		return content(c.Stdout)
	}
	p := &pager{Console: c, room: lines - 1}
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
	p.out = p.Stdout
	command, set := os.LookupEnv("PAGER")
	if _, err := exec.LookPath("less"); !set && err == nil {
		command = "less"
	}
	if command == "" {
		return
	}
	program := exec.Command("sh", "-c", command)
	program.Stdout, program.Stderr = p.Stdout, p.Stderr
	program.Env = append([]string{"LESS=FRSX"}, os.Environ()...) // keep colours and long lines, unless the user says otherwise
	pipe, err := program.StdinPipe()
	if err == nil && program.Start() == nil {
		signal.Ignore(os.Interrupt) // Ctrl-C is now the pager's, which must not lose its terminal
		p.out, p.program, p.pipe = pipe, program, pipe
	}
}

func (p *pager) close() error {
	if p.program == nil {
		_, err := p.held.WriteTo(p.Stdout)
		return err
	}
	_ = p.pipe.Close() // the pager may have been quit
	const notFound = 127
	if exit := (*exec.ExitError)(nil); errors.As(p.program.Wait(), &exit) && exit.ExitCode() == notFound {
		return errors.New("the pager wasn't found: mend PAGER, or set it to nothing")
	}
	return nil
}
