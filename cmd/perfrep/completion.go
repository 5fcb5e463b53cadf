package main

import (
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
)

// completionCommand is perfrep completion.
type completionCommand struct{}

func (completionCommand) describe() *cli.Command {
	return &cli.Command{
		Name:         "completion",
		Brief:        "print the completion script for bash, zsh or fish",
		Summary:      "Print the script with which SHELL, one of bash, zsh and fish, completes perfrep's arguments.",
		Operands:     "SHELL",
		Choices:      cli.Shells(),
		OptionsFirst: true,
		Examples:     []string{"source <(perfrep completion bash)", "perfrep completion fish | source"},
	}
}

func (completionCommand) run(c *console, operands []string) (status, error) {
	switch {
	case len(operands) > 0 && operands[0] == "query": // what the scripts ask at each press of Tab
		return statusDone, c.print(describeProgram().Complete(operands[1:]))
	case len(operands) != 1:
		return statusNoResult, fmt.Errorf("name one shell of %s", strings.Join(cli.Shells(), ", "))
	}
	script, err := cli.Script(operands[0])
	if err != nil {
		return statusNoResult, err
	}
	return statusDone, c.print(script)
}

// sortKeys returns the words of --sort and --fields.
func sortKeys() []string {
	words := make([]string, len(fieldWords))
	for i, field := range fieldWords {
		words[i] = field.Word
	}
	return words
}

// offer returns a function for [cli.Option.Offering] that lists the words of a text.
func offer(words string) func() []string {
	return func() []string { return strings.Fields(words) }
}
