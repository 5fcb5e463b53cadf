package source

import (
	"fmt"
	"io"

	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/internal/sys/safefile"
	"github.com/perfrep/perfrep/perfdata"
)

// openStream opens an input that has no path to come back to. With reread, the source can be reopened.
func (s *Source) openStream(content *sniff.Reader, reread bool) (err error) {
	s.Stream = true
	switch {
	case isArchive(content):
		return s.openArchive(content)
	case !reread || !content.IsRecording():
		s.Reader, err = perfdata.NewReader(content)
		return err
	}
	if err := s.save(content); err != nil {
		return err
	}
	if s.opened[""], err = s.saved.Stat(); err != nil {
		return err
	}
	s.reopen = func() (*perfdata.Reader, error) {
		if _, err := s.saved.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		r, err := perfdata.NewReader(s.saved)
		if err == nil {
			r.Header().Modified = content.Modified // not the copy's date
		}
		return r, err
	}
	s.Reader, err = s.reopen()
	return WithDamage(err, s.Damage)
}

// save puts the content in a file, unless it is one.
func (s *Source) save(content *sniff.Reader) error {
	if s.saved = content.File(); s.saved != nil {
		return nil
	}
	f, remove, err := safefile.CopyToTemp(content)
	if err != nil {
		return err
	}
	s.saved, s.Damage, s.cleanups = f, content.Damage(), append(s.cleanups, remove)
	return nil
}

// WithDamage adds to an error its likely cause, damage to the input's compression, if there is one.
func WithDamage(err, damage error) error {
	if err == nil || damage == nil {
		return err
	}
	return fmt.Errorf("%w; %w", err, damage)
}

func (s *Source) openArchive(content *sniff.Reader) error {
	if err := s.save(content); err != nil { // its list of members is at its end
		return err
	}
	info, err := s.saved.Stat()
	if err != nil {
		return err
	}
	if s.archive, err = archive.Open(s.saved, info.Size()); err != nil {
		return WithDamage(err, s.Damage)
	}
	s.reopen = func() (*perfdata.Reader, error) {
		dir, remove, err := safefile.TempDir()
		if err != nil {
			return nil, err
		}
		defer remove()
		r, err := s.archive.OpenRecording(dir)
		return r, safefile.ExplainTemp(err)
	}
	s.Reader, err = s.reopen()
	return err
}
