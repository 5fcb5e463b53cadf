package resolve

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/perfdata"
)

const (
	kernelPath   = "[kernel.kallsyms]"
	liveKallsyms = "/proc/kallsyms"
)

// A source is one place where symbols may be.
type source func() (*origin, error)

// An origin is the symbols of the kernel or a module, and what they were read from.
type origin struct {
	table *symtab.Table
	image *image           // an ELF file, or else
	list  *kallsymsFile    // a list,
	base  perfdata.Address // which has a module here
}

// symbols adapts the result of a search to callers that want only its table.
func (o *origin) symbols(err error) (*symtab.Table, error) {
	if err != nil {
		return nil, err
	}
	return o.table, nil
}

// fromImage is the origin of a table that was read from img, if that has names.
func fromImage(img *image, table *symtab.Table, err error) (*origin, error) {
	if table, err = usable(img.path, table, err); err != nil {
		return nil, err
	}
	return &origin{table: table, image: img}, nil
}

// firstOf returns the symbols of the first source that has some for f.
func firstOf(f *dso.File, sources ...source) (*origin, error) {
	failure := fmt.Errorf("%s: %w", f.Path, dso.ErrNotFound)
	for _, load := range sources {
		found, err := load()
		if err == nil {
			return found, nil
		}
		failure = mostTelling(failure, err)
	}
	return nil, failure
}

// kernelFile returns the recording's kernel, as far as it is known.
func (r *Resolver) kernelFile() *dso.File {
	if f := r.kernel.Load(); f != nil {
		return f
	}
	return &dso.File{Kind: dso.Kernel, Path: kernelPath}
}

func (r *Resolver) onRunningKernel(rec *recording) bool {
	return r.host.runs(rec, rec.idOf(r.kernelFile()))
}

// A kernelSearch is the search for the symbols of the kernel proper.
type kernelSearch struct {
	*Resolver
	rec    *recording
	file   *dso.File
	id     buildID
	anchor symtab.Anchor
}

func (r *Resolver) kernelSymbols(rec *recording, f *dso.File) (*symtab.Table, error) {
	found, err := r.findKernelAnywhere(rec, f)
	return found.symbols(err)
}

func (r *Resolver) findKernel(rec *recording, f *dso.File) (*origin, error) {
	k := kernelSearch{r, rec, f, rec.idOf(f), symtab.Anchor{Name: f.Anchor, Address: f.AnchorAddress}}
	switch {
	case r.givenKallsyms != nil:
		return k.listOrigin(r.givenKallsyms)
	case r.givenVMLinux != nil:
		return k.vmlinuxTable(r.givenVMLinux)
	}
	var sources []source
	if name := r.kcoreKallsyms(rec); name != "" {
		sources = append(sources, k.kallsymsAt(name))
	}
	// Any file found by ID may be from another boot, which only the anchor's
	// address can make up for.
	relocatable := k.id.known() && f.AnchorAddress != 0
	if relocatable || r.search.isOtherMachine() {
		for _, name := range k.vmlinuxPlaces() {
			sources = append(sources, k.vmlinuxAt(name))
		}
	}
	// The cache's copy comes first because the kernel takes some 60 ms to
	// print the same list.
	if relocatable {
		for _, name := range r.search.cached(k.id, "kallsyms") {
			sources = append(sources, k.kallsymsAt(name))
		}
	}
	if found, err := firstOf(f, sources...); err == nil || r.search.isOtherMachine() {
		return found, err
	}
	// Only this failure is reported: another kernel's vmlinux in /boot is no news.
	return k.running()
}

// kcoreKallsyms returns where perf record --kcore would have left its copy of kallsyms, or "".
func (r *Resolver) kcoreKallsyms(rec *recording) string {
	if dir := cmp.Or(r.search.KcoreDir, rec.kcoreDir); dir != "" {
		return filepath.Join(dir, "kallsyms")
	}
	return ""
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

func (k kernelSearch) vmlinuxAt(name string) source {
	return func() (*origin, error) {
		img, err := openImage(name)
		if err != nil {
			return nil, err
		}
		k.hold(img)
		return k.vmlinuxTable(img)
	}
}

func (k kernelSearch) vmlinuxTable(img *image) (*origin, error) {
	if err := img.check(k.id); err != nil {
		return nil, err
	}
	table, err := k.vmlinuxSymbols(img, k.anchor)
	return fromImage(img, table, err)
}

func (k kernelSearch) kallsymsAt(name string) source {
	return func() (*origin, error) {
		list, err := k.foundKallsyms(name)
		if err != nil {
			return nil, err
		}
		return k.listOrigin(list)
	}
}

func (k kernelSearch) listOrigin(list *kallsymsFile) (*origin, error) {
	table, err := k.listSymbols(list, k.anchor)
	return &origin{table: table, list: list}, err
}

// running returns the running kernel's symbols, if it is the recorded one.
func (k kernelSearch) running() (*origin, error) {
	if !k.id.known() && k.rec.release == "" { // as when the recorder was killed
		return nil, fmt.Errorf("%s: perhaps %w: the recording doesn't say which. If it was this one, give --kallsyms /proc/kallsyms", k.file.Path, dso.ErrOtherKernel)
	}
	if !k.host.runs(k.rec, k.id) {
		return nil, fmt.Errorf("%s: %w", k.file.Path, dso.ErrOtherKernel)
	}
	if k.anchor.Address == 0 && !k.host.upDuring(k.rec) {
		return nil, fmt.Errorf("%s: %w during the recording, which is from another boot", k.file.Path, dso.ErrRestricted)
	}
	if !k.id.known() && k.anchor.Address != 0 {
		// As the live list would, the cache's copy of it can show that the address agrees.
		for _, name := range k.search.cached(buildID{raw: k.host.kernelID()}, "kallsyms") {
			if found, err := k.listed(name); err == nil {
				return found, nil
			}
		}
	}
	return k.listed(k.host.path(liveKallsyms))
}

// listed returns the symbols of a list that the running kernel made.
func (k kernelSearch) listed(name string) (*origin, error) {
	list, err := k.foundKallsyms(name)
	if err != nil {
		return nil, err
	}
	found, err := k.listOrigin(list)
	// Builds can share a release, so without an ID the address must agree too.
	if err == nil && !k.id.known() && list.moved(k.anchor) {
		return nil, fmt.Errorf("%s: %w, or in another boot", k.file.Path, dso.ErrOtherKernel)
	}
	return found, err
}
