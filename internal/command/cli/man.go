package cli

import (
	"fmt"
	"strings"
	"time"
)

// Man returns the program's man page, in roff.
func (p *Program) Man(version string, date time.Time) string {
	var m manPage
	m.macro(`TH %s 1 %s "%s %s" "User Commands"`, strings.ToUpper(p.Name), date.UTC().Format(time.DateOnly), p.Name, version)
	m.macro("nh") // options and paths must not be hyphenated
	m.macro("ad l")
	m.macro("SH NAME")
	m.text(p.Name + " - " + p.Brief)

	m.macro("SH SYNOPSIS")
	m.macro("nf")
	for _, c := range p.Commands {
		fmt.Fprintf(&m, "\\fB%s\\fR %s\n", p.Name, roff(p.synopsis(c)))
	}
	m.macro("fi")

	m.macro("SH DESCRIPTION")
	m.text("The last use of an option wins, a long name may be shortened while it stays unique, and --no-NAME undoes a switch. " +
		"A default is given in parentheses. Every command takes these:")
	m.terms(builtinOptions())
	for _, c := range p.Commands {
		m.command(p, c)
	}

	m.macro("SH EXIT STATUS")
	m.terms(p.Statuses)
	m.macro("SH ENVIRONMENT")
	m.terms(p.Environment)
	m.macro("SH SEE ALSO")
	m.macro("BR %s (1)", strings.Join(p.SeeAlso, " (1),\n.BR "))
	return m.String()
}

// builtinOptions describes the options that every command has.
func builtinOptions() []Term {
	return []Term{
		{"--help", "show the common options"},
		{"--help-all", "show all options"},
		{"--version", "print the version"},
	}
}

type manPage struct{ strings.Builder }

func (m *manPage) command(p *Program, c *Command) {
	m.macro("SH %s", roff(strings.ToUpper(p.Name+" "+c.Name)))
	m.macro("B %s %s", p.Name, roff(p.synopsis(c)))
	m.macro("PP")
	m.text(c.Summary)
	for _, section := range c.Sections {
		m.macro("SS %s", roff(section.Title))
		for _, o := range section.Options {
			m.term(strings.TrimSpace(o.form()), o.Help)
		}
	}
	if len(c.Examples) > 0 {
		m.macro("SS Examples")
		m.macro("nf")
		for _, example := range c.Examples {
			fmt.Fprintln(m, roff(example))
		}
		m.macro("fi")
	}
}

func (m *manPage) terms(terms []Term) {
	for _, t := range terms {
		m.term(t.Name, t.Meaning)
	}
}

func (m *manPage) term(name, meaning string) {
	m.macro("TP")
	m.macro("B %s", roff(name))
	m.text(meaning)
}

func (m *manPage) macro(format string, args ...any) { fmt.Fprintf(m, "."+format+"\n", args...) }

func (m *manPage) text(text string) {
	const width = 60 // leaves room for escapes within the 80 bytes that mandoc advises
	for _, line := range wrap(text, width) {
		fmt.Fprintln(m, roff(line))
	}
}

// roff escapes a line so that it is shown, and can be copied, as it is.
func roff(line string) string {
	line = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`).Replace(line)
	if strings.HasPrefix(line, ".") {
		return `\&` + line
	}
	return line
}
