package symtab

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/perfdata"
)

// buildInline runs commands, separated by ";", in a folder with the sources of
// testdata/inline, and returns the path of the "prog" that they make.
func buildInline(t *testing.T, commands string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the compilers here do not make ELF files")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/inline")); err != nil {
		t.Fatal(err)
	}
	runAll(t, dir, commands)
	return filepath.Join(dir, "prog")
}

func runAll(t *testing.T, dir, commands string) {
	t.Helper()
	for command := range strings.SplitSeq(commands, ";") {
		if words := strings.Fields(command); len(words) > 0 {
			testenv.Run(t, dir, words[0], words[1:]...)
		}
	}
}

const (
	smallProgram = " -O2 -g -Wl,--build-id main.cc other.cc -o prog "
	gxx, clangxx = "g++" + smallProgram, "clang++" + smallProgram
	discarding   = "-DUNUSED -ffunction-sections -Wl,--gc-sections "
	dwoFiles     = " prog-main.dwo prog-other.dwo"
	twoForDWZ    = "cp prog twin; dwz -m common prog twin "
	separate     = "; objcopy --only-keep-debug prog prog.debug; objcopy --strip-all --add-gnu-debuglink=prog.debug prog"
)

func TestDebugAgreesWithLLVM(t *testing.T) {
	// What is done afterwards must not change the answers.
	for name, c := range map[string]struct{ build, afterwards string }{
		"gcc 2":              {build: gxx + "-gdwarf-2"},
		"gcc 3":              {build: gxx + "-gdwarf-3"},
		"gcc 4":              {build: gxx + "-gdwarf-4 -no-pie"},
		"gcc 5":              {build: gxx + "-gdwarf-5"},
		"gcc 64-bit":         {build: gxx + "-gdwarf64"},
		"gcc LTO":            {build: gxx + "-flto"},
		"gcc type units":     {build: gxx + "-fdebug-types-section"},
		"clang 4":            {build: clangxx + "-gdwarf-4"},
		"clang 5":            {build: clangxx + "-gdwarf-5 -ffunction-sections"},
		"clang 64-bit":       {build: clangxx + "-gdwarf64"},
		"clang LTO":          {build: clangxx + "-flto -fuse-ld=lld"},
		"clang lines only":   {build: clangxx + "-gline-tables-only"},
		"rustc":              {build: "rustc -O -g main.rs -o prog"},
		"no aranges":         {gxx, "objcopy --remove-section=.debug_aranges prog"},
		"some aranges":       {build: "clang++ -O2 -g -c other.cc; g++ -O2 -g main.cc other.o -o prog"},
		"zlib":               {gxx, "objcopy --compress-debug-sections=zlib prog"},
		"zdebug":             {gxx, "objcopy --compress-debug-sections=zlib-gnu prog"},
		"zstd":               {gxx, "objcopy --compress-debug-sections=zstd prog"},
		"debug file":         {gxx, separate},
		"dwz":                {gxx, "dwz prog"},
		"dwz altlink":        {gxx + "-gdwarf-4", twoForDWZ + "-M common" + separate},
		"dwz sup":            {gxx, twoForDWZ + "--dwarf-5"},
		"gcc dwo 4":          {build: gxx + "-gsplit-dwarf -gdwarf-4"},
		"gcc dwo 5":          {build: gxx + "-gsplit-dwarf"},
		"gcc dwp 4":          {gxx + "-gsplit-dwarf -gdwarf-4", "dwp -e prog; rm" + dwoFiles},
		"clang dwo 4":        {build: clangxx + "-gsplit-dwarf -gdwarf-4"},
		"clang dwp 5":        {clangxx + "-gsplit-dwarf", "llvm-dwp -e prog -o prog.dwp; find . -name *.dwo -delete"},
		"clang skeleton":     {build: clangxx + "-gsplit-dwarf -fsplit-dwarf-inlining; find . -name *.dwo -delete"},
		"discarded by lld 4": {build: clangxx + discarding + "-gdwarf-4 -fuse-ld=lld"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := buildInline(t, c.build)
			probes := symbolize(t, program, spread(t, program, 2000))
			runAll(t, filepath.Dir(program), c.afterwards)
			checkProbes(t, debugOf(t, dso.Search{}, program), probes)
		})
	}
}

func TestDebugOfGo(t *testing.T) {
	program := buildInline(t, "go build -o prog cmd/test2json")
	debug, probes := debugOf(t, dso.Search{}, program), spread(t, program, 2000)
	checkProbes(t, debug, symbolize(t, program, probes))
	if calls := debug.AppendCalls(nil, probes[0].offset); len(calls) == 0 || !calls[0].Go {
		t.Errorf("the first function is not marked as Go: %v", calls)
	}
}

