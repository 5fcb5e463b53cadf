package input

import (
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/sys/safefile"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/symtab"
)

// Annotator returns the annotator of a profile that Read returned for
// [profile.Options.ByAddress]. It reads no file yet, and serves until Close.
func (in *Recordings) Annotator(p *profile.Profile, opts annotate.Options) (*annotate.Annotator, error) {
	files, err := in.codeFiles()
	if err != nil {
		return nil, err
	}
	a, err := annotate.New(p, files, opts)
	if err == nil {
		in.releases = append(in.releases, func() { _ = a.Close() }) // only unmaps
	}
	return a, err
}

// Loader returns a loader of the code and DWARF of a profile that Read returned. It serves until Close.
func (in *Recordings) Loader(p *profile.Profile) (*symtab.Loader, error) {
	files, err := in.codeFiles()
	if err != nil {
		return nil, err
	}
	if files.Archive != nil {
		for _, f := range archive.Reachable(p) {
			if err := files.Archive.UnpackCode(f); err != nil {
				return nil, in.Explain(safefile.ExplainTemp(err))
			}
		}
	}
	survey, err := archive.NewSurvey(p, files.Search)
	if err != nil {
		return nil, err
	}
	in.releases = append(in.releases, func() { _ = survey.Close() }) // only unmaps
	return survey.Loader, nil
}

// codeFiles says where the recorded files are, until Close.
func (in *Recordings) codeFiles() (annotate.Files, error) {
	if in.merged != nil {
		return annotate.Files{Search: in.Search}, nil
	}
	found, release, err := in.Source.Files()
	if err != nil {
		return annotate.Files{}, err
	}
	in.releases = append(in.releases, release)
	return found.ForAnnotation(), nil
}
