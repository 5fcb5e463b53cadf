package input

import (
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/profile"
)

// origins tells, for each file of a sum of recordings, which recording it is to be found with.
type origins map[*dso.File]origin

type origin struct {
	// loader is nil for a recording that didn't come with its own files.
	loader func() (*annotate.Loader, error)
	file   *dso.File // as loader knows it
	named  bool      // the recording has samples in the file, and names for them
}

// addOrigins notes the files of p, which was read from one and added to sum. Of several
// recordings that mapped a file, the first that named it is taken: an archive may lack the others.
func (in *Recordings) addOrigins(one *Recordings, p *profile.Profile, sum *profile.Sum) {
	var loader func() (*annotate.Loader, error)
	if one.Source.HasOwnFiles(in.Search) {
		files := &profile.Profile{Header: p.Header, Files: p.Files} // not the samples, which are soon freed
		loader = sync.OnceValues(func() (*annotate.Loader, error) { return one.reopenFiles(files) })
	}
	named := map[*dso.File]bool{}
	for _, f := range archive.Sampled(p) {
		named[f] = p.Unnamed[f] == nil
	}
	inSum := sum.FilesOf(p)
	for _, f := range p.Files {
		if earlier, known := in.merged.origins[inSum(f)]; !known || named[f] && !earlier.named {
			o := origin{named: named[f]}
			if loader != nil {
				o.loader, o.file = loader, f
			}
			in.merged.origins[inSum(f)] = o
		}
	}
}

// reopenFiles returns the loader of one of the merged recordings, which was closed once it was read.
func (in *Recordings) reopenFiles(p *profile.Profile) (*annotate.Loader, error) {
	if !in.Source.Stream {
		if err := in.OpenSource(in.Path, nil); err != nil {
			return nil, err
		}
		in.releases.add(in.Source.Close)
	}
	return in.codeLoader(p)
}

// locate is [annotate.Files.Origin].
func (all origins) locate(f *dso.File) (*annotate.Loader, *dso.File, error) {
	o := all[f]
	if o.loader == nil {
		return nil, nil, nil
	}
	loader, err := o.loader()
	return loader, o.file, err
}
