package dso

import (
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/internal/sys/debuginfod"
)

// A downloadKey is something to ask the debuginfod servers for, once.
type downloadKey struct {
	id   buildID
	kind debuginfod.Artifact
}

// download returns the local path of what the servers have for id.
func (fd *Finder) download(id buildID, kind debuginfod.Artifact) (string, error) {
	return fd.downloads.Get(downloadKey{id, kind}, func() (name string, err error) {
		client, err := fd.debuginfod()
		if err != nil {
			return "", err
		}
		for _, form := range id.forms() {
			name, err = client.Fetch([]byte(form), kind, id.verify)
			if !errors.Is(err, debuginfod.ErrAbsent) {
				break
			}
		}
		return name, err
	})
}

// verify returns an error unless the file that a server sent has this ID.
func (id buildID) verify(name string) error {
	switch actual := readBuildID(name); {
	case actual == "":
		return errors.New("sent no ELF file with a build ID")
	case !id.matches(actual):
		return fmt.Errorf("sent a file with build ID %s in place of %s", actual, id.raw)
	}
	return nil
}

// fromDebuginfod is the place where the debuginfod servers' file of the given kind lands.
func (s *fileSearch) fromDebuginfod(kind debuginfod.Artifact) pathList {
	return func() []string {
		if s.offline || !s.id.known() {
			return nil
		}
		name, err := s.finder.download(s.id, kind)
		if err == nil {
			return []string{name}
		}
		if s.downloadErr == nil || errors.Is(s.downloadErr, debuginfod.ErrAbsent) {
			s.downloadErr = err
		}
		return nil
	}
}
