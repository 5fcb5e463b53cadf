package reportcmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/command/advice"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

const warningPrefix = console.Program + ": warning: "

// gatherAdvice finds what makes a sound recording's report less than it seems.
func (r *Command) gatherAdvice(built *results) {
	p := built.profile
	var events string
	for _, gap := range advice.Gaps(&p.Stats) {
		built.advice = append(built.advice, warningPrefix+gap+"\n")
	}
	for _, damage := range p.PassedOver {
		built.advice = append(built.advice, warningPrefix+"names or inlined calls may be missing: "+printable.String(damage.Error())+"\n")
	}
	if r.output.format.single && len(built.stacks.Events) > 1 {
		events = fmt.Sprintf("%sonly %s is shown, of %d events: pick another with --event\n",
			warningPrefix, printable.String(built.stacks.Events[0].Name), len(built.stacks.Events))
	}
	var view, short string
	if other := r.otherView(p.Header); other != "" {
		view = console.Program + ": " + other + "\n"
	}
	if r.options.Branches == profile.IgnoreBranches { // otherwise the stacks aren't the recorded ones
		short = advice.ShortStacks(p)
	}
	built.missing = advice.MissingNames(p, built.unnamed)
	built.advice = slices.DeleteFunc(append(built.advice, events, view, r.whyNoWaits(p), short, built.missing), func(warning string) bool { return warning == "" })
}

// whyNoWaits returns a warning if --dsos leaves none of the waits, or else "".
func (r *Command) whyNoWaits(p *profile.Profile) string {
	if !r.input.Waiting.OffCPU || len(r.options.Filter.DSOs) == 0 {
		return ""
	}
	inFilter := report.Options{Sort: []report.Field{report.Symbol}, Filter: report.Filter{DSOs: r.options.Filter.DSOs}}.ProfileOptions().Named
	isShown := make([]bool, len(p.Frames))
	for i := range p.Frames {
		isShown[i] = inFilter(p.Frames[i].File)
	}
	withCallers := r.output.format.stacks || slices.Contains(r.options.Columns, report.Children)
	for _, s := range p.Samples {
		if isShown[s.Frame] || withCallers && slices.ContainsFunc(s.Stack, func(id profile.FrameID) bool { return isShown[id] }) {
			return ""
		}
	}
	why := "no thread waited there, or in anything called from there"
	switch {
	case !p.Header.Events[0].HasStacks() || !slices.ContainsFunc(p.Frames, func(f profile.Frame) bool { return f.File != nil }):
		why = "without stacks, a wait belongs to no program or library: pick threads with --comms or --tid, or record with perfrep record --off-cpu as root"
	case !withCallers:
		why = "a wait counts for the kernel function that slept, and only --children includes its callers"
	}
	return warningPrefix + "--dsos leaves no wait: " + why + "\n"
}

// warnings returns the damage and the advice, for a format that shows them itself.
func (r *results) warnings() (all []string) {
	for _, damage := range slices.Concat(r.profile.Damage, r.profile.Outliers) {
		all = append(all, damage.Error())
	}
	for _, warning := range r.advice {
		all = append(all, strings.TrimSpace(strings.TrimPrefix(warning, warningPrefix)))
	}
	return all
}

// advise prints the advice, and returns the status that it calls for.
func (r *Command) advise(c *console.Console, built *results) console.Status {
	if !r.text.Quiet {
		fmt.Fprint(c.Stderr, strings.Join(built.advice, ""))
	} else if r.strict {
		fmt.Fprint(c.Stderr, built.missing)
	}
	for _, outlier := range built.profile.Outliers { // like damage, even under --quiet
		c.Say("warning: %v", outlier)
	}
	if r.strict && built.missing != "" {
		return console.Damaged
	}
	return console.Done
}
