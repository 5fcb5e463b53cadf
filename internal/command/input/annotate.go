package input

import (
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/profile"
)

// Annotator returns the annotator of a profile that Read returned for
// [profile.Options.ByAddress]. It reads no file yet, and serves until Close.
func (in *Recordings) Annotator(p *profile.Profile, opts annotate.Options) (*annotate.Annotator, error) {
	files := annotate.Files{Search: in.Search}
	if in.merged == nil {
		found, release, err := in.Source.Files()
		if err != nil {
			return nil, err
		}
		files, in.releases = found.ForAnnotation(), append(in.releases, release)
	}
	a, err := annotate.New(p, files, opts)
	if err == nil {
		in.releases = append(in.releases, func() { _ = a.Close() }) // only unmaps
	}
	return a, err
}
