// Package symbolizecmd is perfrep normalize and perfrep symbolize, which reads the lines that it prints.
package symbolizecmd

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/textfile"
	"github.com/perfrep/perfrep/symbolize"
)

// noName is what addr2line and llvm-symbolizer print too.
const noName = "??"

// Symbolize names the lines that normalize prints.
type Symbolize struct {
	search dso.Search
	style  demangle.Style

	symbolizer *symbolize.Symbolizer
	files      map[fileRef]*symbolize.File // nil for one that names nothing
	warned     map[string]bool             // the warnings about damaged debug files so far
}

// NewSymbolize returns the command with its defaults.
func NewSymbolize() *Symbolize {
	return &Symbolize{search: input.DefaultSearch(), style: demangle.Default, files: map[fileRef]*symbolize.File{}, warned: map[string]bool{}}
}

// Describe returns the option table.
func (s *Symbolize) Describe() *cli.Command {
	return &cli.Command{
		Name:    "symbolize",
		Brief:   "turn normalized addresses into functions and source lines",
		Summary: "Print the function, inlined calls and source line for each line of perfrep normalize on standard input.",
		Sections: []cli.Section{
			{Title: "Input", Options: input.BinaryOptions(&s.search)},
			{Title: "Names", Options: []cli.Option{
				flags.Names(&s.style),
			}},
		},
		Examples: []string{"perfrep normalize 4711 0x55d0c8a01139 | perfrep symbolize", "perfrep symbolize --binary-path build < addresses.txt"},
	}
}

// Run carries out the command.
func (s *Symbolize) Run(c *console.Console, operands []string) (result console.Status, err error) {
	if len(operands) > 0 {
		return console.NoResult, fmt.Errorf("unexpected argument %q: symbolize reads standard input", operands[0])
	}
	if err := input.CheckSearch(s.search); err != nil {
		return console.NoResult, err
	}
	if s.symbolizer, err = symbolize.New(s.search); err != nil {
		return console.NoResult, err
	}
	defer s.symbolizer.Close()
	return s.filter(c)
}

// filter answers each line that is not blank, even a bad one, so that the answers stay in step.
func (s *Symbolize) filter(c *console.Console) (console.Status, error) {
	const byteOrderMark = "\uFEFF"   // at the start of each file, if several were joined
	out := bufio.NewWriter(c.Stdout) // a failed write shows at the next Flush
	lines := bufio.NewScanner(flushingReader{c.Stdin, out})
	lines.Split(textfile.ScanLines())
	result, number := console.Done, 1
	for ; lines.Scan(); number++ {
		line := strings.Trim(strings.TrimPrefix(lines.Text(), byteOrderMark), " \t")
		if strings.Contains(line, "\x00") {
			return console.NoResult, errors.Join(fmt.Errorf("line %d is binary or UTF-16: save the input as UTF-8", number), out.Flush())
		}
		if line == "" {
			continue
		}
		var frames []symbolize.Frame
		if n, err := parseAddressLine(line); err != nil {
			c.Say("warning: line %d: %v", number, err)
			result = console.Damaged
		} else {
			frames = s.lookup(c, n.fileRef, n.offset)
		}
		_, _ = out.WriteString(s.format(frames))
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return console.NoResult, errors.Join(fmt.Errorf("line %d is too long to be from perfrep normalize", number), out.Flush())
	}
	return result, errors.Join(lines.Err(), out.Flush())
}

// A flushingReader flushes the output before it waits for more input.
type flushingReader struct {
	from    io.Reader
	answers *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if r.answers.Flush() != nil {
		return 0, io.EOF // the writer keeps the error
	}
	return r.from.Read(p)
}

// lookup returns the frames at an offset, and says once if anything is amiss with its file.
func (s *Symbolize) lookup(c *console.Console, f fileRef, offset dso.Offset) []symbolize.Frame {
	file, known := s.files[f]
	if !known && f.mark != markNoFile {
		var err error
		if file, err = s.open(f); err != nil {
			c.Say("warning: %v", err)
		}
		for _, damage := range s.symbolizer.PassedOver() {
			if text := damage.Error(); !s.warned[text] && !errors.Is(err, damage) {
				c.Say("warning: %s", text)
			}
			s.warned[damage.Error()] = true
		}
		s.files[f] = file
	}
	if file == nil {
		return nil
	}
	frames, err := file.Lookup(offset)
	if err != nil {
		c.Say("warning: %v", err)
		s.files[f] = nil
	}
	return frames
}

func (s *Symbolize) open(f fileRef) (*symbolize.File, error) {
	if f.mark == markUnreadID {
		return nil, fmt.Errorf("%s: its build ID was not read, so no file can be told to be it", f.path)
	}
	file, err := s.symbolizer.Open(f.path, f.id)
	if err == nil && file.BuildID != f.id { // a line without an ID means that the file had none
		return nil, fmt.Errorf("%s: %w: it has %s", file.Path, dso.ErrBuildID, file.BuildID)
	}
	return file, err
}

// format returns a line for each frame, and one for none.
func (s *Symbolize) format(frames []symbolize.Frame) string {
	lines := make([]string, len(frames))
	for i, frame := range frames {
		text := frame.Symbol
		if !frame.Plain {
			text = demangle.Name(text, s.style)
		}
		if text = cmp.Or(text, noName); frame.Source != "" {
			text += fmt.Sprintf(" at %s:%d", frame.Source, frame.Line)
		}
		lines[i] = printable.String(text)
	}
	return cmp.Or(strings.Join(lines, "\n (inlined by) "), noName) + "\n"
}
