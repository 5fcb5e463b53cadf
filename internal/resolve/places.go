package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/sys/debuginfod"
)

// debugRoot is where distributions install debug files.
const debugRoot = "/usr/lib/debug"

// A place lists local paths to try. Making the list may take a search or a download.
type place func() []string

// everywhere returns all places for a file with an ID, the cheapest first.
func (fd *finder) everywhere() []place {
	return []place{fd.usualPlaces, fd.inRoots, fd.indexed, fd.served(debuginfod.DebugInfo), fd.served(debuginfod.Executable)}
}

func (fd *finder) indexed() []string { return fd.resolver.index.withID(fd.id) }

// linkedPlaces lists where the name in a .gnu_debuglink section may lead.
func (fd *finder) linkedPlaces(link string) []string {
	dir := path.Dir(fd.path)
	recorded := []string{link, path.Join(dir, link), path.Join(dir, ".debug", link), path.Join(debugRoot, dir, link)}
	return append(fd.local(recorded...), fd.rooted(recorded[1:]...)...)
}

// usualPlaces lists, in perf's order, where the file or its debug file may be.
func (fd *finder) usualPlaces() []string {
	return slices.Concat(fd.search.cached(fd.id, "elf"), fd.search.cached(fd.id, "debug"), fd.local(fd.systemPaths()...))
}

// inRoots lists the same in the containers that still run the file.
func (fd *finder) inRoots() []string { return fd.rooted(fd.systemPaths()...) }

func (fd *finder) systemPaths() []string {
	if fd.path == "" {
		return debugFilesByID(fd.id)
	}
	dir, base := path.Split(fd.path)
	mirrored := path.Join(debugRoot, fd.path)
	system := slices.Concat(
		[]string{mirrored + ".debug", mirrored},
		debugFilesByID(fd.id),
		[]string{fd.path, path.Join(dir, ".debug", base)},
	)
	// Packages from before /lib was merged into /usr/lib.
	if rest, ok := strings.CutPrefix(fd.path, "/usr/lib/"); ok {
		system = append(system, path.Join(debugRoot, "lib", rest))
	}
	return system
}

// debugFilesByID lists where the system files the debug file with the given ID.
func debugFilesByID(id buildID) []string {
	var names []string
	for _, hex := range id.spellings() {
		names = append(names, path.Join(debugRoot, ".build-id", hex[:2], hex[2:]+".debug"))
	}
	return names
}

func (fd *finder) local(recorded ...string) []string { return fd.search.locals(recorded...) }
