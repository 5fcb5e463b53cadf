package dso

import (
	"path"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/sys/debuginfod"
	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// debugRoot is where distributions install debug files.
const debugRoot = "/usr/lib/debug"

// A pathList lists local paths to try. Making the list may take a search or a download.
type pathList func() []string

// everywhere returns all places for a file with an ID, the cheapest first.
func (s *fileSearch) everywhere() []pathList {
	return []pathList{s.usualPlaces, s.containerPlaces, s.indexed, s.inRunning, s.fromDebuginfod(debuginfod.DebugInfo), s.fromDebuginfod(debuginfod.Executable)}
}

func (s *fileSearch) indexed() []string { return s.finder.index.withID(s.id) }

// linkedPlaces lists where the name in a .gnu_debuglink section may lead.
func (s *fileSearch) linkedPlaces(link string) []string {
	dir := path.Dir(s.path)
	recorded := []string{link, path.Join(dir, link), path.Join(dir, ".debug", link), path.Join(debugRoot, dir, link)}
	return append(s.local(recorded...), s.inContainers(recorded[1:]...)...)
}

// usualPlaces lists, in perf's order, where the file or its debug file may be.
func (s *fileSearch) usualPlaces() []string {
	return slices.Concat(s.search.cached(s.id, "elf"), s.search.cached(s.id, "debug"), s.local(s.systemPaths()...))
}

// containerPlaces lists the same in the containers that still run the file.
func (s *fileSearch) containerPlaces() []string { return s.inContainers(s.systemPaths()...) }

func (s *fileSearch) systemPaths() []string {
	if s.path == "" {
		return debugFilesByID(s.id)
	}
	var system []string
	for _, name := range s.recordedNames() {
		dir, base := path.Split(name)
		mirrored := path.Join(debugRoot, name)
		system = slices.Concat(system,
			[]string{mirrored + ".debug", mirrored},
			debugFilesByID(s.id),
			[]string{name, path.Join(dir, ".debug", base)},
		)
	}
	// Packages from before /lib was merged into /usr/lib.
	if rest, ok := strings.CutPrefix(s.path, "/usr/lib/"); ok {
		system = append(system, path.Join(debugRoot, "lib", rest))
	}
	return system
}

// recordedNames returns the file's path, and that with the mark of a deleted
// file if it was recorded so. An archive goes by the latter.
func (s *fileSearch) recordedNames() []string {
	if s.file.Path == s.path+deletedSuffix {
		return []string{s.path, s.file.Path}
	}
	return []string{s.path}
}

// debugFilesByID lists where the system files the debug file with the given ID.
func debugFilesByID(id buildID) []string {
	var names []string
	for _, hex := range id.hexForms() {
		names = append(names, path.Join(debugRoot, ".build-id", hex[:2], hex[2:]+".debug"))
	}
	return names
}

func (s *fileSearch) local(recorded ...string) []string { return s.search.locals(recorded...) }

// inContainers returns where recorded paths lead for those processes that mapped the
// file, still run, and see other files than we do. Their PIDs may have been
// reused, so the caller must check what it finds there.
func (s *fileSearch) inContainers(recorded ...string) []string {
	if s.search.isOtherMachine() {
		return nil
	}
	var names []string
	for _, pid := range s.file.info.processes() {
		root, _ := s.finder.roots.Get(pid, func() (string, error) { return s.finder.host.ForeignRoot(pid), nil })
		if root == "" {
			continue
		}
		for _, name := range recorded {
			if resolved, ok := sysroot.Resolve(root, name); ok {
				names = append(names, resolved)
			}
		}
	}
	return names
}

// recorded lists where a path of the recording machine may be.
func (s *fileSearch) recorded(name string) []string {
	return append(s.local(name), s.inContainers(name)...)
}

// named is the files under the binary paths that have the base name of a path.
func (s *fileSearch) named(name string) pathList {
	return func() []string { return s.finder.index.named(path.Base(name)) }
}
