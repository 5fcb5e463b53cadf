package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/profile"
)

// unknownFile is the DSO of addresses where nothing was mapped.
const unknownFile = "[unknown]"

// A nameTable holds what a report calls each origin, file and frame of a profile,
// and whether the filter shows it. Names are thus handled once, and samples
// only by number.
type nameTable struct {
	profile *profile.Profile
	options Options

	origins []namedOrigin
	files   []namedFile
	frames  []namedFrame // by profile.FrameID
	sources []Source     // by profile.FrameID, if a column shows them

	pins        map[Field]string
	keysByDepth [][]Field // the keys that rows have
}

type namedOrigin struct {
	origin
	comm            string
	thread, process Task
	shown           bool
}

type namedFile struct {
	file  *dso.File
	name  string
	shown bool
}

type namedFrame struct {
	location Location // set only where symbols matter
	file     int32    // an index in files
	shown    bool
}

func newNameTable(p *profile.Profile, opts Options, origins []origin) (*nameTable, error) {
	l := &nameTable{profile: p, options: opts, pins: make(map[Field]string)}
	l.nameOrigins(origins)
	l.nameFiles()
	for _, filter := range []func() error{l.filterFiles, l.filterComms, l.filterIDs, l.checkParallelism, l.filterParallelism, l.filterSockets, l.filterParents} {
		if err := filter(); err != nil {
			return nil, err
		}
	}
	if opts.usesSymbols() {
		l.nameLocations()
	}
	if err := l.filterSymbols(); err != nil {
		return nil, err
	}
	if opts.Stable {
		l.stabilize()
	}
	if opts.showsSource() {
		l.nameSources()
	}
	return l, nil
}

func (nt *nameTable) nameOrigins(origins []origin) {
	nt.origins = make([]namedOrigin, len(origins))
	for i, o := range origins {
		t := o.sampled
		nt.origins[i] = namedOrigin{
			origin:  o,
			comm:    t.Comm,
			thread:  Task{t.TID, cmp.Or(t.LastComm, t.Comm)},
			process: Task{t.PID, t.ProcessComm},
			shown:   true,
		}
	}
}

// label returns an origin's value of one of the profile's labels, or the zero value if there is none of that name.
func (nt *nameTable) label(o *namedOrigin, name string) profile.LabelValue {
	if i := slices.Index(nt.profile.Labels, name); i >= 0 {
		return nt.profile.LabelSets[o.labels][i]
	}
	return profile.LabelValue{}
}

func (nt *nameTable) nameFiles() {
	nt.frames = make([]namedFrame, len(nt.profile.Frames))
	var files intern.Table[*dso.File]
	for i := range nt.profile.Frames {
		nt.frames[i] = namedFrame{file: files.Number(nt.profile.Frames[i].File), shown: true}
	}
	nt.files = make([]namedFile, len(files.Values))
	for i, f := range files.Values {
		name, path := fileNames(f)
		if nt.options.Verbose {
			name = path
		}
		nt.files[i] = namedFile{file: f, name: name, shown: true}
	}
}

// fileNames returns the short and the long name of f, which may be nil.
func fileNames(f *dso.File) (name, path string) {
	switch {
	case f == nil:
		return unknownFile, unknownFile
	case f.Kind == dso.Kernel: // its recorded path ends in the name of its anchor
		return f.Name, f.Name
	}
	return f.Name, cmp.Or(f.Path, f.Name)
}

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

func (nt *nameTable) filterParallelism() error {
	counts := nt.options.Filter.Parallelism
	if len(counts) == 0 {
		return nil
	}
	return nt.filterOrigins(func(o *namedOrigin) bool { return slices.Contains(counts, int(nt.parallelism(o))) },
		"no sample has that parallelism: --sort parallelism shows which there are")
}

// filterOrigins, like filterID, fails only if it would hide everything.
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

// filterID fails only if none of the IDs is found: a profile lists just the
// threads that were sampled, and an idle one is no mistake.
func (nt *nameTable) filterID(what string, ids []int32, task func(*namedOrigin) Task) error {
	if len(ids) == 0 {
		return nil
	}
	found := false
	for i := range nt.origins {
		t := &nt.origins[i]
		listed := slices.Contains(ids, task(t).ID)
		t.shown = t.shown && listed
		found = found || listed
	}
	if !found {
		return fmt.Errorf("no sampled %s has the ID %s", what, strings.Trim(strings.ReplaceAll(fmt.Sprint(ids), " ", " or "), "[]"))
	}
	return nil
}

// filterSymbols, like filterID, fails only if it would hide everything.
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
