package input

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/input/source"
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
		in.releases.add(func() { _ = a.Close() }) // only unmaps
	}
	return a, err
}

// Loader returns a loader of the code and DWARF of a profile that Read returned. It serves until Close.
func (in *Recordings) Loader(p *profile.Profile) (*symtab.Loader, error) {
	loader, err := in.codeLoader(p)
	if err != nil {
		return nil, err
	}
	var origins []*annotate.Loader
	for _, f := range archive.Reachable(p) {
		origin, _, err := loader.Locate(f)
		if err != nil {
			return nil, in.Explain(safefile.ExplainTemp(err))
		}
		if !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	if slices.ContainsFunc(origins, func(origin *annotate.Loader) bool { return origin != loader }) {
		if loader, err = in.newLoader(annotate.Files{Search: searchOfAll(origins)}, p); err != nil {
			return nil, err
		}
	}
	return loader.Loader, nil
}

// searchOfAll returns one search that finds, by build ID, what each of the loaders does.
// It looks at this machine's files only if one of them does.
func searchOfAll(loaders []*annotate.Loader) dso.Search {
	onHost := slices.IndexFunc(loaders, func(l *annotate.Loader) bool { return l.Archive == nil })
	search := loaders[max(onHost, 0)].Search
	search.BinaryPaths = slices.Clone(search.BinaryPaths)
	for _, l := range loaders {
		if l.Archive != nil {
			search.BinaryPaths = append(search.BinaryPaths, l.Search.SymFS)
		}
		if l.Search.CacheDir != search.CacheDir && source.IsFolder(l.Search.CacheDir) {
			search.BinaryPaths = append(search.BinaryPaths, l.Search.CacheDir)
		}
	}
	return search
}

// codeFiles says where the files of a profile that Read returned are, until Close.
func (in *Recordings) codeFiles() (annotate.Files, error) {
	if in.merged != nil {
		return annotate.Files{Search: in.Search, Origin: in.merged.origins.locate}, nil
	}
	found, release, err := in.Source.Files()
	if err != nil {
		return annotate.Files{}, err
	}
	in.releases.add(release)
	return found.ForAnnotation(), nil
}

func (in *Recordings) codeLoader(p *profile.Profile) (*annotate.Loader, error) {
	files, err := in.codeFiles()
	if err != nil {
		return nil, err
	}
	return in.newLoader(files, p)
}

func (in *Recordings) newLoader(files annotate.Files, p *profile.Profile) (*annotate.Loader, error) {
	loader, err := files.NewLoader(p)
	if err == nil {
		in.releases.add(func() { _ = loader.Close() }) // only unmaps
	}
	return loader, err
}
