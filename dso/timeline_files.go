package dso

import (
	"hash/maphash"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/perfdata"
)

// A fileSet turns mmap records into Files, by perf's rules for their names.
type fileSet struct {
	header  *perfdata.Header
	known   map[File]*File
	ordered []*File

	binaries map[uint64]*seenBinary
	seed     maphash.Seed
	jitMaps  map[int32]*File // by PID

	extensions map[extension]*File

	listed    map[string]bool // the paths among the first numListed of the header's build IDs
	numListed int
}

func newFileSet(header *perfdata.Header) fileSet {
	return fileSet{
		header: header, known: map[File]*File{}, jitMaps: map[int32]*File{}, listed: map[string]bool{},
		binaries: map[uint64]*seenBinary{}, seed: maphash.MakeSeed(), extensions: map[extension]*File{},
	}
}

func (s *fileSet) intern(description File) *File {
	file := s.known[description]
	if file == nil {
		file = s.add(description)
		s.known[description] = file
	}
	return file
}

func (s *fileSet) add(description File) *File {
	if description.Kind == JIT {
		description.info = new(mappingInfo)
	}
	s.ordered = append(s.ordered, &description)
	return &description
}

// jitMap returns the File of a process's perf map. It is cached, since runtimes map code very often.
func (s *fileSet) jitMap(pid int32) *File {
	if s.jitMaps[pid] == nil {
		s.jitMaps[pid] = s.add(jitFile(pid, jit.MapPath(pid)))
	}
	return s.jitMaps[pid]
}

func (s *fileSet) jitMapping(r *perfdata.Mmap) Mapping {
	return Mapping{Start: r.Start, End: endOf(r.Start, r.Size), Offset: Offset(r.Start), File: s.jitMap(r.PID)}
}

// mayBeJITMemory reports whether r is nameless code in which the recorder found
// no ELF file. simpleperf keeps the symbols of such memory under its path.
func (s *fileSet) mayBeJITMemory(r *perfdata.Mmap) bool {
	if !isNamelessCode(r) || len(s.header.Embedded) > 0 {
		return false
	}
	for ; s.numListed < len(s.header.BuildIDs); s.numListed++ { // a pipe's header grows
		if entry := s.header.BuildIDs[s.numListed]; (buildID{raw: entry.BuildID}).known() {
			s.listed[entry.Path] = true
		}
	}
	return !s.listed[r.Path]
}

