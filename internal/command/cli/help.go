package cli

import (
	"fmt"
	"slices"
	"strings"
)

const helpWidth = 80

// Help returns the text of a command's --help, or with all that of --help-all.
// The default command's lists the other commands too.
func (p *Program) Help(c *Command, all bool) string {
	const optionColumn, commandColumn = 28, 16
	all = all || len(c.Common) == 0
	isDefault := c.Name == p.Commands[0].Name

	var b strings.Builder
	fmt.Fprintf(&b, "Usage: %s %s\n", p.Name, p.synopsis(c))
	if isDefault {
		fmt.Fprintf(&b, "       %s COMMAND [ARGUMENT...]\n", p.Name)
	}
	fmt.Fprintf(&b, "\n%s\n", strings.Join(wrap(c.Summary, helpWidth), "\n"))
	for _, section := range c.Sections {
		title := "\n" + section.Title + ":\n"
		for _, o := range section.Options {
			if all || slices.Contains(c.Common, o.Name) {
				b.WriteString(title + row(o.form(), o.Help, optionColumn))
				title = ""
			}
		}
	}
	if isDefault {
		b.WriteString("\nCommands:\n")
		for _, other := range p.Commands[1:] {
			b.WriteString(row(other.Name, other.Brief, commandColumn))
		}
	}
	if len(c.Examples) > 0 {
		fmt.Fprintf(&b, "\nExamples:\n  %s\n", strings.Join(c.Examples, "\n  "))
	}
	if !all {
		b.WriteString("\nThese are the common options; --help-all shows all.\n")
	}
	return b.String()
}

// synopsis returns what follows the program's name in a command's usage.
func (p *Program) synopsis(c *Command) string {
	words := c.Name
	if c.Name == p.Commands[0].Name {
		words = "[" + words + "]"
	}
	if len(c.Sections) > 0 {
		words += " [OPTION...]"
	}
	return strings.TrimSpace(words + " " + c.Operands)
}

// row returns the lines for a term whose meaning starts at the given column.
func row(term, meaning string, column int) string {
	indent := "\n" + strings.Repeat(" ", column)
	head := fmt.Sprintf("  %-*s  ", column-4, term)
	if len(head) > column {
		head = "  " + term + indent
	}
	return head + strings.Join(wrap(meaning, helpWidth-column), indent) + "\n"
}

// wrap breaks text, which is ASCII, into lines of at most width columns where its words allow.
func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// form returns how the option is typed, as in "-s, --sort KEYS".
func (o *Option) form() string {
	short := "    "
	if o.Short != "" && !o.OnByDefault {
		short = "-" + o.Short + ", "
	}
	return strings.TrimRight(short+o.long()+" "+o.Value, " ")
}

// long returns the spelling that the option's help describes.
func (o *Option) long() string {
	if o.OnByDefault {
		return "--no-" + o.Name
	}
	return "--" + o.Name
}
