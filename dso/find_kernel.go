package dso

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/debuginfod"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

const kernelPath = "[kernel.kallsyms]"

// A candidate tries one place where the symbols of the kernel or a module may be.
type candidate func() (Found, error)

// firstOf returns the result of the first candidate that has symbols for f.
func firstOf(f *File, candidates ...candidate) (Found, error) {
	failure := fmt.Errorf("%s: %w", f.Path, ErrNotFound)
	for _, try := range candidates {
		found, err := try()
		if err == nil {
			return found, nil
		}
		failure = moreSpecific(failure, err)
	}
	return Found{}, failure
}

// kernelFile returns the recording's kernel, as far as it is known.
func (fd *Finder) kernelFile() *File {
	if f := fd.kernel.Load(); f != nil {
		return f
	}
	return &File{Kind: Kernel, Path: kernelPath}
}

func (fd *Finder) onRunningKernel(rec *recording) bool {
	return fd.host.runs(rec, rec.idOf(fd.kernelFile()))
}

// kcoreKallsyms returns where perf record --kcore would have left its copy of kallsyms, or "".
func (fd *Finder) kcoreKallsyms(rec *recording) string {
	if dir := cmp.Or(fd.search.KcoreDir, rec.kcoreDir); dir != "" {
		return filepath.Join(dir, "kallsyms")
	}
	return ""
}

// A kernelSearch is the search for the symbols of the kernel proper.
type kernelSearch struct {
	*Finder
	rec  *recording
	file *File
	id   buildID
}

func (fd *Finder) findKernel(rec *recording, f *File) (Found, error) {
	k := kernelSearch{fd, rec, f, rec.idOf(f)}
	switch {
	case fd.givenKallsyms != nil:
		return k.useList(fd.givenKallsyms)
	case fd.givenVMLinux != nil:
		return k.useVMLinux(fd.givenVMLinux)
	}
	found, err := k.inUsualPlaces()
	// Without the anchor's address there is no telling where the kernel was loaded.
	if err == nil || f.AnchorAddress == 0 || fd.search.IgnoreVMLinux {
		return found, err
	}
	s := fd.newSearch(f, k.id)
	var img *image
	if k.id.known() {
		img = firstImage(s.in(s.indexed, s.fromDebuginfod(debuginfod.DebugInfo)), hasSymtab)
	} else {
		s.path = "vmlinux"
		img, _ = s.findByBaseName() // err says more
	}
	if s.finish(img) != nil {
		return Found{}, unnamed.WithDownloadError(err, s.downloadErr)
	}
	return k.useVMLinux(img)
}

func (k kernelSearch) inUsualPlaces() (Found, error) {
	var candidates []candidate
	if name := k.kcoreKallsyms(k.rec); name != "" {
		candidates = append(candidates, k.kallsymsAt(name))
	}
	// Any file found by ID may be from another boot, which only the anchor's
	// address can make up for.
	relocatable := k.id.known() && k.file.AnchorAddress != 0
	if (relocatable || k.search.isOtherMachine()) && !k.search.IgnoreVMLinux {
		for _, name := range k.vmlinuxPlaces() {
			candidates = append(candidates, k.vmlinuxAt(name))
		}
	}
	// The cache's copy comes first because the kernel takes some 60 ms to
	// print the same list.
	if relocatable {
		for _, name := range k.search.cached(k.id, "kallsyms") {
			candidates = append(candidates, k.kallsymsAt(name))
		}
	}
	if found, err := firstOf(k.file, candidates...); err == nil || k.search.isOtherMachine() {
		return found, err
	}
	// The failures above aren't reported, since /boot often has another kernel's vmlinux.
	return k.running()
}

// vmlinuxPlaces lists where the kernel's ELF file may be, in perf's order.
func (k kernelSearch) vmlinuxPlaces() []string {
	release := k.rec.release
	recorded := slices.Concat([]string{
		k.file.Path,
		k.rec.kernel,
		"vmlinux",
		"/boot/vmlinux",
		"/boot/vmlinux-" + release,
		debugRoot + "/boot/vmlinux-" + release,
		"/lib/modules/" + release + "/build/vmlinux",
		debugRoot + "/lib/modules/" + release + "/vmlinux",
		debugRoot + "/boot/vmlinux-" + release + ".debug",
	}, debugFilesByID(k.id))
	names := slices.Concat(k.search.cached(k.id, "elf"), k.search.cached(k.id, "debug"))
	for _, name := range recorded {
		if name != kernelPath {
			names = append(names, k.search.local(name))
		}
	}
	return names
}

func (k kernelSearch) vmlinuxAt(name string) candidate {
	return func() (Found, error) {
		img, err := openImage(name)
		if err != nil {
			return Found{}, err
		}
		k.keepOpen(img)
		return k.useVMLinux(img)
	}
}

func (k kernelSearch) useVMLinux(img *image) (Found, error) {
	err := img.check(k.id)
	if err == nil {
		err = unnamed.Classify(img.path, symbols.CheckVMLinux(img.elf, k.file.anchor()))
	}
	if err != nil {
		return Found{}, err
	}
	return img.found(), nil
}

func (k kernelSearch) kallsymsAt(name string) candidate {
	return func() (Found, error) {
		list, err := k.kallsymsFile(name)
		if err != nil {
			return Found{}, err
		}
		return k.useList(list)
	}
}

func (k kernelSearch) useList(list *kallsymsFile) (Found, error) {
	text, err := list.read(false)
	if err != nil {
		return Found{}, err
	}
	err = text.CheckKernel(k.file.anchor())
	if err = cmp.Or(mmap.Check(text), err); err != nil {
		return Found{}, unnamed.Classify(list.path, err)
	}
	return Found{Kallsyms: Image{list.path, text}}, nil
}

// running returns the running kernel's list, if that kernel is the recorded one.
func (k kernelSearch) running() (Found, error) {
	if !k.id.known() && k.rec.release == "" { // as when the recorder was killed
		return Found{}, fmt.Errorf("%s: perhaps %w: the recording doesn't say which. If it was this one, give --kallsyms /proc/kallsyms", k.file.Path, ErrOtherKernel)
	}
	if !k.host.runs(k.rec, k.id) {
		return Found{}, fmt.Errorf("%s: %w", k.file.Path, ErrOtherKernel)
	}
	if k.file.AnchorAddress == 0 && !k.host.maybeSameBoot(k.rec) {
		return Found{}, fmt.Errorf("%s: %w during the recording, which is from another boot", k.file.Path, ErrRestricted)
	}
	if !k.id.known() && k.file.AnchorAddress != 0 {
		// As the live list would, the cache's copy of it can show that the address agrees.
		for _, name := range k.search.cached(buildID{raw: k.host.kernelID()}, "kallsyms") {
			if found, err := k.runningList(name); err == nil {
				return found, nil
			}
		}
	}
	return k.runningList(k.host.KallsymsPath())
}

// runningList uses a list that the running kernel made.
func (k kernelSearch) runningList(name string) (Found, error) {
	list, err := k.kallsymsFile(name)
	if err != nil {
		return Found{}, err
	}
	found, err := k.useList(list)
	// Builds can share a release, so without an ID the address must agree too.
	if err == nil && !k.id.known() && list.moved(k.file.anchor()) {
		return Found{}, fmt.Errorf("%s: %w, or in another boot", k.file.Path, ErrOtherKernel)
	}
	return found, err
}
