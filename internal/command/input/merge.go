package input

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/format/overview"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A merge lists recordings that are summed. Only one is open at a time,
// apart from streams, which can't be opened twice.
type merge struct {
	paths   []string
	streams map[string]*source.Source
	origins origins
}

// paths lists the recordings.
func (in *Recordings) paths() []string {
	if in.merged == nil {
		return []string{in.Path}
	}
	return in.merged.paths
}

// withRecording opens one of the merged recordings, and calls use with an input for it alone.
func (in *Recordings) withRecording(c *console.Console, path string, use func(one *Recordings) error) error {
	one := *in
	one.Path, one.merged, one.Source = path, nil, in.merged.streams[path]
	if one.Source == nil {
		if _, err := one.Open(c); err != nil {
			return err
		}
	}
	if one.Source.Stream {
		in.merged.streams[path] = one.Source
	} else {
		defer one.Source.Close()
	}
	return one.Explain(use(&one))
}

// openMerged returns the recording whose header decides the report's layout:
// the first that has call chains, if any has.
func (in *Recordings) openMerged(c *console.Console) (r *perfdata.Reader, err error) {
	for _, path := range in.paths() {
		if _, err := os.Stat(path); err != nil && path != "-" { // better now than after reading the others
			return nil, source.ExplainOpen(path, err)
		}
	}
	for _, path := range in.paths() {
		err := in.withRecording(c, path, func(one *Recordings) error {
			r = one.Source.Reader // its header outlives it
			return nil
		})
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(r.Header().Events, (*perfdata.Event).HasStacks) {
			break
		}
	}
	return r, nil
}

// readMerged returns the sum of the recordings.
func (in *Recordings) readMerged(c *console.Console, opts profile.Options) (*profile.Profile, console.Status, error) {
	return in.mergeEach(c, opts, func(one *Recordings, opts profile.Options) (*profile.Profile, console.Status, error) {
		return one.Read(c, one.Source.Reader, opts)
	})
}

// mergeEach returns the sum of what read gives for each recording.
func (in *Recordings) mergeEach(c *console.Console, opts profile.Options, read func(*Recordings, profile.Options) (*profile.Profile, console.Status, error)) (*profile.Profile, console.Status, error) {
	if err := CheckSearch(in.Search); err != nil {
		return nil, console.NoResult, err
	}
	in.Cache = new(profile.Cache)
	defer in.Cache.Close()
	sum, worst, reported := new(profile.Sum), console.Done, 0
	progress := progressOfEach(in.paths(), opts.Progress)
	for i, path := range in.paths() {
		opts.Progress = progress[i]
		err := in.withRecording(c, path, func(one *Recordings) error {
			p, result, err := read(one, opts)
			if err != nil {
				return err
			}
			if err := CheckSamples(p); err != nil {
				c.Say("note: %v", one.Explain(err))
			}
			for i, damage := range p.Damage {
				p.Damage[i] = one.Explain(damage)
			}
			for i, outlier := range p.Outliers {
				p.Outliers[i] = one.Explain(outlier)
			}
			sum.Add(p)
			in.addOrigins(one, p, sum)
			reported += len(p.Damage)
			worst = max(worst, result)
			return one.Source.Reader.Close()
		})
		if err != nil {
			return nil, console.NoResult, err
		}
		runtime.GC() // all that the read allocated is free now, for the next one
	}
	p := sum.Profile()
	in.symbols.afterRead(in, p)
	for _, damage := range p.Damage[reported:] { // of the sum itself
		c.Say("warning: %v", in.Explain(damage))
		worst = console.Damaged
	}
	return p, worst, nil
}

// progressOfEach divides a progress function, which may be nil, among recordings by their size on disk.
func progressOfEach(paths []string, progress func(done, total int64)) []func(done, total int64) {
	each := make([]func(done, total int64), len(paths))
	if progress == nil {
		return each
	}
	var all int64
	for i, path := range paths {
		before, size := all, source.SizeOnDisk(path)
		all += size
		each[i] = func(done, total int64) {
			share := float64(done) / float64(max(total, done, 1))
			if total == 0 {
				share = 0
			}
			progress(before+int64(share*float64(size)), all)
		}
	}
	return each
}

// HeaderText returns the text of --header-only, given the open recording.
func (in *Recordings) HeaderText(c *console.Console, r *perfdata.Reader) (string, error) {
	describe := overview.Header
	if in.ShowInfo {
		describe = overview.HeaderWithTopology
	}
	if in.merged == nil {
		return describe(r.Header()), nil
	}
	var text strings.Builder
	err := in.eachUnderItsName(c, &text, func(one *Recordings) error {
		text.WriteString(describe(one.Source.Reader.Header()))
		return nil
	})
	return text.String(), err
}
