package command

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/text/suggest"
)

// helpCommand is perfrep help.
type helpCommand struct{}

func (helpCommand) Describe() *cli.Command {
	return &cli.Command{
		Name:     "help",
		Brief:    "show all options of a command",
		Summary:  "Show all options of COMMAND, or else the list of commands.",
		Operands: "[COMMAND]",
		Examples: []string{"perfrep help diff"},
	}
}

func (helpCommand) Run(c *console.Console, operands []string) (console.Status, error) {
	p := Describe()
	if len(operands) == 0 {
		return console.Done, c.Print(p.Help(p.Commands[0], false))
	}
	if err := refuseOperands(operands[1:]); err != nil {
		return console.NoResult, err
	}
	table := p.Find(operands[0])
	if table == nil {
		return console.NoResult, fmt.Errorf("unknown command %q; %s", operands[0],
			cmp.Or(commandHint(operands[0]), "perfrep help lists them"))
	}
	return console.Done, c.Print(p.Help(table, true))
}

func refuseOperands(operands []string) error {
	if len(operands) > 0 {
		return fmt.Errorf("unexpected argument %q", operands[0])
	}
	return nil
}

// lackingCommands has the commands of perf that a user may expect here, with what to use instead.
var lackingCommands = map[string]string{
	"buildid-cache": "perfrep archive keeps a recording's files", "evlist": "--header-only lists the events",
	"inject": "jitdump files are read directly", "top": "perfrep record -p PID sleep 5 samples a running process",
	"bench": usePerf, "c2c": usePerf, "kmem": usePerf, "list": usePerf, "lock": usePerf,
	"mem": usePerf, "probe": usePerf, "sched": usePerf, "stat": usePerf, "trace": usePerf,
}

const usePerf = "use perf for it"

// commandHint says what a word that names no command may have meant, if anything.
func commandHint(word string) string {
	if instead, ok := lackingCommands[word]; ok {
		return cli.Unsupported("command "+word, instead).Error()
	}
	const shortest = 4 // any shorter word is a slip away from too many: man from main
	names := slices.DeleteFunc(commandNames(), func(name string) bool { return len(name) < shortest })
	if meant, ok := suggest.Typo(word, names); ok && len(word) >= shortest-1 && word[0] == meant[0] {
		return fmt.Sprintf("did you mean %s %s?", console.Program, meant)
	}
	return ""
}

func commandNames() []string {
	var names []string
	for _, cmd := range commands() {
		names = append(names, cmd.Describe().Name)
	}
	return names
}
