package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/profile"
)

// unknownFile is the DSO of addresses where nothing was mapped.
const unknownFile = "[unknown]"

// labels holds what a report calls each origin, file and frame of a profile,
// and whether the filter shows it. Names are thus handled once, and samples
// only by number.
type labels struct {
	profile *profile.Profile
	options Options

	origins []originLabel
	files   []fileLabel
	frames  []frameLabel // by profile.FrameID
	sources []Source     // by profile.FrameID, if a column shows them

	pins map[Field]string
}

type originLabel struct {
	origin
	comm            string
	thread, process Task
	shown           bool
}

type fileLabel struct {
	file  *dso.File
	name  string
	shown bool
}

type frameLabel struct {
	location Location // set only where symbols matter
	file     int32    // an index in files
	shown    bool
}

func newLabels(p *profile.Profile, opts Options, origins []origin) (*labels, error) {
	l := &labels{profile: p, options: opts, pins: make(map[Field]string)}
	l.labelOrigins(origins)
	l.labelFiles()
	for _, filter := range []func() error{l.filterFiles, l.filterComms, l.filterIDs} {
		if err := filter(); err != nil {
			return nil, err
		}
	}
	if opts.usesSymbols() {
		l.labelLocations()
	}
	if err := l.filterSymbols(); err != nil {
		return nil, err
	}
	if opts.Stable {
		l.stabilize()
	}
	if opts.showsSource() {
		l.labelSources()
	}
	return l, nil
}

func (l *labels) labelOrigins(origins []origin) {
	l.origins = make([]originLabel, len(origins))
	for i, o := range origins {
		t := o.sampled
		l.origins[i] = originLabel{
			origin:  o,
			comm:    t.Comm,
			thread:  Task{t.TID, cmp.Or(t.LastComm, t.Comm)},
			process: Task{t.PID, t.ProcessComm},
			shown:   true,
		}
	}
}

func (l *labels) labelFiles() {
	l.frames = make([]frameLabel, len(l.profile.Frames))
	var files intern.Table[*dso.File]
	for i := range l.profile.Frames {
		l.frames[i] = frameLabel{file: files.Number(l.profile.Frames[i].File), shown: true}
	}
	l.files = make([]fileLabel, len(files.Values))
	for i, f := range files.Values {
		name, path := fileNames(f)
		if l.options.Verbose {
			name = path
		}
		l.files[i] = fileLabel{file: f, name: name, shown: true}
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
func (l *labels) newNameFilter(key Field, items, known []string) nameSet {
	set := newNameSet(items, known, l.options.normalizer(key))
	if name, ok := set.single(); ok {
		l.pins[key] = name
	}
	return set
}

func (l *labels) filterFiles() error {
	items := l.options.Filter.DSOs
	if len(items) == 0 {
		return nil
	}
	var names, paths []string
	for _, f := range l.profile.Files {
		name, path := fileNames(f)
		names, paths = append(names, name), append(paths, path)
	}
	known := slices.Concat(names, paths, []string{unknownFile})
	if item, ok := firstUnknown(items, known, l.options.normalizer(DSO)); ok {
		if strings.Contains(item, "/") {
			names = paths
		}
		return noMatch("DSO in the recording", item, names)
	}
	set := l.newNameFilter(DSO, items, known)
	for i := range l.files {
		l.files[i].shown = set.has(fileNames(l.files[i].file))
	}
	for i := range l.frames {
		l.frames[i].shown = l.files[l.frames[i].file].shown
	}
	return nil
}

func (l *labels) filterComms() error {
	items := l.options.Filter.Comms
	if len(items) == 0 {
		return nil
	}
	known := slices.Clone(l.profile.Comms)
	for _, t := range l.origins { // a thread that was never named has a made-up name
		known = append(known, t.comm)
	}
	if item, ok := firstUnknown(items, known, l.options.normalizer(Comm)); ok {
		return noMatch("command in the recording", item, known)
	}
	set := l.newNameFilter(Comm, items, known)
	for i := range l.origins {
		l.origins[i].shown = set.has(l.origins[i].comm, "")
	}
	return nil
}

func (l *labels) filterIDs() error {
	if err := l.filterID("process", l.options.Filter.PIDs, func(t *originLabel) Task { return t.process }); err != nil {
		return err
	}
	return l.filterID("thread", l.options.Filter.TIDs, func(t *originLabel) Task { return t.thread })
}

// filterID fails only if none of the IDs is found: a profile lists just the
// threads that were sampled, and an idle one is no mistake.
func (l *labels) filterID(what string, ids []int32, task func(*originLabel) Task) error {
	if len(ids) == 0 {
		return nil
	}
	found := false
	for i := range l.origins {
		t := &l.origins[i]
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
func (l *labels) filterSymbols() error {
	filter := l.options.Filter
	if !filter.bySymbol() {
		return nil
	}
	var names []string
	for i := range l.frames {
		if name := l.frames[i].location.Name; name != "" {
			names = append(names, name)
		}
	}
	set := l.newNameFilter(Symbol, filter.Symbols, names)
	listed, held := false, false
	for i := range l.frames {
		f := &l.frames[i]
		name := f.location.Name
		isListed := name != "" && set.has(name, l.profile.Frames[i].Symbol)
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
