package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/printable"
)

const warningPrefix = program + ": warning: "

// advice returns the warnings of what makes a sound recording's report less than it seems.
func (r *reportCommand) advice(built *results) []string {
	p := built.profile
	var lost, events string
	if p.Stats.LostRecords > 0 {
		lost = fmt.Sprintf("%sthe kernel dropped %d records while recording: lower perf record's -F, or raise its -m\n", warningPrefix, p.Stats.LostRecords)
	}
	if r.output.format.single && len(built.stacks.Events) > 1 {
		events = fmt.Sprintf("%sonly %s is shown, of %d events: pick another with --event\n",
			warningPrefix, printable.String(built.stacks.Events[0].Name), len(built.stacks.Events))
	}
	warnings := []string{lost, events, shortStacks(p), missingNames(p, built.tables.Unnamed)}
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

// advise prints the advice, and returns the status that it calls for.
func (r *reportCommand) advise(c *console, built *results) status {
	missing := ""
	if r.strict {
		missing = missingNames(built.profile, built.tables.Unnamed)
	}
	if r.text.Quiet {
		fmt.Fprint(c.stderr, missing)
	} else {
		fmt.Fprint(c.stderr, strings.Join(r.advice(built), ""))
	}
	if missing != "" {
		return statusDamaged
	}
	return statusDone
}
