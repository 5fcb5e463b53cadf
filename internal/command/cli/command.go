// Package cli describes a command by a table of options, and reads command
// lines as perf does. The parser, the help, the man page and the shells'
// completions all come from that one table.
package cli

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A Program is all that a user can be told about a program.
type Program struct {
	Name        string
	Brief       string
	Commands    []*Command // the first runs when none is named
	Statuses    []Term
	Environment []Term
	SeeAlso     []string // man pages of section 1
}

// A Term is a name and what it means.
type Term struct{ Name, Meaning string }

// Find returns the named command, or nil.
func (p *Program) Find(name string) *Command {
	for _, c := range p.Commands {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// A Command is all that a user can be told about a subcommand.
type Command struct {
	Name     string
	Brief    string // a few words, for a list of commands
	Summary  string
	Operands string // what follows the options in a synopsis, such as "[FILE]"
	Sections []Section
	Examples []string
	// Common, unless empty, names the only options that the short help shows.
	Common []string
	// Choices, unless empty, lists what the first operand may be.
	Choices []string
	// OptionsFirst ends the options at the first operand, for operands that are another command line.
	OptionsFirst bool
	// Lacking lists the options of perf's command that this one doesn't have,
	// as "name" or "n,name". They are refused by name, and they count when an
	// abbreviation is matched, so that it never means something else than in perf.
	Lacking []string
	// Instead says what to use for an option of perf's, named as in Lacking.
	// One that isn't in Lacking too is refused only when it is spelled in full.
	Instead map[string]string
}

// A Section is options that the help shows under one title.
type Section struct {
	Title   string
	Options []Option
}

// An Option is a row of a command's table.
type Option struct {
	Name  string
	Short string // a letter, or empty
	Value string // what the help calls its value, and how shells complete it; empty for a switch
	Help  string

	// Choices, unless empty, lists the only values allowed.
	Choices []string
	// Words, unless nil, returns what shells offer for a value that commas divide.
	Words func() []string
	// Implied, unless empty, makes the value optional: it is used when the
	// next argument is missing or starts with a dash.
	Implied string
	// Attached limits an optional value to the forms -nVALUE and --NAME=VALUE.
	Attached bool
	// Negated, unless empty, is the value that --no-NAME stands for.
	Negated string
	// OnByDefault makes the help show the option as --no-NAME.
	OnByDefault bool
	// Release numbers the release that added the option, from 0. An abbreviation
	// goes to the oldest option that it starts, so a new one breaks no script.
	Release int

	// Set is called for each use of the option, in order.
	Set func(value string) error
}

const on, off = "true", "false"

// Switch returns an option that --NAME turns on and --no-NAME turns off.
// The names are "name" or "n,name".
func Switch(names, help string, set func(bool)) Option {
	o := Func(names, "", help, func(value string) error {
		set(value == on)
		return nil
	})
	o.Negated = off
	return o
}

// Bool returns a [Switch] that sets a variable, whose present value is the default.
func Bool(names, help string, p *bool) Option {
	o := Switch(names, help, func(value bool) { *p = value })
	o.OnByDefault = *p
	return o
}

// Func returns an option whose value goes to set.
func Func(names, value, help string, set func(string) error) Option {
	short, name := splitNames(names)
	return Option{Name: name, Short: short, Value: value, Help: help, Set: set}
}

// Var returns an option whose value is parsed into a variable. The last use wins.
func Var[T any](names, value, help string, p *T, parse func(string) (T, error)) Option {
	return Func(names, value, help, func(text string) (err error) {
		*p, err = parse(text)
		return err
	})
}

// String returns an option that sets a variable to its value.
func String(names, value, help string, p *string) Option {
	return Var(names, value, help, p, func(text string) (string, error) { return text, nil })
}

// A Choice is a word that stands for a value.
type Choice[T any] struct {
	Word  string
	Value T
}

// OneOf returns an option that sets a variable to the value of one of a few words.
func OneOf[T any](names, help string, p *T, choices []Choice[T]) Option {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = choice.Word
	}
	o := Func(names, strings.Join(words, "|"), help, func(word string) error {
		i := slices.Index(words, word)
		if i < 0 {
			return fmt.Errorf("%q is not one of %s", word, strings.Join(words, ", "))
		}
		*p = choices[i].Value
		return nil
	})
	o.Choices = words
	return o
}

// Offering returns the option with its Words set.
func (o Option) Offering(words func() []string) Option {
	o.Words = words
	return o
}

// SetsFlag returns an option that also sets given when it is used.
func (o Option) SetsFlag(given *bool) Option {
	set := o.Set
	o.Set = func(value string) error {
		*given = true
		return set(value)
	}
	return o
}

// AddedIn returns the option with its Release set.
func (o Option) AddedIn(release int) Option {
	o.Release = release
	return o
}

func splitNames(names string) (short, name string) {
	if short, name, ok := strings.Cut(names, ","); ok {
		return short, name
	}
	return "", names
}

// Options yields the options of all sections.
func (c *Command) Options() iter.Seq[*Option] {
	return func(yield func(*Option) bool) {
		for _, section := range c.Sections {
			for i := range section.Options {
				if !yield(&section.Options[i]) {
					return
				}
			}
		}
	}
}

// Words returns a function for [Option.Offering] that lists the words of a text.
func Words(words string) func() []string {
	return func() []string { return strings.Fields(words) }
}