// namesIn returns the names of all calls in a program's code.
func namesIn(t *testing.T, debug *symtab.Debug, probes []probe) []string {
	t.Helper()
	var names []string
	for _, p := range probes {
		for _, c := range debug.AppendCalls(nil, p.offset) {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestDebugQualifiesNames(t *testing.T) {
	for name, build := range map[string]string{"plain": gxx, "LTO": gxx + "-flto", "dwz": gxx + ";" + twoForDWZ, "split": gxx + "-gsplit-dwarf -fdebug-types-section"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := buildInline(t, build)
			names := namesIn(t, debugOf(t, dso.Search{}, program), spread(t, program, 2000))
			for _, want := range []string{
				"outer::twice", "outer::(anonymous namespace)::Counter::bump", "main::{lambda}::operator()", "_ZNK8geometry6SquareIiE4areaEv",
			} {
				if !slices.Contains(names, want) {
					t.Errorf("no %s among %q", want, names)
				}
			}
		})
	}
}

// llvm-symbolizer is no judge of this: it takes address 0 at its word.
func TestDebugIgnoresDiscardedCode(t *testing.T) {
	for _, build := range []string{gxx + "-gdwarf-4", gxx + "-gdwarf-5", gxx + "-fuse-ld=lld", clangxx} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			program := buildInline(t, build+" "+discarding)
			debug, probes := debugOf(t, dso.Search{}, program), spread(t, program, 2000)
			if names := namesIn(t, debug, probes); slices.Contains(names, "_Z6unusedi") || !slices.Contains(names, "_Z5otheri") {
				t.Errorf("got %q, want other but not unused", names)
			}
			for _, p := range probes {
				for _, c := range debug.AppendCalls(nil, p.offset) {
					if filepath.Base(c.File) == "other.cc" && c.Line > 0 && c.Line < 13 {
						t.Fatalf("%#x has a discarded line: %v", p.address, c)
					}
				}
			}
		})
	}
}

func TestDebugFindsMovedObjects(t *testing.T) {
	program := buildInline(t, gxx+"-gsplit-dwarf")
	probes, dir := symbolize(t, program, spread(t, program, 2000)), filepath.Dir(program)
	symfs, beside, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	for name := range strings.FieldsSeq("prog" + dwoFiles) {
		data := contents(t, dir, name)
		install(t, symfs, filepath.Join(dir, name), data)
		install(t, beside, name, data)
		install(t, elsewhere, "deep/"+name, data)
	}
	runAll(t, dir, "rm"+dwoFiles)
	checkProbes(t, debugOf(t, dso.Search{SymFS: symfs}, program), probes)
	checkProbes(t, debugOf(t, dso.Search{}, filepath.Join(beside, "prog")), probes)
	checkProbes(t, debugOf(t, dso.Search{BinaryPaths: []string{elsewhere}}, program), probes)
}

func TestDebugRefusesPartsOfAnotherBuild(t *testing.T) {
	for name, c := range map[string]struct{ build, parts string }{
		"dwo": {gxx + "-gsplit-dwarf FLAG", dwoFiles},
		"dwp": {gxx + "-gsplit-dwarf -gdwarf-4 FLAG; dwp -e prog; rm" + dwoFiles, "prog.dwp"},
		"dwz": {gxx + "FLAG;" + twoForDWZ, "common"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := buildInline(t, strings.Replace(c.build, "FLAG", "", 1))
			linked := func() int {
				found, err := resolverFor(t, dso.Search{SymFS: "/"}, perfdata.Header{}).LocateLinked(&dso.File{Path: program})
				if err != nil {
					t.Fatal(err)
				}
				return len(found)
			}
			parts := strings.Fields(c.parts)
			if got := linked(); got != len(parts) {
				t.Errorf("found %d of %q", got, parts)
			}
			another := buildInline(t, strings.Replace(c.build, "FLAG", "-Dgeometry=algebra", 1))
			for _, part := range parts {
				install(t, filepath.Dir(program), part, contents(t, filepath.Dir(another), part))
			}
			if got := linked(); got != 0 {
				t.Errorf("accepted %d files of another build", got)
			}
		})
	}
}

func TestDebugOfVMLinux(t *testing.T) {
	const slide = 0xffffffff81000000
	program := buildInline(t, gxx+"-no-pie")
	probes := symbolize(t, program, spread(t, program, 2000))
	for i := range probes {
		probes[i].offset = dso.Offset(probes[i].address + slide)
	}
	anchor, _ := elfSymbol(t, contents(t, filepath.Dir(program), "prog"), "main")
	kernel := &dso.File{Kind: dso.Kernel, Path: kernelPath, Anchor: "main", AnchorAddress: perfdata.Address(anchor + slide)}
	symfs := tree{"boot/vmlinux": contents(t, filepath.Dir(program), "prog")}.install(t)
	for _, s := range []dso.Search{{VMLinux: program}, {SymFS: symfs}} {
		debug, err := resolverFor(t, s, perfdata.Header{}).Debug(kernel)
		if err != nil {
			t.Fatal(err)
		}
		checkProbes(t, debug, probes)
	}
}

func TestDebugWithoutDWARF(t *testing.T) {
	program := buildInline(t, gxx+"-g0")
	debug, err := resolverFor(t, dso.Search{SymFS: "/"}, perfdata.Header{}).Debug(&dso.File{Path: program})
	if calls := debug.AppendCalls(nil, spread(t, program, 1)[0].offset); !errors.Is(err, dso.ErrStripped) || len(calls) > 0 {
		t.Errorf("got %v and %v, want no calls and ErrStripped", calls, err)
	}
}
