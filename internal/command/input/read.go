package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/internal/sys/safefile"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Open returns the reader whose header stands for the input. Unless it fails, Close must follow.
func (in *Recordings) Open(c *console.Console) (r *perfdata.Reader, err error) {
	if in.merged != nil {
		in.releases = new(releases)
		return in.openMerged(c)
	}
	if err := in.OpenSource(in.Path, c.Stdin); err != nil {
		return nil, err
	}
	return in.Source.Reader, nil
}

// Close frees what Open has opened.
func (in *Recordings) Close() {
	in.releases.run()
	if in.merged == nil {
		in.Source.Close()
		return
	}
	for _, s := range in.merged.streams {
		s.Close()
	}
}

// releases are what Close has to call, last first. Any goroutine that needs a file may add one.
type releases struct {
	mu  sync.Mutex
	all []func()
}

func (r *releases) add(release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = append(r.all, release)
}

func (r *releases) run() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, release := range slices.Backward(r.all) {
		release()
	}
	r.all = nil
}

// OpenSource opens the one recording. The path "-" is stdin.
func (in *Recordings) OpenSource(path string, stdin io.Reader) (err error) {
	if f, ok := stdin.(*os.File); ok && path == "-" && console.IsTerminal(f) {
		return in.Explain(errors.New("it is a terminal: pipe a recording into it, or name one with -i"))
	}
	if in.releases == nil { // merged recordings share those of their sum
		in.releases = new(releases)
	}
	in.Source, err = source.Open(path, stdin, in.Search, in.Reread || in.Times.IsRelative() || in.Switching.IsOn())
	return in.Explain(err)
}

// Read returns the profile that opts describes, and warns of any damage.
func (in *Recordings) Read(c *console.Console, r *perfdata.Reader, opts profile.Options) (*profile.Profile, console.Status, error) {
	if in.merged != nil {
		return in.readMerged(c, opts)
	}
	return in.ReadWithFiles(c, r, opts, nil)
}

// ReadWithFiles is like Read, and calls use, unless that is nil, while the recorded files can still be found.
func (in *Recordings) ReadWithFiles(c *console.Console, r *perfdata.Reader, opts profile.Options, use func(*profile.Profile, source.Files) error) (*profile.Profile, console.Status, error) {
	if in.Waiting.IsOn() {
		return in.readBy(in.readWaits(c), c, r, opts, use)
	}
	return in.readBy(profile.Read, c, r, opts, use)
}

func (in *Recordings) readBy(read source.ReadFunc, c *console.Console, r *perfdata.Reader, opts profile.Options, use func(*profile.Profile, source.Files) error) (*profile.Profile, console.Status, error) {
	if err := CheckSearch(in.Search); err != nil {
		return nil, console.NoResult, err
	}
	if len(in.Search.DebuginfodURLs) > 0 {
		safefile.WatchSignals() // a download may be under way
	}
	h := r.Header()
	hasCPU := func(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleCPU != 0 }
	if len(in.CPUs) > 0 && !slices.ContainsFunc(h.Events, hasCPU) {
		return nil, console.NoResult, errors.New("--cpu: the samples don't say their CPU: record with --sample-cpu")
	}
	times, err := in.timeRanges(h)
	if err != nil {
		return nil, console.NoResult, fmt.Errorf("--time: %w", err)
	}
	if in.Switching.IsOn() {
		if times, err = in.switchedOn(h, times); err != nil {
			return nil, console.NoResult, in.Explain(err)
		}
	}
	found, release, err := in.Source.Files()
	if err != nil {
		return nil, console.NoResult, err
	}
	defer release()
	defer in.symbols.duringRead(h, found)()
	opts.CPUs, opts.Times, opts.Cache = in.CPUs, times, in.Cache
	p, err := found.ReadBy(read, r, opts)
	if err != nil {
		return nil, console.NoResult, in.Explain(err)
	}
	in.symbols.afterRead(in, p)
	if in.Source.Damage != nil {
		p.Damage = slices.Insert(p.Damage, 0, in.Source.Damage)
	}
	if use != nil {
		err = use(p, found)
	}
	return p, in.reportDamage(c, r, p), err
}

// reportDamage tells what was left unread, and returns the status that this calls for.
func (in *Recordings) reportDamage(c *console.Console, r *perfdata.Reader, p *profile.Profile) console.Status {
	for _, note := range r.Notes() {
		c.Say("note: %s: %s", in.Name(), note)
	}
	if len(p.Damage) == 0 {
		return console.Done
	}
	for _, damage := range p.Damage {
		c.Say("warning: %v", in.Explain(damage))
	}
	return console.Damaged
}
