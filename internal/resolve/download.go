package resolve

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
func (r *Resolver) download(id buildID, kind debuginfod.Artifact) (string, error) {
	return r.downloads.get(downloadKey{id, kind}, func() (name string, err error) {
		client, err := r.debuginfod()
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

// served is the place where the debuginfod servers' file of the given kind lands.
func (fd *finder) served(kind debuginfod.Artifact) place {
	return func() []string {
		if fd.offline || !fd.id.known() {
			return nil
		}
		name, err := fd.resolver.download(fd.id, kind)
		if err == nil {
			return []string{name}
		}
		if fd.unserved == nil || errors.Is(fd.unserved, debuginfod.ErrAbsent) {
			fd.unserved = err
		}
		return nil
	}
}

// withDownload adds to a cause why debuginfod was of no help, if it was asked.
func withDownload(cause, unserved error) error {
	if cause == nil || unserved == nil {
		return cause
	}
	return fmt.Errorf("%w; debuginfod: %s", cause, unserved.Error()) // not a second cause
}
