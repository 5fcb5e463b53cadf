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
	if calls := dwarfFrames(debug, probes[0].offset); !calls[0].Plain {
		t.Errorf("the first function is not marked as Go: %v", calls)
	}
}

// namesIn returns the names of all calls in a program's code.
func namesIn(t *testing.T, debug *Table, probes []probe) []string {
	t.Helper()
	var names []string
	for _, p := range probes {
		for _, c := range dwarfFrames(debug, p.offset) {
			names = append(names, c.Symbol)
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
				for _, c := range dwarfFrames(debug, p.offset) {
					if filepath.Base(c.Source) == "other.cc" && c.Line > 0 && c.Line < 13 {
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
		data := testenv.ReadFile(t, dir, name)
		testenv.WriteFile(t, symfs, filepath.Join(dir, name), data)
		testenv.WriteFile(t, beside, name, data)
		testenv.WriteFile(t, elsewhere, "deep/"+name, data)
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
				table := debugOf(t, dso.Search{}, program)
				debug := table.debug.Load()
				own := len(debug.images)
				debug.data.OpenLinks()
				return len(debug.images) - own
			}
			parts := strings.Fields(c.parts)
			if got := linked(); got != len(parts) {
				t.Errorf("found %d of %q", got, parts)
			}
			another := buildInline(t, strings.Replace(c.build, "FLAG", "-Dgeometry=algebra", 1))
			for _, part := range parts {
				testenv.WriteFile(t, filepath.Dir(program), part, testenv.ReadFile(t, filepath.Dir(another), part))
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
	anchor, _ := testenv.ELFSymbol(t, testenv.ReadFile(t, filepath.Dir(program), "prog"), "main")
	kernel := &dso.File{Kind: dso.Kernel, Path: "[kernel.kallsyms]", Anchor: "main", AnchorAddress: perfdata.Address(anchor + slide)}
	symfs := testenv.Tree{"boot/vmlinux": testenv.ReadFile(t, filepath.Dir(program), "prog")}.Write(t)
	for _, s := range []dso.Search{{VMLinux: program}, {SymFS: symfs}} {
		debug := newLoader(t, s).Table(kernel)
		if err := debug.LoadDWARF(); err != nil {
			t.Fatal(err)
		}
		checkProbes(t, debug, probes)
	}
}

func TestDebugWithoutDWARF(t *testing.T) {
	program := buildInline(t, gxx+"-g0")
	table := newLoader(t, dso.Search{SymFS: "/"}).Table(&dso.File{Path: program})
	_, main := testenv.ELFSymbol(t, testenv.ReadFile(t, "", program), "main")
	frames := table.AppendFrames(nil, dso.Offset(main), FunctionName|InlinedCalls|SourceLines)
	if err := table.LoadDWARF(); !errors.Is(err, dso.ErrStripped) || !slices.Equal(frames, []Frame{{Symbol: "main", SpanStart: dso.Offset(main)}}) {
		t.Errorf("got %v and %v, want main alone and ErrStripped", frames, err)
	}
}

func TestFileShrinksUnderItsDWARF(t *testing.T) {
	for _, c := range []struct{ build, victim string }{
		{gxx, "prog"}, {gxx + "-gz" + separate, "prog.debug"}, {gxx + "-gsplit-dwarf", "prog-main.dwo"},
	} {
		program := buildInline(t, c.build)
		probes, debug := symbolize(t, program, spread(t, program, 200)), debugOf(t, dso.Search{}, program)
		if c.victim != "prog.debug" { // which is to fault while it is being inflated
			namesIn(t, debug, probes)
		}
		if err := errors.Join(debug.Err(), os.Truncate(filepath.Join(filepath.Dir(program), c.victim), 0)); err != nil {
			t.Fatal(err)
		}
		if namesIn(t, debug, probes); debug.Err() == nil {
			t.Errorf("%s: no error", c.victim)
		}
	}
}

func TestDebugTellsOfARefusedSection(t *testing.T) {
	program := buildInline(t, gxx)
	dir := filepath.Dir(program)
	testenv.WriteFile(t, dir, "zeros", make([]byte, 8<<20))
	runAll(t, dir, "llvm-objcopy --update-section .debug_line=zeros prog; llvm-objcopy --compress-debug-sections prog")
	const want = "prog: compressed section .debug_line: states a size of 8388608 bytes; the limit"
	loader := newLoader(t, dso.Search{SymFS: "/"})
	if err := loader.Table(&dso.File{Path: program}).LoadDWARF(); err == nil || !strings.Contains(err.Error(), want) || len(loader.PassedOver()) != 1 {
		t.Errorf("got error %v, and passed over %v", err, loader.PassedOver())
	}
}
