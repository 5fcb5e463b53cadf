package dso_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/host"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

func thisMachine(t *testing.T) perfdata.Header {
	t.Helper()
	names := strings.Fields(testenv.Run(t, "", "uname", "-rm"))
	return perfdata.Header{OSRelease: names[0], Arch: names[1]}
}

func TestVDSO(t *testing.T) {
	own, err := host.New().VDSO()
	if err != nil {
		t.Skipf("this process can't read its vdso: %v", err)
	}
	name := map[string]string{"x86_64": "__vdso_getcpu", "aarch64": "__kernel_clock_getres"}[thisMachine(t).Arch]
	if name == "" {
		t.Skip("no function of this architecture's vdso is known")
	}
	parsed, err := elffile.Parse(own)
	succeed(t, err)
	off := offsetOf(t, own, name)
	vdso := func(id string) *dso.File { return &dso.File{Kind: dso.VDSO, Path: "[vdso]", BuildID: rawID(id)} }

	here := loaderFor(t, dso.Search{}, thisMachine(t))
	checkSymbol(t, here, vdso(""), off, name)
	checkSymbol(t, here, vdso(oneID), off, dso.ErrOtherKernel)
	checkSymbol(t, here, &dso.File{Kind: dso.VDSO, Path: "[vdso32]"}, off, dso.ErrNotFound)
	here.Finder().SetKernel(recordedKernel(otherID, textAddress))
	checkSymbol(t, here, vdso(""), off, dso.ErrOtherKernel)

	there := loaderFor(t, dso.Search{}, perfdata.Header{OSRelease: "3.2.0", Arch: thisMachine(t).Arch})
	checkSymbol(t, there, vdso(""), off, dso.ErrOtherKernel)
	checkSymbol(t, there, vdso(perfdata.BuildID(parsed.BuildID()).String()), off, name)

	lib := buildLibrary(t, oneID, "")
	symfs := loaderFor(t, dso.Search{SymFS: tree{".debug/.build-id/11/" + oneID[2:] + "/vdso": lib.full}.Write(t)}, thisMachine(t))
	checkSymbol(t, symfs, vdso(oneID), lib.inner, "inner")
	checkSymbol(t, symfs, vdso(""), off, dso.ErrNotFound)
}

// liveAnchor returns the address of the running kernel's _text.
func liveAnchor(t testing.TB) perfdata.Address {
	t.Helper()
	text, _ := os.ReadFile(liveKallsyms)
	before, _, _ := strings.Cut(string(text), " T _text\n")
	address, err := strconv.ParseUint(before[strings.LastIndexByte(before, '\n')+1:], 16, 64)
	if err != nil || address == 0 {
		t.Skip("the kernel does not show the address of _text")
	}
	return perfdata.Address(address)
}

func TestKernelNamesEqualPerfs(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	anchor, dir := liveAnchor(t), t.TempDir()
	cache := filepath.Join(dir, "cache")
	perf := func(args string) string {
		return testenv.Run(t, dir, "perf", append([]string{"--buildid-dir", cache}, strings.Fields(args)...)...)
	}
	perf("record -o perf.data -e cpu-clock:k -F 10000 --no-bpf-event -- ls -lR /usr/include")
	id := strings.TrimSpace(perf("buildid-list --kernel"))
	samples := perf("script -i perf.data -F ip,sym,dso --kallsyms " + liveKallsyms)

	live := loaderFor(t, dso.Search{}, thisMachine(t))
	cached := runOn(t, loaderFor(t, dso.Search{CacheDir: cache}, perfdata.Header{}), nil)
	withID, withoutID := recordedKernel(id, anchor), recordedKernel("", anchor)
	compared := 0
	for line := range strings.Lines(samples) {
		var address dso.Offset
		var name string
		if _, err := fmt.Sscanf(line, "%x %s ([kernel.kallsyms])", &address, &name); err != nil || name == "[unknown]" {
			continue
		}
		compared++
		checkSymbol(t, live, withID, address, name)
		checkSymbol(t, live, withoutID, address, name)
		checkSymbol(t, cached, withID, address, name)
	}
	if compared == 0 {
		t.Fatalf("perf named no kernel sample:\n%s", samples)
	}
}

func BenchmarkKernelSymbols(b *testing.B) {
	id := perfdata.BuildID(elffile.NoteBuildID(host.New().KernelNotes(), binary.NativeEndian))
	kernel := recordedKernel(id.String(), liveAnchor(b))
	text, _ := os.ReadFile(liveKallsyms)
	copied := filepath.Join(b.TempDir(), "kallsyms")
	if err := os.WriteFile(copied, text, 0o644); err != nil {
		b.Fatal(err)
	}
	for name, s := range map[string]dso.Search{"running": {CacheDir: b.TempDir()}, "copy": {Kallsyms: copied}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				loader, err := symtab.NewLoader(s)
				if err != nil {
					b.Fatal(err)
				}
				if err := loader.Table(kernel).Load(); err != nil {
					b.Fatal(err)
				}
				loader.Close()
			}
		})
	}
}
