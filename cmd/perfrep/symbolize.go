package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/cli"
	"github.com/perfrep/perfrep/internal/printable"
	"github.com/perfrep/perfrep/internal/procmaps"
	"github.com/perfrep/perfrep/internal/textfile"
	"github.com/perfrep/perfrep/symtab"
)

// noName is what addr2line and llvm-symbolizer print too.
const noName = "??"

// A symbolizeCommand names the lines that normalize prints.
type symbolizeCommand struct {
	input input
	style demangle.Style

	resolver *dso.Resolver
	files    map[normalizedFile]symbolSource
	told     map[string]bool // the damaged debug files, by their warnings
}

// A symbolSource names the offsets of one file. The zero value names none.
type symbolSource struct {
	table *symtab.Table
	debug *symtab.Debug
}

func newSymbolizeCommand() *symbolizeCommand {
	return &symbolizeCommand{input: newInput(), style: demangle.Default, files: map[normalizedFile]symbolSource{}, told: map[string]bool{}}
}

func (s *symbolizeCommand) describe() *cli.Command {
	isForKernel := func(o cli.Option) bool { return o.Name == "kallsyms" || o.Name == "vmlinux" }
	return &cli.Command{
		Name:    "symbolize",
		Summary: "Print the function, inlined calls and source line for each line of perfrep normalize on standard input.",
		Sections: []cli.Section{
			{Title: "Input", Options: slices.DeleteFunc(s.input.searchOptions(), isForKernel)},
			{Title: "Names", Options: []cli.Option{
				cli.OneOf("names", "how much of a demangled name to show", &s.style, []cli.Choice[demangle.Style]{
					{Word: "default", Value: demangle.Default}, {Word: "full", Value: demangle.Full}, {Word: "short", Value: demangle.Short},
				}),
			}},
		},
		Examples: []string{"perfrep normalize 4711 0x55d0c8a01139 | perfrep symbolize", "perfrep symbolize --binary-path build < addresses.txt"},
	}
}

func (s *symbolizeCommand) run(c *console, operands []string) (result status, err error) {
	if len(operands) > 0 {
		return statusNoResult, fmt.Errorf("unexpected argument %q: symbolize reads standard input", operands[0])
	}
	if err := s.input.checkSearch(); err != nil {
		return statusNoResult, err
	}
	if s.resolver, err = dso.NewResolver(s.input.search); err != nil {
		return statusNoResult, err
	}
	defer s.resolver.Close()
	return s.filter(c)
}

// filter answers each line that is not blank, even a bad one, so that the answers stay in step.
func (s *symbolizeCommand) filter(c *console) (status, error) {
	const byteOrderMark = "\uFEFF"   // at the start of each file, if several were joined
	out := bufio.NewWriter(c.stdout) // a failed write shows at the next Flush
	lines := bufio.NewScanner(flushingReader{c.stdin, out})
	lines.Split(textfile.ScanLines())
	result, number := statusDone, 1
	for ; lines.Scan(); number++ {
		line := strings.Trim(strings.TrimPrefix(lines.Text(), byteOrderMark), " \t")
		if strings.Contains(line, "\x00") {
			return statusNoResult, errors.Join(fmt.Errorf("line %d is binary or UTF-16: save the input as UTF-8", number), out.Flush())
		}
		if line == "" {
			continue
		}
		var source symbolSource
		n, err := parseNormalized(line)
		if err != nil {
			c.say("warning: line %d: %v", number, err)
			result = statusDamaged
		} else {
			source = s.source(c, n.normalizedFile)
		}
		calls := source.calls(n.offset)
		if err := cmp.Or(source.table.Err(), source.debug.Err()); err != nil {
			c.say("warning: %v", err)
			s.files[n.normalizedFile], calls = symbolSource{}, []symtab.Call{{}}
		}
		for i, call := range calls {
			if i > 0 {
				_, _ = out.WriteString(" (inlined by) ")
			}
			_, _ = out.WriteString(s.format(call) + "\n")
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return statusNoResult, errors.Join(fmt.Errorf("line %d is too long to be from perfrep normalize", number), out.Flush())
	}
	return result, errors.Join(lines.Err(), out.Flush())
}

// A flushingReader sends the answers so far before it waits for more questions.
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

// source returns what names a file, and the first time says if anything is amiss.
func (s *symbolizeCommand) source(c *console, f normalizedFile) symbolSource {
	source, known := s.files[f]
	if !known && f.mark != markNoFile {
		var err error
		if source, err = s.load(f); err != nil {
			c.say("warning: %v", err)
		}
		for _, damage := range s.resolver.PassedOver() {
			if text := damage.Error(); !s.told[text] && !errors.Is(err, damage) {
				c.say("warning: %s", text)
			}
			s.told[damage.Error()] = true
		}
		s.files[f] = source
	}
	return source
}

func (s *symbolizeCommand) load(f normalizedFile) (symbolSource, error) {
	if f.mark == markUnreadID {
		return symbolSource{}, fmt.Errorf("%s: its build ID was not read, so no file can be told to be it", f.path)
	}
	file := &dso.File{Kind: dso.Binary, Path: f.path, BuildID: f.id}
	switch f.path {
	case procmaps.VDSO:
		file.Kind = dso.VDSO
	case "":
		file.Path = f.id.String()
	}
	// A recording may lack or shorten an ID, which the resolver allows for. A line does neither.
	if found, err := s.resolver.Locate(file); err == nil && found.BuildID != f.id {
		return symbolSource{}, fmt.Errorf("%s: %w: it has %s", found.Binary.Path, dso.ErrBuildID, found.BuildID)
	}
	table, err := s.resolver.Symbols(file)
	debug, debugErr := s.resolver.Debug(file)
	if err == nil && !errors.Is(debugErr, dso.ErrStripped) {
		err = debugErr
	}
	return symbolSource{table, debug}, err
}

// calls returns at least one call, innermost first. As in the report, the
// outermost has the name that the symbol table gives it.
func (s symbolSource) calls(offset dso.Offset) []symtab.Call {
	calls := s.debug.AppendCalls(nil, offset)
	if len(calls) == 0 {
		calls = []symtab.Call{{}}
	}
	if symbol, found := s.table.Lookup(offset); found {
		outermost := &calls[len(calls)-1]
		outermost.Name, outermost.Go = symbol.Name, symbol.Go
	}
	return calls
}

func (s *symbolizeCommand) format(call symtab.Call) string {
	text := call.Name
	switch {
	case text == "":
		text = noName
	case !call.Go:
		text = demangle.Name(text, s.style)
	}
	if call.File != "" {
		text += fmt.Sprintf(" at %s:%d", call.File, call.Line)
	}
	return printable.String(text)
}
