package annotate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
)

// A Cost is a sum of samples.
type Cost struct{ Samples, Period uint64 }

// Costs has a Cost for each of the header's events, as far as the last that has samples.
type Costs []Cost

// Of returns an event's cost.
func (c Costs) Of(event int) Cost {
	if event < len(c) {
		return c[event]
	}
	return Cost{}
}

func (c *Costs) add(event int, cost Cost) {
	if missing := event + 1 - len(*c); missing > 0 {
		*c = append(*c, make(Costs, missing)...)
	}
	(*c)[event].Samples += cost.Samples
	(*c)[event].Period += cost.Period
}

func (c *Costs) addAll(other Costs) {
	for event, cost := range other {
		c.add(event, cost)
	}
}

// A Selection is some of a profile's samples, by function.
type Selection struct {
	// Total includes the samples that are in no known function.
	Total Costs

	annotator *Annotator
	functions map[Function]*sampledFunction
	branches  map[*dso.File]fileBranches
}

type sampledFunction struct {
	total     Costs
	addresses []addressCost
}

// An addressCost is some samples of one event at one address.
type addressCost struct {
	at    dso.Offset
	event int
	cost  Cost
}

// Select returns the samples of the threads that keep accepts, or all if it is nil. It takes
// one pass over the profile, and reads no file.
func (a *Annotator) Select(keep func(*profile.Thread) bool) *Selection {
	if keep == nil {
		keep = func(*profile.Thread) bool { return true }
	}
	s := &Selection{annotator: a, functions: map[Function]*sampledFunction{}, branches: branchesByFile(a.profile, keep)}
	byFrame := make([]*sampledFunction, len(a.profile.Frames))
	for i := range a.profile.Samples {
		sample := &a.profile.Samples[i]
		if !keep(sample.Thread) {
			continue
		}
		frame, cost := &a.profile.Frames[sample.Frame], Cost{sample.Count, sample.Period}
		s.Total.add(sample.Event, cost)
		if byFrame[sample.Frame] == nil {
			byFrame[sample.Frame] = s.functionOf(frame)
		}
		if f := byFrame[sample.Frame]; f != nil {
			f.total.add(sample.Event, cost)
			f.addresses = append(f.addresses, addressCost{frame.Address, sample.Event, cost})
		}
	}
	return s
}

func (s *Selection) functionOf(frame *profile.Frame) *sampledFunction {
	f, named := FunctionOf(frame)
	if named && s.functions[f] == nil {
		s.functions[f] = new(sampledFunction)
	}
	return s.functions[f]
}

// A HotFunction is a function with the samples that fell in its own code.
type HotFunction struct {
	Function
	Costs Costs
}

// Hot lists the functions that have samples of any of the events, by falling
// period of the first event, then of the next.
func (s *Selection) Hot(events ...int) []HotFunction {
	var hot []HotFunction
	for f, sampled := range s.functions {
		if slices.ContainsFunc(events, func(event int) bool { return sampled.total.Of(event).Samples > 0 }) {
			hot = append(hot, HotFunction{f, sampled.total})
		}
	}
	slices.SortFunc(hot, func(a, b HotFunction) int {
		for _, event := range events {
			if order := cmp.Compare(b.Costs.Of(event).Period, a.Costs.Of(event).Period); order != 0 {
				return order
			}
		}
		return a.Compare(b.Function)
	})
	return hot
}

// Hottest returns the heaviest of some functions, the heaviest first: as many as can be annotated in a second or two.
func Hottest[W cmp.Ordered](weights map[Function]W) []Function {
	const most = 100
	hot := slices.SortedFunc(maps.Keys(weights), func(a, b Function) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), a.Compare(b)) })
	return hot[:min(len(hot), most)]
}