// isNamelessCode reports whether r shows memory with a label, or a file that had
// no path when it was mapped. A JIT compiler that may not write to executable
// memory maps such a file twice.
func isNamelessCode(r *perfdata.Mmap) bool {
	if !r.Executable || r.PID == 0 || (buildID{raw: r.BuildID}).known() {
		return false
	}
	name, deleted := strings.CutSuffix(r.Path, deletedSuffix)
	if !deleted {
		return hasAnyPrefix(name, "[anon:", "[anon_shmem:")
	}
	// A mapping from before the recording has no time, and its file may have been removed since.
	neverNamed := hasAnyPrefix(name, "/memfd:", "/dev/shm/", "/dev/ashmem") || strings.HasPrefix(baseName(name), "#") // O_TMPFILE
	return (neverNamed || r.Time != 0) && !elffile.IsLibraryName(name) && !jit.IsDump(name)
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func (s *fileSet) userMapping(r *perfdata.Mmap) Mapping {
	m := Mapping{Start: r.Start, End: endOf(r.Start, r.Size), Offset: Offset(r.Offset)}
	file := File{Kind: Binary, Path: r.Path, Name: baseName(r.Path), BuildID: r.BuildID}
	switch {
	case isAnonymous(r) && r.Executable && r.PID != 0:
		return s.jitMapping(r)
	case isAnonymous(r):
		file.Kind, m.Offset = Anon, Offset(r.Start)
	case r.Path == nativeVDSO:
		file.Kind, m.Offset = VDSO, 0
		s.markCompatVDSO(&file, r.Start)
	default:
		m.File = s.binary(file, r)
		return m
	}
	m.File = s.intern(file)
	return m
}

// FileOf returns the File of a user mapping, for use without a [Timeline]. A
// [Finder] looks for it in the mount namespace of the process too.
func FileOf(r *perfdata.Mmap) *File {
	files := newFileSet(new(perfdata.Header))
	return files.userMapping(r).File
}

// markCompatVDSO tells the vdso of a 32-bit task on a 64-bit kernel, which is
// other code under the same name, by its address.
func (s *fileSet) markCompatVDSO(file *File, start perfdata.Address) {
	const compatVDSO = "[vdso32]"
	if start > math.MaxUint32 || !strings.Contains(s.header.Arch, "64") {
		return
	}
	file.Path = compatVDSO
	if slices.ContainsFunc(s.header.BuildIDs, func(id perfdata.FileID) bool { return id.Path == compatVDSO }) {
		file.Name = compatVDSO // perf uses this name only where its recorder could tell
	}
}

func isAnonymous(r *perfdata.Mmap) bool {
	return r.Path == "//anon" || r.Path == "[heap]" || r.HugeTLB || hasAnyPrefix(r.Path, "/dev/zero", "/anon_hugepage", "[stack", "/SYSV")
}

func baseName(recorded string) string {
	if recorded == "" {
		return ""
	}
	return path.Base(recorded)
}

func (s *fileSet) kernel(r *perfdata.Mmap) *File {
	file := File{
		Kind: Kernel, Path: kernelPath, Name: kernelPath, BuildID: r.BuildID, Base: r.Start, Size: r.Size,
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

func (s *fileSet) module(r *perfdata.Mmap) *File {
	name, isModule := moduleFileName(r.Path)
	if !isModule {
		name = baseName(r.Path)
	}
	return s.intern(File{Kind: Module, Path: r.Path, Name: name, BuildID: r.BuildID, Base: r.Start, Size: r.Size})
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

// A binaryKey is all that sets Binaries apart but the inode's generation.
type binaryKey struct {
	path           string
	id             perfdata.BuildID
	device, number uint64
}

// A seenBinary is a File with the most that any record has said of its inode.
// There may be one for each function of a JIT compiler, so it is one allocation.
type seenBinary struct {
	file   File
	info   mappingInfo
	device uint64
	inode  host.Inode
}

func (b *seenBinary) key() binaryKey {
	return binaryKey{b.file.Path, b.file.BuildID, b.device, b.inode.Number}
}

// binary returns the File for a mapping of a file on disk. One path can stand
// for several: in containers, or when a program is rebuilt meanwhile.
func (s *fileSet) binary(description File, r *perfdata.Mmap) *File {
	// Only the latest file with a number can still be mapped. The records that
	// perf makes up for running processes lack the generation.
	slot, latest := s.latestBinary(binaryKey{r.Path, r.BuildID, r.Device, r.Inode})
	if latest == nil || !latest.inode.Matches(inodeOf(r)) {
		latest = &seenBinary{file: description, info: mappingInfo{inode: inodeOf(r), firstMapped: r.Time}, device: r.Device}
		latest.file.info = &latest.info
		if latest.info.injected = jit.IsInjected(r.Path); latest.info.injected {
			latest.info.inode.Generation = 0 // perf inject makes it up
		}
		s.binaries[slot], s.ordered = latest, append(s.ordered, &latest.file)
	}
	if latest.inode.Generation == 0 {
		latest.inode = inodeOf(r)
	}
	latest.info.executable = latest.info.executable || r.Executable
	latest.info.addProcess(r.PID)
	return &latest.file
}

// latestBinary returns a key's place in s.binaries, and what is there. The map
// is keyed by hash, so that growing it doesn't hash every path again.
func (s *fileSet) latestBinary(key binaryKey) (slot uint64, latest *seenBinary) {
	for slot = maphash.Comparable(s.seed, key); ; slot++ {
		if latest = s.binaries[slot]; latest == nil || latest.key() == key {
			return slot, latest
		}
	}
}
