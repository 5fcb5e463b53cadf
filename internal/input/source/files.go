package source

import (
	"cmp"
	"errors"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/sys/safefile"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// Files is where a Source's binaries and symbols can be found.
type Files struct {
	Search dso.Search
	tree   *archive.Tree // nil unless they are in an archive
}

// Files makes the recorded files available until release is called.
func (s *Source) Files() (found Files, release func(), err error) {
	if s.archive == nil {
		return Files{Search: s.search}, func() {}, nil
	}
	dir, remove, err := safefile.TempDir()
	if err != nil {
		return Files{}, nil, err
	}
	tree, err := s.archive.NewTree(dir, s.search)
	if err != nil {
		remove()
		return Files{}, nil, safefile.ExplainTemp(err)
	}
	return Files{tree.Search, tree}, remove, nil
}

// Read is [profile.Read], but damage is no error: the profile lists it. Of an
// archive it unpacks only the files whose symbols are wanted.
func (files Files) Read(r *perfdata.Reader, opts profile.Options) (*profile.Profile, error) {
	return files.ReadBy(profile.Read, r, opts)
}

// A ReadFunc reads a recording as [profile.Read] does.
type ReadFunc func(*perfdata.Reader, profile.Options) (*profile.Profile, error)

// ReadBy is Read with another function in the place of [profile.Read].
func (files Files) ReadBy(read ReadFunc, r *perfdata.Reader, opts profile.Options) (*profile.Profile, error) {
	if opts.Search = files.Search; files.tree == nil {
		return ignoreDamage(read(r, opts))
	}
	named := opts.Named
	opts.Named = func(f *dso.File) bool {
		wanted := named == nil || named(f)
		if opts.Stacks || wanted && opts.ByLine { // any file may have to be unwound through
			files.tree.Unpack(f, archive.DWARF)
		} else if wanted {
			files.tree.Unpack(f, archive.Symbols)
		}
		return wanted
	}
	p, err := ignoreDamage(read(r, opts))
	if err = cmp.Or(err, safefile.ExplainTemp(files.tree.Err())); err != nil {
		return nil, err
	}
	for f, why := range p.Unnamed {
		p.Unnamed[f] = files.tree.Explain(f, why)
	}
	for i, damage := range p.PassedOver {
		p.PassedOver[i] = errors.New(files.Describe(damage.Error()))
	}
	return p, nil
}

func ignoreDamage(p *profile.Profile, err error) (*profile.Profile, error) {
	if errors.Is(err, profile.ErrDamaged) {
		return p, nil
	}
	return p, err
}

// Describe rewrites the temporary paths in a text as the archive's own.
func (files Files) Describe(text string) string {
	if files.tree == nil {
		return text
	}
	return files.tree.Describe(text)
}

// ForAnnotation returns the same places, for an annotator.
func (files Files) ForAnnotation() annotate.Files {
	if files.tree == nil {
		return annotate.Files{Search: files.Search}
	}
	return annotate.Files{Search: files.Search, Archive: files.tree}
}
