package disasm

import (
	"cmp"
	"debug/elf"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

var binaries = flag.String("binaries", "", "more files to compare with objdump, separated by commas")

// differences counts where the built-in decoder departs from objdump.
type differences struct {
	instructions, undecoded, lengths, mnemonics, addresses, operands int

	counts   map[string]int
	examples map[string]string
}

func (d *differences) add(counter *int, kind string, got, want Instruction) {
	*counter++
	key := kind + " " + mnemonicOf(want.Text)
	d.counts[key]++
	d.examples[key] = got.Text + "  ≠  " + want.Text
}

func mnemonicOf(text string) string {
	words := strings.Fields(text)
	for len(words) > 1 && (isPrefixName(words[0]) || slices.Contains([]string{"notrack", "repz", "repnz", "{evex}", "{vex}"}, words[0])) {
		words = words[1:]
	}
	return words[0]
}

func textOf(t *testing.T, path string) (code []byte, address uint64, machine elf.Machine) {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	text := f.Section(".text")
	if code, err = text.Data(); err != nil {
		t.Fatal(err)
	}
	return code, text.Addr, f.Machine
}

// compare decodes from each place where objdump has an instruction, so that data among the code does no harm.
func compare(t *testing.T, path string, syntax Syntax) differences {
	t.Helper()
	code, address, machine := textOf(t, path)
	tool := objdump{program: "objdump", machine: machine, style: [...]string{ATT: "att", Intel: "intel"}[syntax]}
	if machine == elf.EM_AARCH64 {
		tool.program, tool.style = "aarch64-linux-gnu-objdump", ""
	}
	tool.program = testenv.Tool(t, tool.program)
	listing, err := tool.run(wrapInELF(code, address, machine, false))
	if err != nil {
		t.Fatal(err)
	}
	d := differences{counts: map[string]int{}, examples: map[string]string{}}
	decoder, _ := New(machine, syntax)
	for _, want := range parseListing(listing, code, address) {
		if isUndecoded(want.Text) {
			continue
		}
		d.instructions++
		var got Instruction
		if decoder, ok := decoder.(x86); ok {
			got = decoder.first(code[want.Address-address:], want.Address)
		} else {
			got = decodeARM64(want.Bytes, want.Address)
		}
		want.Flow = got.Flow
		takeAddress(&want)
		want.Text, _, _ = strings.Cut(want.Text, "//")
		switch want.Text = strings.TrimSpace(want.Text); {
		case len(got.Bytes) != len(want.Bytes):
			d.add(&d.lengths, "length", got, want)
		case got.Undecoded:
			d.add(&d.undecoded, "undecoded", got, want)
		case mnemonicOf(got.Text) != mnemonicOf(want.Text):
			d.add(&d.mnemonics, "mnemonic", got, want)
		case got.Target != want.Target || want.HasData && got.Data != want.Data && mnemonicOf(got.Text) != "adrp":
			d.add(&d.addresses, "address", got, want)
		case got.Text != want.Text:
			d.add(&d.operands, "operands", got, want)
		}
	}
	t.Logf("%s: %d instructions, %d undecoded, %d wrong lengths, %d other mnemonics, %d wrong addresses, %d spelled otherwise",
		filepath.Base(path), d.instructions, d.undecoded, d.lengths, d.mnemonics, d.addresses, d.operands)
	for _, key := range slices.SortedFunc(maps.Keys(d.counts), func(a, b string) int { return cmp.Or(d.counts[b]-d.counts[a], cmp.Compare(a, b)) }) {
		t.Logf("%7d %s: %s", d.counts[key], key, d.examples[key])
	}
	return d
}

func checkAgainstObjdump(t *testing.T, path string) {
	t.Helper()
	syntaxes := []Syntax{ATT, Intel}
	if _, _, machine := textOf(t, path); machine == elf.EM_AARCH64 {
		syntaxes = syntaxes[:1]
	}
	for _, syntax := range syntaxes {
		if d := compare(t, path, syntax); d.instructions < 100 || d.lengths+d.mnemonics+d.addresses > 0 || d.undecoded > d.instructions/20 {
			t.Errorf("%s differs from objdump in syntax %d", path, syntax)
		}
	}
}

func TestCompiledLoopsAgreeWithObjdump(t *testing.T) {
	source, err := filepath.Abs("testdata/loops.c")
	if err != nil {
		t.Fatal(err)
	}
	for name, command := range map[string]string{
		"avx2":   "clang --target=x86_64-linux-gnu -march=x86-64-v3 -fcf-protection -fno-unroll-loops",
		"avx512": "clang --target=x86_64-linux-gnu -march=x86-64-v4 -mprefer-vector-width=512 -fno-unroll-loops",
		"i386":   "clang --target=i386-linux-gnu -march=i686 -fno-unroll-loops",
		"neon":   "aarch64-linux-gnu-gcc -march=armv8.2-a -mbranch-protection=standard",
		"sve":    "aarch64-linux-gnu-gcc -march=armv8.2-a+sve",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, args := t.TempDir(), strings.Fields(command)
			testenv.Run(t, dir, args[0], append(args[1:], "-O3", "-ffast-math", "-ffreestanding", "-c", "-o", "loops.o", source)...)
			checkAgainstObjdump(t, filepath.Join(dir, "loops.o"))
		})
	}
}

func TestGivenBinariesAgreeWithObjdump(t *testing.T) {
	if *binaries == "" {
		t.Skip("no -binaries")
	}
	for path := range strings.SplitSeq(*binaries, ",") {
		checkAgainstObjdump(t, path)
	}
}
