package main

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/format/overview"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// several is the recordings of an input that has more than one. Only one is
// open at a time, apart from streams, which can't be opened twice.
type several struct {
	paths   []string
	streams map[string]*source.Source
}

// paths lists the recordings.
func (in *input) paths() []string {
	if in.several == nil {
		return []string{in.path}
	}
	return in.several.paths
}

// visit calls use with the input for one of several recordings, which is open meanwhile.
func (in *input) visit(c *console, path string, use func(one *input) error) error {
	one := *in
	one.path, one.several, one.source = path, nil, in.several.streams[path]
	if one.source == nil {
		if _, err := one.open(c); err != nil {
			return err
		}
	}
	if one.source.Stream {
		in.several.streams[path] = one.source
	} else {
		defer one.source.Close()
	}
	return one.explain(use(&one))
}

// openSeveral returns the recording whose header decides the report's layout:
// the first that has call chains, if any has.
func (in *input) openSeveral(c *console) (r *perfdata.Reader, err error) {
	for _, path := range in.paths() {
		if _, err := os.Stat(path); err != nil && path != "-" { // better now than after reading the others
			return nil, source.ExplainOpen(path, err)
		}
	}
	for _, path := range in.paths() {
		err := in.visit(c, path, func(one *input) error {
			r = one.source.Reader // its header outlives it
			return nil
		})
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(r.Header().Events, hasStacks) {
			break
		}
	}
	return r, nil
}

// readSeveral returns the sum of the recordings.
func (in *input) readSeveral(c *console, opts profile.Options) (*profile.Profile, status, error) {
	if err := in.checkSearch(); err != nil {
		return nil, statusNoResult, err
	}
	in.shared = new(profile.Cache)
	defer in.shared.Close()
	sum, worst, told := new(profile.Sum), statusDone, 0
	progress := progressOfEach(in.paths(), opts.Progress)
	for i, path := range in.paths() {
		opts.Progress = progress[i]
		err := in.visit(c, path, func(one *input) error {
			p, result, err := one.read(c, one.source.Reader, opts)
			if err != nil {
				return err
			}
			if err := checkSamples(p); err != nil {
				c.say("note: %v", one.explain(err))
			}
			for i, damage := range p.Damage {
				p.Damage[i] = one.explain(damage)
			}
			for i, outlier := range p.Outliers {
				p.Outliers[i] = one.explain(outlier)
			}
			sum.Add(p)
			told += len(p.Damage)
			worst = max(worst, result)
			return one.source.Reader.Close()
		})
		if err != nil {
			return nil, statusNoResult, err
		}
		runtime.GC() // all that the read allocated is free now, for the next one
	}
	p := sum.Profile()
	for _, damage := range p.Damage[told:] { // of the sum itself
		c.say("warning: %v", in.explain(damage))
		worst = statusDamaged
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

// headers returns the text of --header-only, given the open recording.
func (in *input) headers(c *console, r *perfdata.Reader) (string, error) {
	if in.several == nil {
		return overview.Header(r.Header()), nil
	}
	var text strings.Builder
	for _, path := range in.paths() {
		err := in.visit(c, path, func(one *input) error {
			text.WriteString("# " + printable.String(one.name()) + "\n" + overview.Header(one.source.Reader.Header()))
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	return text.String(), nil
}
