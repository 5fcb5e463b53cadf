// Package demanglecmd is perfrep demangle.
package demanglecmd

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
)

// Command is a filter like c++filt.
type Command struct {
	style demangle.Style
}

// New returns the command with its defaults.
// As in c++filt, the default is the full name: in a listing, only that tells
// overloads apart, and a function from its cold part.
func New() *Command { return &Command{style: demangle.Full} }

// Describe returns the option table.
func (d *Command) Describe() *cli.Command {
	return &cli.Command{
		Name:     "demangle",
		Brief:    "demangle C++, Rust and other names",
		Summary:  "Demangle each NAME, or else the names in the text on standard input.",
		Operands: "[NAME...]",
		Sections: []cli.Section{{Title: "Names", Options: []cli.Option{
			cli.OneOf("names", "how much to show: all unless told, or as the report does by default", &d.style,
				[]cli.Choice[demangle.Style]{
					{Word: "full", Value: demangle.Full}, {Word: "default", Value: demangle.Default}, {Word: "short", Value: demangle.Short},
				}),
		}}},
		Examples: []string{"perfrep demangle _ZN6ledger5weighEd", "perfrep demangle --names short < symbols.txt"},
	}
}

// Run carries out the command.
func (d *Command) Run(c *console.Console, operands []string) (console.Status, error) {
	if len(operands) == 0 {
		return console.Done, d.filter(c.Stdout, c.Stdin)
	}
	var text strings.Builder
	for _, name := range operands {
		text.WriteString(d.name(name) + "\n")
	}
	return console.Done, c.Print(text.String())
}

// name demangles a symbol. Unlike the report, it leaves a C function its suffix.
func (d *Command) name(symbol string) string {
	full := demangle.Name(symbol, demangle.Full)
	if d.style == demangle.Full || full == symbol {
		return full
	}
	return demangle.Name(symbol, d.style)
}

// word demangles a word of a text. It may have a mark in front, as in assembly
// code, and a full stop after it.
func (d *Command) word(word string) string {
	body := strings.TrimLeft(word, ".$")
	symbol := strings.TrimRight(body, ".")
	if !looksMangled(symbol) {
		return word
	}
	return word[:len(word)-len(body)] + d.name(symbol) + body[len(symbol):]
}

// looksMangled keeps ordinary words from the decoders. OCaml's would take any
// such as "camlCase", so a separator after the module's name is asked for.
func looksMangled(word string) bool {
	if path, ok := strings.CutPrefix(word, "caml"); ok {
		return strings.Contains(path, "__") || strings.ContainsAny(path, ".$")
	}
	return strings.HasPrefix(word, "_")
}

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b == '.' || b == '$'
}

// filter copies a text with its words demangled, in constant memory. All but
// an unfinished word is written before it waits for more.
func (d *Command) filter(to io.Writer, from io.Reader) error {
	// A failed write shows at the next Flush.
	out, block := bufio.NewWriterSize(to, demangle.MaxLength), make([]byte, demangle.MaxLength)
	var word []byte
	tooLong := false // the current word can't be a name, so it is passed on as it comes
	endWord := func() {
		if len(word) > 0 {
			_, _ = out.WriteString(d.word(string(word)))
		}
		word, tooLong = word[:0], false
	}
	for {
		n, err := from.Read(block)
		for _, b := range block[:n] {
			switch {
			case !isWordByte(b):
				endWord()
				_ = out.WriteByte(b)
			case tooLong || len(word) == demangle.MaxLength:
				_, _ = out.Write(append(word, b))
				word, tooLong = word[:0], true
			default:
				word = append(word, b)
			}
		}
		if err != nil {
			if endWord(); errors.Is(err, io.EOF) {
				err = nil
			}
			return errors.Join(err, out.Flush())
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
}
