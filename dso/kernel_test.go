package dso_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

const (
	textAddress   = 0xffffffff81000000
	moduleAddress = 0xffffffffc0100000
	kaslrShift    = 0x2a00000

	kernelPath     = "[kernel.kallsyms]"
	liveKallsyms   = "/proc/kallsyms"
	cachedKallsyms = "[kernel.kallsyms]/" + oneID + "/kallsyms"
)

// kallsymsText is a list in which the kernel and a module each have a function
// of the given name at 0x100.
func kallsymsText(name string, text, module uint64) []byte {
	return fmt.Appendf(nil, "%016x T _text\n%016x t %s\n%016x t opening\t[my_mod]\n%016x t %[3]s\t[my_mod]\n",
		text, text+0x100, name, module, module+0x100)
}

var restrictedKallsyms = bytes.Repeat([]byte("0000000000000000 T _text\n"), 100)

func idNote(id string) []byte {
	note, _ := binary.Append(nil, binary.NativeEndian, [3]uint32{4, uint32(len(id) / 2), 3})
	return append(note, "GNU\x00"+rawID(id)...)
}

// runOn puts loader on a machine that booted an hour ago into a kernel with ID oneID.
func runOn(t *testing.T, loader *symtab.Loader, files tree) *symtab.Loader {
	t.Helper()
	root := files.Write(t)
	testenv.WriteFile(t, root, "/sys/kernel/notes", idNote(oneID))
	loader.Finder().SetHost(&host.Host{Root: root, Release: "6.1.0", Arch: "x86_64", Name: "here", Booted: time.Now().Add(-time.Hour)})
	return loader
}

func recordedKernel(id string, text perfdata.Address) *dso.File {
	return &dso.File{Kind: dso.Kernel, Path: kernelPath, BuildID: rawID(id), Anchor: "_text", AnchorAddress: text}
}

func TestRunningKernel(t *testing.T) {
	here := perfdata.Header{OSRelease: "6.1.0", Arch: "x86_64", Hostname: "here"}
	listing := func(path, id string) perfdata.Header {
		h := here
		h.BuildIDs = []perfdata.FileID{
			{Path: path, BuildID: rawID(id), Mode: perfdata.ModeKernel},
			{Path: "/lib/modules/6.1.0/m.ko", BuildID: "module", Mode: perfdata.ModeKernel},
		}
		return h
	}
	for name, c := range map[string]struct {
		header perfdata.Header
		id     string
		text   perfdata.Address
		want   any
	}{
		"same ID":                  {perfdata.Header{}, oneID, textAddress, "live"},
		"same ID, another boot":    {perfdata.Header{}, oneID, textAddress + kaslrShift, "live"},
		"another ID":               {here, otherID, textAddress, dso.ErrOtherKernel},
		"same ID in the table":     {listing(kernelPath, oneID), "", textAddress + kaslrShift, "live"},
		"another ID in the table":  {listing(kernelPath, otherID), "", textAddress, dso.ErrOtherKernel},
		"another ID under vmlinux": {listing("/build/vmlinux", otherID), "", textAddress, dso.ErrOtherKernel},
		"no ID":                    {here, "", textAddress, "live"},
		"no ID, another address":   {here, "", textAddress + kaslrShift, dso.ErrOtherKernel},
		"no ID, another release":   {perfdata.Header{OSRelease: "6.1.1", Arch: "x86_64"}, "", textAddress, dso.ErrOtherKernel},
		"no ID, another arch":      {perfdata.Header{OSRelease: "6.1.0", Arch: "aarch64"}, "", textAddress, dso.ErrOtherKernel},
		"no ID, no header":         {perfdata.Header{}, "", textAddress, dso.ErrOtherKernel},
		"no address":               {here, oneID, 0, "live"},
		"no address, older":        {perfdata.Header{Modified: time.Now().Add(-2 * time.Hour)}, oneID, 0, dso.ErrRestricted},
		"no address, another host": {perfdata.Header{Hostname: "there"}, oneID, 0, dso.ErrRestricted},
	} {
		t.Run(name, func(t *testing.T) {
			loader := runOn(t, loaderFor(t, dso.Search{}, c.header), tree{liveKallsyms: kallsymsText("live", textAddress, moduleAddress)})
			checkSymbol(t, loader, recordedKernel(c.id, c.text), dso.Offset(max(c.text, textAddress))+0x100, c.want)
		})
	}
}

