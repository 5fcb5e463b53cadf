package symbolizecmd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/normalize"
)

// Normalize turns a live process's addresses into lines for symbolize.
type Normalize struct{}

// NewNormalize returns the command with its defaults.
func NewNormalize() *Normalize { return new(Normalize) }

// Describe returns the option table.
func (*Normalize) Describe() *cli.Command {
	return &cli.Command{
		Name:     "normalize",
		Brief:    "turn a process's addresses into build IDs and offsets",
		Summary:  "Print the build ID, file offset and path of each hexadecimal ADDRESS in a running process.",
		Operands: "PID ADDRESS...",
		Examples: []string{"perfrep normalize 4711 0x55d0c8a01139 7f3a1c29d1ca", "perfrep normalize 4711 0x55d0c8a01139 | perfrep symbolize"},
	}
}

// Run carries out the command.
func (*Normalize) Run(c *console.Console, operands []string) (console.Status, error) {
	pid, addresses, err := parseNormalizeOperands(operands)
	if err != nil {
		return console.NoResult, err
	}
	result, err := normalize.New(normalize.Options{Query: true}).Normalize(pid, addresses, normalize.AnyOrder)
	if err != nil {
		return console.NoResult, err
	}
	for _, file := range result.Files {
		if file.Kind != normalize.Unknown && file.Err != nil {
			c.Say("warning: no build ID: %v", file.Err)
		}
	}
	var text strings.Builder
	for _, out := range result.Outputs {
		text.WriteString(newAddressLine(result.Files[out.File], out.Offset).String() + "\n")
	}
	return console.Done, c.Print(text.String())
}

func parseNormalizeOperands(operands []string) (int, []normalize.Address, error) {
	if len(operands) < 2 {
		return 0, nil, errors.New("normalize needs a PID and at least one address")
	}
	pid, err := strconv.ParseInt(operands[0], 10, 32)
	if err != nil || pid <= 0 {
		return 0, nil, fmt.Errorf("%q is not a PID", operands[0])
	}
	var addresses []normalize.Address
	for _, operand := range operands[1:] {
		address, err := parseHexNumber(operand)
		if err != nil {
			return 0, nil, err
		}
		addresses = append(addresses, normalize.Address(address))
	}
	return int(pid), addresses, nil
}
