package reportcmd

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/internal/command/browse"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/tui"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// checkBrowser refuses the options that the browser can't honour.
func (r *Command) checkBrowser() error {
	if !r.browser {
		return nil
	}
	return refuseConflicts("--tui", []conflict{
		{r.output.path != "" || !r.output.isText(), "other output (-o, --format)"},
		{r.options.Stable, "--stable report"},
		{r.columns.latency || r.columns.names(report.Latency, report.LatencyChildren), "latency: --sort parallelism works there"},
		{r.columns.nested, "--hierarchy: zoom with d, t and T"},
		{r.header || r.headerOnly || r.stats, "details of the run (--header, --header-only, --stats)"},
		{r.branches.history || r.stacks.withBranches, "--branch-history: -b works there"},
		{r.stacks.graph.Key != report.GraphByFunction, "call graphs by line or address: a annotates a function"},
	})
}

// browse is printReport for --tui.
func (r *Command) browse(c *console.Console, recording *perfdata.Reader) (console.Status, error) {
	session, err := browse.Start(c, r.output.color)
	if err != nil {
		return console.NoResult, err
	}
	h := recording.Header()
	if err := r.resolveView(h); err != nil {
		return console.NoResult, err
	}
	opts, err := r.browserOptions(h)
	if err != nil {
		return console.NoResult, err
	}
	needs := r.withReadOptions(h, tui.Needs(opts.Report))
	_, endProgress := r.showProgress(c, &needs)
	p, result, err := r.input.Read(session.Holding(), recording, needs)
	endProgress()
	defer session.Flush()
	if err == nil {
		err = r.keepEvent(p)
	}
	if err == nil {
		opts.Annotator, err = r.annotator(p)
	}
	if err != nil {
		return console.NoResult, err
	}
	advice := sync.OnceValues(func() (string, console.Status) { return r.adviceFor(p) })
	opts.Warnings = func() []string {
		text, _ := advice()
		return session.Warnings(text)
	}
	b, err := tui.New(p, opts)
	if err != nil {
		return console.NoResult, r.explain(err, p)
	}
	ended, err := session.Run(b)
	text, advised := advice()
	fmt.Fprint(c.Stderr, text)
	return max(result, ended, advised), err
}

// browserOptions is resolveForHeader with a Children column wherever there could be one, since a key shows it.
func (r *Command) browserOptions(h *perfdata.Header) (tui.Options, error) {
	opts := tui.Options{
		Title: filepath.Base(r.input.Name()), Listing: r.annotation.text,
		Stacks:   slices.ContainsFunc(h.Events, (*perfdata.Event).HasStacks),
		NoStacks: "The samples have no call chains: record with -g or --call-graph dwarf.",
	}
	children, err := r.stacks.apply(&r.options, h)
	r.columns.apply(&r.options, &r.text, opts.Stacks)
	hasColumn := slices.Contains(r.options.Columns, report.Children)
	opts.Report, opts.Children = r.options, children && hasColumn && !r.columns.names(sampledCodeKeys()...)
	if opts.Stacks && !hasColumn {
		opts.Report.Columns = slices.Insert(slices.Clone(r.options.Columns), 0, report.Children)
	}
	if !opts.Children {
		r.options.Columns, r.options.Sort = withoutChildren(r.options.Columns), withoutChildren(r.options.Sort)
	}
	return opts, r.input.Explain(err)
}

func withoutChildren(fields []report.Field) []report.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f report.Field) bool { return f == report.Children })
}

// adviceFor returns the advice of the text report, which takes building its rows.
func (r *Command) adviceFor(p *profile.Profile) (string, console.Status) {
	built, opts := &results{command: r, profile: p}, r.options
	opts.Graph, opts.TextOnly = report.Graph{}, true
	if tables, err := report.Build(p, opts); err == nil { // the browser has passed the same checks
		built.unnamed = tables.Unnamed
	}
	r.gatherAdvice(built)
	var text strings.Builder
	status := r.advise(&console.Console{Stderr: &text}, built)
	return text.String(), status
}
