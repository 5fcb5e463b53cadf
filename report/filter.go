package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// newNameFilter returns the set for a filter's items, and notes a key that it pins.
func (nt *nameTable) newNameFilter(key Field, items, known []string) nameSet {
	set := newNameSet(items, known, nt.options.normalizer(key))
	if name, ok := set.single(); ok {
		nt.pins[key] = name
	}
	return set
}

func (nt *nameTable) filterFiles() error {
	items := nt.options.Filter.DSOs
	if len(items) == 0 {
		return nil
	}
	var names, paths []string
	for _, f := range nt.profile.Files {
		name, path := fileNames(f)
		names, paths = append(names, name), append(paths, path)
	}
	known := slices.Concat(names, paths, []string{unknownFile})
	if !nt.options.Stable {
		items = expandShortNames(items, known)
	}
	if item, ok := firstUnknown(items, known, nt.options.normalizer(DSO)); ok {
		if strings.Contains(item, "/") {
			names = paths
		}
		return noMatch("DSO in the recording", item, names)
	}
	set := nt.newNameFilter(DSO, items, known)
	for i := range nt.files {
		nt.files[i].shown = set.has(fileNames(nt.files[i].file))
	}
	for i := range nt.frames {
		nt.frames[i].shown = nt.files[nt.frames[i].file].shown
	}
	return nil
}

func (nt *nameTable) filterComms() error {
	items := nt.options.Filter.Comms
	if len(items) == 0 {
		return nil
	}
	known := slices.Clone(nt.profile.Comms)
	for _, t := range nt.origins { // a thread that was never named has a made-up name
		known = append(known, t.comm)
	}
	if item, ok := firstUnknown(items, known, nt.options.normalizer(Comm)); ok {
		return noMatch("command in the recording", item, known)
	}
	set := nt.newNameFilter(Comm, items, known)
	for i := range nt.origins {
		nt.origins[i].shown = set.has(nt.origins[i].comm, "")
	}
	return nil
}

func (nt *nameTable) filterIDs() error {
	if err := nt.filterID("process", nt.options.Filter.PIDs, func(t *namedOrigin) Task { return t.process }); err != nil {
		return err
	}
	return nt.filterID("thread", nt.options.Filter.TIDs, func(t *namedOrigin) Task { return t.thread })
}

func (nt *nameTable) filterID(what string, ids []int32, task func(*namedOrigin) Task) error {
	if len(ids) == 0 {
		return nil
	}
	listed := strings.Trim(strings.ReplaceAll(fmt.Sprint(ids), " ", " or "), "[]")
	return nt.filterOrigins(func(o *namedOrigin) bool { return slices.Contains(ids, task(o).ID) }, "no sampled "+what+" has the ID "+listed)
}

func (nt *nameTable) filterParallelism() error {
	counts := nt.options.Filter.Parallelism
	if len(counts) == 0 {
		return nil
	}
	return nt.filterOrigins(func(o *namedOrigin) bool { return slices.Contains(counts, int(nt.parallelism(o))) },
		"no sample has that parallelism: --sort parallelism shows which there are")
}

// filterOrigins fails only if no origin passes: a profile lists just the threads
// that were sampled, and to name an idle one beside them is no mistake.
func (nt *nameTable) filterOrigins(passes func(*namedOrigin) bool, ifNone string) error {
	found := false
	for i := range nt.origins {
		o := &nt.origins[i]
		passed := passes(o)
		o.shown, found = o.shown && passed, found || passed
	}
	if !found {
		return errors.New(ifNone)
	}
	return nil
}

// filterSymbols, like filterOrigins, fails only if it would hide everything.
func (nt *nameTable) filterSymbols() error {
	filter := nt.options.Filter
	if !filter.bySymbol() {
		return nil
	}
	var names []string
	for i := range nt.frames {
		if name := nt.frames[i].location.Name; name != "" {
			names = append(names, name)
		}
	}
	set := nt.newNameFilter(Symbol, filter.Symbols, names)
	listed, held := false, false
	for i := range nt.frames {
		f := &nt.frames[i]
		name := f.location.Name
		isListed := name != "" && set.has(name, nt.profile.Frames[i].Symbol)
		holds := name != "" && (strings.Contains(name, filter.SymbolPart) ||
			set.normalize != nil && strings.Contains(set.normalize(name), filter.SymbolPart))
		f.shown = f.shown && isListed && holds
		listed, held = listed || isListed, held || holds
	}
	switch {
	case !listed && len(filter.Symbols) > 0:
		return noMatch("sampled symbol", filter.Symbols[0], names)
	case !held:
		return noMatch("sampled symbol", "*"+filter.SymbolPart+"*", names)
	}
	return nil
}
