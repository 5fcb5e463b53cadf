package cli

import (
	"cmp"
	"embed"
	"fmt"
	"strings"
)

//go:embed scripts
var scripts embed.FS

// Shells returns the shells that have a [Script].
func Shells() []string { return []string{"bash", "zsh", "fish"} }

// Script returns a shell's completion script, which asks the program for [Program.Complete].
func Script(shell string) (string, error) {
	text, err := scripts.ReadFile("scripts/perfrep." + shell)
	if err != nil {
		return "", fmt.Errorf("%q is not one of %s", shell, strings.Join(Shells(), ", "))
	}
	return string(text), nil
}

// A completion is what may follow the start of a word.
type completion struct {
	kind  string // of the things that the shell should list by itself, if any
	kept  string // the start of the word that is done, such as "--sort=dso,"
	words []Term
}

// Complete tells a [Script] how the last of the arguments may go on. The first
// line is "words", "files", "folders", "programs" or "processes", and the second
// the start of the argument that stays. Each other line is a word that may
// follow that, a tab, and its meaning.
func (p *Program) Complete(args []string) string {
	if len(args) == 0 {
		args = []string{""}
	}
	word := args[len(args)-1]
	o := p.complete(args[:len(args)-1], word)
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s\n", cmp.Or(o.kind, "words"), o.kept)
	for _, t := range o.words {
		if strings.HasPrefix(o.kept+t.Name, word) {
			fmt.Fprintf(&b, "%s\t%s\n", t.Name, t.Meaning)
		}
	}
	return b.String()
}

func (p *Program) complete(before []string, word string) completion {
	if len(before) == 0 && !strings.HasPrefix(word, "-") {
		var o completion
		for _, c := range p.Commands {
			o.words = append(o.words, Term{c.Name, c.Brief})
		}
		return o
	}
	if len(before) > 0 {
		if c := p.Find(before[0]); c != nil {
			return c.complete(before[1:], word)
		}
	}
	return p.Commands[0].complete(before, word)
}

func (c *Command) complete(before []string, word string) completion {
	all := newSpellings(c)
	var (
		pending  *Option // its value is the next argument
		operands int
		ended    bool // no option may follow
	)
	for _, arg := range before {
		switch {
		case pending.takes(arg):
			pending = nil
		case ended || arg == "-" || !strings.HasPrefix(arg, "-"):
			operands++
			ended = ended || c.OptionsFirst
		case arg == "--":
			pending, ended = nil, true
		default:
			_, pending, _ = all.rewriteOne(arg) // a wrong option is for the run to refuse
		}
	}
	name, value, hasValue := strings.Cut(word, "=")
	switch {
	case pending.takes(word):
		return pending.complete("", word)
	case ended || !strings.HasPrefix(word, "-"):
		return c.completeOperand(operands)
	case !hasValue:
		return completion{words: c.longForms()}
	}
	if _, o, _ := all.rewriteOne(name); o != nil {
		return o.complete(name+"=", value)
	}
	return completion{}
}

func (c *Command) longForms() []Term {
	var forms []Term
	for o := range c.Options() {
		forms = append(forms, Term{o.long(), o.Help})
	}
	return append(forms, builtinOptions()...)
}

func (c *Command) completeOperand(index int) completion {
	names := strings.Fields(strings.TrimPrefix(c.Operands, "[--]"))
	switch {
	case len(c.Choices) > 0 && index == 0:
		return completion{words: bareTerms(c.Choices)}
	case index < len(names):
		return completion{kind: kindOf(names[index])}
	case strings.Contains(c.Operands, "..."):
		return completion{kind: kindOf(names[len(names)-1])}
	}
	return completion{}
}

func (o *Option) complete(kept, value string) completion {
	if o.Words == nil {
		return completion{kindOf(o.Value), kept, bareTerms(o.Choices)}
	}
	done := value[:strings.LastIndexAny(value, ",+")+1]
	return completion{kept: kept + done, words: bareTerms(o.Words())}
}

// kindOf returns the kind of thing that a value or operand is, by its name in the help.
func kindOf(name string) string {
	name, _, _ = strings.Cut(strings.Trim(name, "[.]"), "[")
	switch name {
	case "FILE", "RECORDING", "BASE", "HEAD", "ARGUMENT":
		return "files"
	case "DIR":
		return "folders"
	case "PROGRAM", "COMMAND":
		return "programs"
	case "PID":
		return "processes"
	}
	return ""
}

func bareTerms(words []string) []Term {
	terms := make([]Term, len(words))
	for i, word := range words {
		terms[i].Name = word
	}
	return terms
}
