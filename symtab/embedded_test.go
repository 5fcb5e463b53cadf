package symtab

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/perfdata"
)

// embeddedName returns the name at an offset of f, or "".
func embeddedName(t *testing.T, s dso.Search, h *perfdata.Header, f dso.File, at dso.Offset) string {
	t.Helper()
	loader := newLoader(t, s)
	loader.SetHeader(h)
	symbol, _ := loader.Table(&f).Lookup(at)
	return symbol.Name
}

func embeddedFile(path string, symbols ...perfdata.EmbeddedSymbol) perfdata.EmbeddedFile {
	return perfdata.EmbeddedFile{Path: path, Symbols: symbols}
}

func TestEmbeddedSymbolsOfEachKind(t *testing.T) {
	type symbol = perfdata.EmbeddedSymbol
	listed := &perfdata.Header{OSRelease: "other", Embedded: []perfdata.EmbeddedFile{
		embeddedFile(embeddedKernel, symbol{Name: "poll [wlan]", Start: 0x9010, Size: 8}, symbol{Name: "schedule", Start: 0x1000, Size: 8}),
		embeddedFile("/touch.ko", symbol{Name: "irq", Start: 0x10, Size: 8}),
		embeddedFile("/base.apk!/lib/libx.so", symbol{Name: "label", Start: 0x10}, symbol{Name: "draw", Start: 0x80, Size: 8}),
		embeddedFile("perf-7.map", symbol{Name: "script", Start: 0x7000, Size: 8}),
	}}
	copied, hidden := *listed, *listed
	copied.Kallsyms = []byte("00001000 T schedule\n00002000 T yield\n00003000 T _etext\n00009020 t send\t[wlan]\n")
	hidden.Kallsyms = []byte("00000000 T schedule\n00000000 T yield\n")
	given := filepath.Join(t.TempDir(), "kallsyms")
	if err := os.WriteFile(given, []byte("00001000 T given\n00002000 T _etext\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	kernel, library := dso.File{Kind: dso.Kernel, Path: embeddedKernel}, dso.File{Path: "/base.apk!/lib/libx.so"}
	wlan := dso.File{Kind: dso.Module, Path: "/wlan.ko", Name: "[wlan]", Base: 0x9000, Size: 0x100}
	for i, test := range []struct {
		kallsyms string
		header   *perfdata.Header
		file     dso.File
		at       dso.Offset
		want     string
	}{
		{"", listed, kernel, 0x1004, "schedule"},
		{"", listed, kernel, 0x2004, ""},
		{"", &copied, kernel, 0x2004, "yield"},
		{"", &hidden, kernel, 0x1004, "schedule"},
		{given, &copied, kernel, 0x1004, "given"},
		{"", listed, wlan, 0x14, "poll"},
		{"", &copied, wlan, 0x20, "send"},
		{"", listed, dso.File{Kind: dso.Module, Path: "/touch.ko", Name: "[touch]", Base: 0x8000, Size: 0x100}, 0x14, "irq"},
		{"", listed, library, 0x84, "draw"},
		{"", listed, library, 0x40, ""},
		{"", listed, dso.File{Kind: dso.JIT, Path: "/tmp/perf-7.map", PID: 7}, 0x7004, "script"},
	} {
		if got := embeddedName(t, dso.Search{Kallsyms: test.kallsyms}, test.header, test.file, test.at); got != test.want {
			t.Errorf("%d: %s at %#x: got %q, want %q", i, test.file.Path, test.at, got, test.want)
		}
	}
}

func TestEmbeddedSymbolsGiveWayOnlyToAFullerFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.c"), []byte("static void hit(void) {} void other(void) { hit(); }"), 0o600); err != nil {
		t.Fatal(err)
	}
	const id = "\x12\x34\x56\x78\x9a\xbc\xde\xf0"
	testenv.Run(t, dir, "gcc", "-shared", "-Wl,--build-id=0x123456789abcdef0", "-o", "full", "a.c")
	testenv.Run(t, dir, "strip", "-o", "stripped", "full")
	image, err := os.ReadFile(filepath.Join(dir, "full"))
	if err != nil {
		t.Fatal(err)
	}
	table, err := symbols.FromELF(image, nil)
	if err != nil {
		t.Fatal(err)
	}
	starts := map[string]dso.Offset{}
	for at := range dso.Offset(len(image)) {
		if symbol, ok := table.Lookup(at); ok {
			starts[symbol.Name] = symbol.Start
		}
	}
	for _, test := range []struct {
		file  string
		id    perfdata.BuildID
		other string
	}{{"full", id, "other"}, {"stripped", id, ""}, {"full", "another ID", ""}, {"full", "", ""}} {
		f := dso.File{Path: filepath.Join(dir, test.file), BuildID: test.id}
		h := &perfdata.Header{Embedded: []perfdata.EmbeddedFile{
			embeddedFile(f.Path, perfdata.EmbeddedSymbol{Name: "hit", Start: uint64(starts["hit"]), Size: 1}),
		}}
		hit, other := embeddedName(t, dso.Search{}, h, f, starts["hit"]), embeddedName(t, dso.Search{}, h, f, starts["other"])
		if hit != "hit" || other != test.other {
			t.Errorf("%s with ID %s: got %q and %q", test.file, test.id, hit, other)
		}
	}
}
