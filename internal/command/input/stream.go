package input

import (
	"cmp"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Stream is Read for a command that takes the samples one by one. It calls use for
// each recording in turn, and returns the sum of what closing their streams told.
func (in *Recordings) Stream(c *console.Console, r *perfdata.Reader, opts profile.Options, use func(*profile.Stream) error) (*profile.Profile, console.Status, error) {
	return in.readEach(c, r, opts, func(r *perfdata.Reader, opts profile.Options) (*profile.Profile, error) {
		return stream(r, opts, use)
	})
}

// StreamWithWaits is Stream for a command that shows waits too. The sample that began
// a wait may lie before the times that count, so it is left to use to drop what is outside them.
func (in *Recordings) StreamWithWaits(c *console.Console, r *perfdata.Reader, opts profile.Options, use func(*profile.Stream, Ranges) error) (*profile.Profile, console.Status, error) {
	return in.readEach(c, r, opts, func(r *perfdata.Reader, opts profile.Options) (*profile.Profile, error) {
		times := keptTimes(opts.Times)
		if waits.Recorded(r.Header()) {
			opts.Times = nil
		}
		return stream(r, opts, func(s *profile.Stream) error { return use(s, times) })
	})
}

// readEach returns the sum of what read gives for each recording.
func (in *Recordings) readEach(c *console.Console, r *perfdata.Reader, opts profile.Options, read source.ReadFunc) (*profile.Profile, console.Status, error) {
	if in.merged == nil {
		return in.readBy(read, c, r, opts, nil)
	}
	return in.mergeEach(c, opts, func(one *Recordings, opts profile.Options) (*profile.Profile, console.Status, error) {
		return one.readBy(read, c, one.Source.Reader, opts, nil)
	})
}

func stream(r *perfdata.Reader, opts profile.Options, use func(*profile.Stream) error) (*profile.Profile, error) {
	s, err := profile.NewStream(r, opts)
	if err != nil {
		return nil, err
	}
	useErr := use(s)
	p, err := s.Close()
	if p == nil { // the stream's own failure is the cause of any other
		return nil, err
	}
	return p, cmp.Or(useErr, err)
}
