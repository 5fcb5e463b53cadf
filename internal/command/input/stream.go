package input

import (
	"cmp"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Stream is Read for a command that takes the samples one by one. It calls use for
// each recording in turn, and returns the sum of what closing their streams told.
func (in *Recordings) Stream(c *console.Console, r *perfdata.Reader, opts profile.Options, use func(*profile.Stream) error) (*profile.Profile, console.Status, error) {
	if in.merged != nil {
		return in.mergeEach(c, opts, func(one *Recordings, opts profile.Options) (*profile.Profile, console.Status, error) {
			return one.Stream(c, one.Source.Reader, opts, use)
		})
	}
	read := func(r *perfdata.Reader, opts profile.Options) (*profile.Profile, error) {
		stream, err := profile.NewStream(r, opts)
		if err != nil {
			return nil, err
		}
		useErr := use(stream)
		p, err := stream.Close()
		if p == nil { // the stream's own failure is the cause of any other
			return nil, err
		}
		return p, cmp.Or(useErr, err)
	}
	return in.readBy(read, c, r, opts, func(*profile.Profile, source.Files) error { return nil })
}