func TestKallsymsSources(t *testing.T) {
	list := func(name string) []byte { return kallsymsText(name, textAddress, moduleAddress) }
	root := tree{
		"given": list("given"), "kcore_dir/kallsyms": list("kcore"), "zeros": restrictedKallsyms,
		"new/" + cachedKallsyms: list("cached"), "old/" + filepath.Dir(cachedKallsyms): list("cached"),
		"hidden/" + cachedKallsyms: restrictedKallsyms, "anchorless": []byte("1000 T f\n"),
	}.Write(t)
	in := func(name string) string { return filepath.Join(root, name) }
	for s, want := range map[*dso.Search]any{
		{Kallsyms: in("given"), KcoreDir: in("kcore_dir")}: "given",
		{Kallsyms: in("given"), SymFS: root}:               "given",
		{Kallsyms: in("zeros")}:                            dso.ErrRestricted,
		{Kallsyms: in("anchorless")}:                       dso.ErrDamaged,
		{KcoreDir: in("kcore_dir"), CacheDir: in("new")}:   "kcore",
		{KcoreDir: in("absent")}:                           "live",
		{CacheDir: in("new")}:                              "cached",
		{CacheDir: in("old")}:                              "cached",
		{CacheDir: in("hidden")}:                           "live",
		{SymFS: "/", CacheDir: in("absent")}:               "live",
		{SymFS: root}:                                      dso.ErrNotFound,
	} {
		loader := runOn(t, loaderFor(t, *s, perfdata.Header{}), tree{liveKallsyms: list("live")})
		checkSymbol(t, loader, recordedKernel(oneID, textAddress+kaslrShift), textAddress+kaslrShift+0x100, want)
	}

	loader := runOn(t, loaderFor(t, dso.Search{}, perfdata.Header{}), tree{liveKallsyms: restrictedKallsyms})
	checkSymbol(t, loader, recordedKernel(oneID, textAddress), textAddress, dso.ErrRestricted)
}

func TestVMLinux(t *testing.T) {
	dir := compile(t, "void _text(void) {} void linked(void) {}",
		"-static", "-Wl,-e,_text,-Ttext=0x81000000,--build-id=0x"+oneID)
	vmlinux := testenv.ReadFile(t, dir, "out")
	value, _ := testenv.ELFSymbol(t, vmlinux, "linked")
	linked := dso.Offset(value) + kaslrShift
	kernel := func(id string) *dso.File { return recordedKernel(id, 0x81000000+kaslrShift) }
	header := perfdata.Header{OSRelease: "5.4.0"}

	loader := loaderFor(t, dso.Search{VMLinux: filepath.Join(dir, "out")}, header)
	checkSymbol(t, loader, kernel(oneID), linked, "linked")
	checkSymbol(t, loader, kernel(""), linked, "linked")
	checkSymbol(t, loader, recordedKernel(oneID, 0), dso.Offset(value), "linked")
	checkSymbol(t, loader, kernel(otherID), linked, dso.ErrBuildID)

	for _, place := range []string{
		"/boot/vmlinux-5.4.0", "/lib/modules/5.4.0/build/vmlinux", "/usr/lib/debug/lib/modules/5.4.0/vmlinux",
		".debug/.build-id/11/" + oneID[2:] + "/elf",
	} {
		checkSymbol(t, loaderFor(t, dso.Search{SymFS: tree{place: vmlinux}.Write(t)}, header), kernel(oneID), linked, "linked")
	}

	t.Chdir(tree{"vmlinux": vmlinux}.Write(t))
	loader = loaderFor(t, dso.Search{}, header)
	checkSymbol(t, loader, kernel(oneID), linked, "linked")
	checkSymbol(t, loader, kernel(otherID), linked, dso.ErrOtherKernel)
	checkSymbol(t, loader, kernel(""), linked, dso.ErrOtherKernel)
	checkSymbol(t, loaderFor(t, dso.Search{IgnoreVMLinux: true}, header), kernel(oneID), linked, dso.ErrOtherKernel)
}

