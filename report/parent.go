package report

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// These are perf's.
const (
	parentKey = "parent"
	noParent  = "[other]"
)

var defaultParents = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^sys_|^do_page_fault") })

func (o Options) usesParent() bool {
	return o.Filter.HasParent || slices.Contains(o.columns(), fieldOf(parentKey))
}

func parentLabel(*Options) profile.Label {
	label := constantLabel("")
	label.Start = func(h *perfdata.Header) error {
		if !slices.ContainsFunc(h.Events, (*perfdata.Event).HasStacks) {
			return errors.New("the samples have no call chains to find a parent in: record with -g or --call-graph dwarf")
		}
		return nil
	}
	return label
}

// parentOf finds the function on a sample's stack that [Options.Parent] matches. As in perf, it is never an inlined one.
func parentOf(o *Options, p *profile.Profile) func(*profile.Sample) string {
	pattern := cmp.Or(o.Parent, defaultParents())
	parents := make([]string, len(p.Frames)) // empty where the frame is none
	for i := range p.Frames {
		if f := &p.Frames[i]; f.Symbol != "" && !f.Inlined {
			if name := o.locate(f).Name; pattern.MatchString(name) {
				parents[i] = o.stableName(Symbol, name)
			}
		}
	}
	return func(s *profile.Sample) string {
		parent := noParent
		for _, frame := range s.Stack {
			if parents[frame] == "" {
				continue
			}
			if parent = parents[frame]; !o.OutermostParent {
				break
			}
		}
		return parent
	}
}

func (nt *nameTable) filterParents() error {
	if !nt.options.Filter.HasParent {
		return nil
	}
	return nt.filterOrigins(func(o *namedOrigin) bool { return nt.label(o, parentKey).Text != noParent },
		"no call chain has a function that matches the parent's pattern: give another with --parent")
}
