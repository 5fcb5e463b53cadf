package command

import (
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
)

// completionCommand is perfrep completion.
type completionCommand struct{}

func (completionCommand) Describe() *cli.Command {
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

func (completionCommand) Run(c *console.Console, operands []string) (console.Status, error) {
	switch {
	case len(operands) > 0 && operands[0] == "query": // what the scripts ask at each press of Tab
		return console.Done, c.Print(Describe().Complete(operands[1:]))
	case len(operands) != 1:
		return console.NoResult, fmt.Errorf("name one shell of %s", strings.Join(cli.Shells(), ", "))
	}
	script, err := cli.Script(operands[0])
	if err != nil {
		return console.NoResult, err
	}
	return console.Done, c.Print(script)
}
