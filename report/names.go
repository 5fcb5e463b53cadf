package report

import (
	"cmp"
	"slices"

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
	threads []*namedThread
	files   []namedFile
	frames  []namedFrame // by profile.FrameID
	sources []Source     // by profile.FrameID, if a column shows them

	pins        map[Field]string
	keysByDepth [][]Field // the keys that rows have
}

type namedOrigin struct {
	origin
	*namedThread // which a thread's origins share
	shown        bool
}

type namedThread struct {
	comm            string
	thread, process Task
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
	nt := &nameTable{profile: p, options: opts, pins: make(map[Field]string)}
	nt.nameOrigins(origins)
	nt.nameFiles()
	for _, filter := range []func() error{nt.filterFiles, nt.filterComms, nt.filterIDs, nt.checkParallelism, nt.filterParallelism, nt.filterSockets, nt.filterParents} {
		if err := filter(); err != nil {
			return nil, err
		}
	}
	if opts.usesSymbols() {
		nt.nameLocations()
	}
	if err := nt.filterSymbols(); err != nil {
		return nil, err
	}
	if opts.Stable {
		nt.stabilize()
	}
	if opts.showsSource() {
		nt.nameSources()
	}
	return nt, nil
}

// nameWholeStacks returns the names for a view that shows every frame, and the number of each
// sample's origin, as describe gives it. The table's profile has the derived labels too.
func nameWholeStacks(p *profile.Profile, opts Options, describe func(*profile.Sample) origin) (*nameTable, []int32, error) {
	if err := checkTotals(p); err != nil {
		return nil, nil, err
	}
	opts = opts.withImplied()
	opts.wholeStacks = true
	p = opts.withDerivedLabels(p)
	var origins originNumbering
	numbers := make([]int32, len(p.Samples))
	for i := range p.Samples {
		numbers[i] = origins.of(describe(&p.Samples[i]))
	}
	nt, err := newNameTable(p, opts, origins.Values)
	return nt, numbers, err
}

func (nt *nameTable) nameOrigins(origins []origin) {
	nt.origins = make([]namedOrigin, len(origins))
	var threads intern.Table[*profile.Thread]
	for i, o := range origins {
		t := o.sampled
		number := threads.Number(t)
		if int(number) == len(nt.threads) {
			nt.threads = append(nt.threads, &namedThread{t.Comm, Task{t.TID, cmp.Or(t.LastComm, t.Comm)}, Task{t.PID, t.ProcessComm}})
		}
		nt.origins[i] = namedOrigin{o, nt.threads[number], true}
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
