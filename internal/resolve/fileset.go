package resolve

import (
	"hash/maphash"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// A fileSet turns mmap records into Files, by perf's rules for their names.
type fileSet struct {
	header  *perfdata.Header
	known   map[dso.File]*dso.File
	ordered []*dso.File

	binaries map[uint64]*seenBinary
	seed     maphash.Seed
	jitMaps  map[int32]*dso.File // by PID
}

func newFileSet(header *perfdata.Header) fileSet {
	return fileSet{
		header: header, known: map[dso.File]*dso.File{}, jitMaps: map[int32]*dso.File{},
		binaries: map[uint64]*seenBinary{}, seed: maphash.MakeSeed(),
	}
}

func (s *fileSet) intern(description dso.File) *dso.File {
	file := s.known[description]
	if file == nil {
		file = s.add(description)
		s.known[description] = file
	}
	return file
}

func (s *fileSet) add(description dso.File) *dso.File {
	s.ordered = append(s.ordered, &description)
	return &description
}

// jitMap spares a runtime's many mappings the making of its map's names.
func (s *fileSet) jitMap(pid int32) *dso.File {
	if s.jitMaps[pid] == nil {
		s.jitMaps[pid] = s.add(jitFile(pid, jitMapPath(pid)))
	}
	return s.jitMaps[pid]
}

func (s *fileSet) userMapping(r *perfdata.Mmap) Mapping {
	m := Mapping{Start: r.Start, End: endOf(r.Start, r.Size), Offset: dso.Offset(r.Offset)}
	file := dso.File{Kind: dso.Binary, Path: r.Path, Name: baseName(r.Path), BuildID: r.BuildID}
	switch {
	case isFileless(r) && r.Executable && r.PID != 0:
		m.File, m.Offset = s.jitMap(r.PID), dso.Offset(r.Start)
		return m
	case isFileless(r):
		file.Kind, m.Offset = dso.Anon, dso.Offset(r.Start)
	case r.Path == nativeVDSO:
		file.Kind, m.Offset = dso.VDSO, 0
		s.markCompatVDSO(&file, r.Start)
	default:
		m.File = s.binary(file, r)
		return m
	}
	m.File = s.intern(file)
	return m
}

// FileOf returns the File that a user mapping shows, as a recording with only
// that record would have it. The search for it leads into the process's mount namespace too.
func FileOf(r *perfdata.Mmap) *dso.File {
	files := newFileSet(new(perfdata.Header))
	return files.userMapping(r).File
}

// markCompatVDSO tells the vdso of a 32-bit task on a 64-bit kernel, which is
// other code under the same name, by its address.
func (s *fileSet) markCompatVDSO(file *dso.File, start perfdata.Address) {
	const compatVDSO = "[vdso32]"
	if start > math.MaxUint32 || !strings.Contains(s.header.Arch, "64") {
		return
	}
	file.Path = compatVDSO
	if slices.ContainsFunc(s.header.BuildIDs, func(id perfdata.FileID) bool { return id.Path == compatVDSO }) {
		file.Name = compatVDSO // perf uses this name only where its recorder could tell
	}
}

func isFileless(r *perfdata.Mmap) bool {
	for _, prefix := range [...]string{"/dev/zero", "/anon_hugepage", "[stack", "/SYSV"} {
		if strings.HasPrefix(r.Path, prefix) {
			return true
		}
	}
	return r.Path == "//anon" || r.Path == "[heap]" || r.HugeTLB
}

func baseName(recorded string) string {
	if recorded == "" {
		return ""
	}
	return path.Base(recorded)
}

func (s *fileSet) kernel(r *perfdata.Mmap) *dso.File {
	file := dso.File{
		Kind: dso.Kernel, Path: kernelPath, Name: kernelPath, BuildID: r.BuildID, Base: r.Start, Size: r.Size,
		AnchorAddress: perfdata.Address(r.Offset),
	}
	_, file.Anchor, _ = strings.Cut(r.Path, "]")
	// A recorder that found the kernel's ELF file lists that in place of kallsyms.
	for _, listed := range s.header.BuildIDs {
		if _, isModule := moduleFileName(listed.Path); listed.Mode == perfdata.ModeKernel && !isModule &&
			!strings.HasPrefix(listed.Path, "[") && strings.Contains(listed.Path, "vmlinux") {
			file.Path, file.Name = listed.Path, "[kernel.vmlinux]"
			break
		}
	}
	return s.intern(file)
}

func (s *fileSet) module(r *perfdata.Mmap) *dso.File {
	name, isModule := moduleFileName(r.Path)
	if !isModule {
		name = baseName(r.Path)
	}
	return s.intern(dso.File{Kind: dso.Module, Path: r.Path, Name: name, BuildID: r.BuildID, Base: r.Start, Size: r.Size})
}

// moduleFileName turns a path such as /lib/modules/my-mod.ko.xz into [my_mod].
func moduleFileName(recorded string) (name string, isModule bool) {
	name = baseName(recorded)
	for _, packed := range [...]string{".gz", ".xz", ".zst"} {
		name = strings.TrimSuffix(name, packed)
	}
	name, isModule = strings.CutSuffix(name, ".ko")
	return "[" + strings.ReplaceAll(name, "-", "_") + "]", isModule
}