func recordedModule(id string) *dso.File {
	return &dso.File{Kind: dso.Module, Path: "/absent/my-mod.ko", Name: "[my_mod]", BuildID: rawID(id), Base: moduleAddress, Size: 0x4000}
}

func TestModuleFromKallsyms(t *testing.T) {
	const (
		notes     = "/sys/module/my_mod/notes/.note.gnu.build-id"
		elsewhere = moduleAddress + 0x1000
	)
	inPlace := kallsymsText("f", textAddress, moduleAddress)
	reloaded := kallsymsText("f", textAddress, elsewhere)
	rebooted := kallsymsText("f", textAddress+kaslrShift, elsewhere)
	modules := fmt.Appendf(nil, "my 4096 0 - Live 0x1000\nmy_mod 16384 0 - Live %#x (OE)\n", uint64(elsewhere))
	for name, c := range map[string]struct {
		host   tree
		cached []byte
		given  []byte
		want   any
	}{
		"in place":             {host: tree{liveKallsyms: inPlace}, want: "f"},
		"loaded elsewhere":     {host: tree{liveKallsyms: reloaded}, want: dso.ErrOtherKernel},
		"another boot":         {host: tree{liveKallsyms: kallsymsText("f", textAddress+kaslrShift, moduleAddress)}, want: dso.ErrOtherKernel},
		"same ID in a reboot":  {host: tree{liveKallsyms: rebooted, notes: idNote(otherID), "/proc/modules": modules}, want: "f"},
		"rebuilt in place":     {host: tree{liveKallsyms: inPlace, notes: idNote(oneID)}, cached: inPlace, want: dso.ErrBuildID},
		"restricted":           {host: tree{liveKallsyms: restrictedKallsyms}, want: dso.ErrRestricted},
		"unloaded":             {host: tree{liveKallsyms: []byte("1000 T _text\n")}, want: dso.ErrNotFound},
		"cached":               {cached: inPlace, want: "f"},
		"cached, another boot": {cached: rebooted, want: dso.ErrOtherKernel},
		"given":                {given: inPlace, want: "f"},
		"given, another boot":  {given: rebooted, want: dso.ErrOtherKernel},
	} {
		t.Run(name, func(t *testing.T) {
			s := dso.Search{CacheDir: tree{cachedKallsyms: c.cached}.Write(t)}
			if c.cached == nil {
				s.CacheDir = ""
			}
			if c.given != nil {
				s.Kallsyms = testenv.WriteFile(t, t.TempDir(), "kallsyms", c.given)
			}
			loader := runOn(t, loaderFor(t, s, perfdata.Header{}), c.host)
			loader.Finder().SetKernel(recordedKernel(oneID, textAddress))
			checkSymbol(t, loader, recordedModule(otherID), 0x100, c.want)
		})
	}

	loader := runOn(t, loaderFor(t, dso.Search{}, perfdata.Header{OSRelease: "6.1.0", Arch: "x86_64"}), tree{liveKallsyms: inPlace})
	loader.Finder().SetKernel(recordedKernel(otherID, textAddress))
	checkSymbol(t, loader, recordedModule(""), 0x100, dso.ErrOtherKernel)
}

func TestModuleFromObject(t *testing.T) {
	dir := compile(t, `int variable = 1;
		void hot(void) {}
		__attribute__((section(".init.text"))) void setup(void) {}
		__attribute__((section(".text.unlikely"), aligned(256))) void cold(void) {}`,
		"-r", "-Wl,--build-id=0x"+oneID)
	loader := loaderFor(t, dso.Search{SymFS: tree{"/absent/my-mod.ko": testenv.ReadFile(t, dir, "out")}.Write(t)}, perfdata.Header{})
	for off, want := range map[dso.Offset]string{0: "hot", 0xff: "", 0x100: "cold"} {
		checkSymbol(t, loader, recordedModule(oneID), off, want)
	}
	checkSymbol(t, loader, recordedModule(otherID), 0, dso.ErrBuildID)

	testenv.Run(t, dir, "gzip", "-S", ".ko.gz", "out")
	compressed := &dso.File{Kind: dso.Module, Path: "/out.ko.gz", Name: "[out]"}
	checkSymbol(t, loaderFor(t, dso.Search{SymFS: dir}, perfdata.Header{}), compressed, 0, "hot")
}
