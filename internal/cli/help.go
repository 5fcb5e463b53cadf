package cli

import (
	"fmt"
	"strings"
)

// Help returns the text of --help for a command of the named program.
func (c *Command) Help(program string) string {
	const helpColumn = 30
	var b strings.Builder
	synopsis := strings.TrimSpace(program + " " + c.Name + " [OPTION...] " + c.Operands)
	fmt.Fprintf(&b, "Usage: %s\n\n%s\n", synopsis, c.Summary)
	for _, section := range c.Sections {
		fmt.Fprintf(&b, "\n%s:\n", section.Title)
		for _, o := range section.Options {
			form := "  " + o.form()
			if len(form)+2 > helpColumn {
				fmt.Fprintln(&b, form)
				form = ""
			}
			fmt.Fprintf(&b, "%-*s%s\n", helpColumn, form, o.Help)
		}
	}
	if len(c.Examples) > 0 {
		fmt.Fprintf(&b, "\nExamples:\n  %s\n", strings.Join(c.Examples, "\n  "))
	}
	return b.String()
}

// form returns how the option is typed, as in "-s, --sort KEYS".
func (o *Option) form() string {
	form := "    --"
	if o.Short != "" && !o.OnByDefault {
		form = "-" + o.Short + ", --"
	}
	if o.OnByDefault {
		form += "no-"
	}
	return strings.TrimRight(form+o.Name+" "+o.Value, " ")
}
