package reportcmd

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/report"
)

// stackOptions holds the options whose meaning depends on whether the recording has stacks.
type stackOptions struct {
	inlineGiven                     bool
	children, inverted              bool
	graph                           report.Graph
	withBranches, reference, stitch bool
	asked, ordered                  bool // -g was given, and named an order
}

func newStackOptions() stackOptions {
	return stackOptions{children: true, graph: report.Graph{Style: report.TreeGraph, MinPercent: 0.5}}
}

func (r *Command) callGraphOptions() []cli.Option {
	callGraph := cli.Func("g,call-graph", "WORDS",
		"graph|fractal|flat|folded|none, threshold, limit, caller|callee, function|address|srcline, branch, percent|period|count", r.stacks.setGraph)
	callGraph.Implied, callGraph.Negated = "graph,0.5,caller,function,percent", "none"
	return append([]cli.Option{
		cli.Bool("children", "count a sample where it fell, not for its callers", &r.stacks.children),
		callGraph.Offering(cli.Words("graph fractal flat folded none caller callee function address srcline branch percent period count")),
		cli.Bool("G,inverted", "the same as -g caller", &r.stacks.inverted),
		cli.Bool("inline", "count inlined code as its caller", &r.options.Inline).SetsFlag(&r.stacks.inlineGiven),
	}, r.filtersGiven.noting(
		cli.Var("max-stack", "N", "keep the innermost N addresses of each stack", &r.options.MaxStack, cli.Depth),
		cli.Var("ignore-callees", "REGEX", "count what these functions call as their own", &r.options.IgnoreCallees, regexp.Compile),
		cli.Bool("show-ref-call-graph", "give an event without stacks those of the thread's other samples", &r.stacks.reference).AddedIn(1),
		cli.Bool("stitch-lbr", "complete the CPU's call stacks from earlier ones, which may err", &r.stacks.stitch).AddedIn(1),
		cli.Var("p,parent", "REGEX", "add a key for the function on each stack that matches", &r.options.Parent, regexp.Compile).AddedIn(1),
		cli.Bool("x,exclude-other", "only the samples that have such a parent", &r.options.Filter.HasParent).AddedIn(1),
	)...)
}

// setGraph reads a value of -g. What that doesn't mention stays as it was.
func (s *stackOptions) setGraph(text string) error {
	s.asked = true
	numbers := 0
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		var err error
		switch {
		case abbreviates(word, "none"):
			s.graph.Style = report.NoGraph
			return nil
		case s.setGraphWord(word):
		case !strings.ContainsAny(word[:1], "0123456789.+-"):
			err = fmt.Errorf("unknown word %q; the words are graph, fractal, flat, folded, none, "+
				"caller, callee, function, address, srcline, branch, percent, period and count", word)
		default:
			err = s.setGraphNumber(word, numbers)
			numbers++
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func abbreviates(short, word string) bool { return strings.HasPrefix(word, short) }

// setGraphWord takes the first word that begins with prefix, in perf's order.
func (s *stackOptions) setGraphWord(prefix string) bool {
	g := &s.graph
	switch is := func(word string) bool { return abbreviates(prefix, word) }; {
	case is("graph"):
		g.Style = report.TreeGraph
	case is("flat"):
		g.Style = report.FlatGraph
	case is("fractal"):
		g.Style = report.FractalGraph
	case is("folded"):
		g.Style = report.FoldedGraph
	case is("caller"), is("callee"):
		g.CalleeFirst, s.ordered = !is("caller"), true
	case is("function"):
		g.Key = report.GraphByFunction
	case is("address"):
		g.Key = report.GraphByAddress
	case is("srcline"):
		g.Key = report.GraphByLine
	case is("branch"):
		s.withBranches = true
	case is("percent"):
		g.Value = report.Overhead
	case is("period"):
		g.Value = report.Period
	case is("count"):
		g.Value = report.Samples
	default:
		return false
	}
	return true
}

// setGraphNumber reads the threshold, or after it the limit.
func (s *stackOptions) setGraphNumber(word string, earlier int) (err error) {
	if earlier == 0 {
		s.graph.MinPercent, err = cli.Percent(word)
		return err
	}
	if s.graph.MaxBranches, err = strconv.Atoi(word); err != nil || s.graph.MaxBranches < 0 {
		return fmt.Errorf("%q is not a number of branches", word)
	}
	return nil
}

// apply sets the graph, and reports whether there is a Children column.
func (s *stackOptions) apply(opts *report.Options, h *perfdata.Header) (children bool, err error) {
	if !slices.ContainsFunc(h.Events, (*perfdata.Event).HasStacks) {
		if s.asked && s.graph.Style != report.NoGraph {
			return false, errors.New("--call-graph (-g): the samples have no call chains: record with -g or --call-graph dwarf")
		}
		return false, nil
	}
	opts.Graph = s.graph
	if s.inverted || !s.ordered {
		opts.Graph.CalleeFirst = !s.inverted && !s.children
	}
	opts.OutermostParent = !opts.Graph.CalleeFirst
	return s.children, nil
}
