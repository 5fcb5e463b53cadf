package symbols

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// kallsymsRules has a line for each of perf's rules.
const kallsymsRules = `ffffffff81000000 T _stext
ffffffff81000000 T _text
ffffffff81000100 t __pfx_first
ffffffff81000110 T first
ffffffff81000120 t .Llocal
ffffffff81000130 t L0label
ffffffff81000140 t $x
ffffffff81000150 r constant
ffffffff81000160 t .klp.sym.vmlinux.f,0
ffffffff81000170 V object
ffffffff81000200 T a_long_global_name
ffffffff81000200 t __l
ffffffff81000300 W weak
ffffffff81000400 d data
ffffffff81000abc B last
ffffffffc0001040 t second	[my_mod]
ffffffffc0001000 T opening	[my_mod]
ffffffffc0000000 d state	[my_mod]
ffffffffc0001080 t 	[my_mod]
ffffffffc0008000 t bpf_prog_6deef7357e7b4530	[bpf]
`

// kallsymsNames holds what perf 7.3 shows for such lines.
var kallsymsNames = map[Offset]string{
	0xffffffff80ffffff: "",
	0xffffffff81000000: "_text",
	0xffffffff8100010f: "__pfx_first",
	0xffffffff81000120: "first",
	0xffffffff81000130: "first",
	0xffffffff81000140: "first",
	0xffffffff81000150: "first",
	0xffffffff81000160: "first",
	0xffffffff810001ff: "first",
	0xffffffff81000200: "__l",
	0xffffffff81000300: "weak",
	0xffffffff81000400: "data",
	0xffffffff81001fff: "last",
	0xffffffff81002000: "",
	0xffffffffc0001000: "",
	0xffffffffc0008000: "",
}

func checkKernelNames(t *testing.T, table *Table, shift Offset, want map[Offset]string) {
	t.Helper()
	for off, name := range want {
		if got, _ := table.Lookup(off + shift); got.Name != name {
			t.Errorf("Lookup(%#x) = %q, want %q", off+shift, got.Name, name)
		}
	}
}

func TestKallsymsSpellings(t *testing.T) {
	address := regexp.MustCompile(`(?m)^[0-9a-f]+`)
	for name, text := range map[string]string{
		"as the kernel prints it": kallsymsRules,
		"CRLF":                    strings.ReplaceAll(kallsymsRules, "\n", "\r\n"),
		"BOM":                     "\xef\xbb\xbf" + strings.TrimPrefix(kallsymsRules, "ffffffff81000000 T _stext\n"),
		"CR":                      strings.ReplaceAll(kallsymsRules, "\n", "\r"),
		"CR here and there":       strings.Replace(kallsymsRules, "\n", "\r", 5),
		"UTF-16":                  "\xff\xfe" + strings.Join(strings.Split(kallsymsRules, ""), "\x00") + "\x00",
		"blank lines":             "\n" + strings.ReplaceAll(kallsymsRules, "\n", "\n \n\n"),
		"upper case":              address.ReplaceAllStringFunc(kallsymsRules, strings.ToUpper),
		"0x":                      address.ReplaceAllString(kallsymsRules, " 0x$0"),
		"spaces for tabs":         strings.ReplaceAll(kallsymsRules, "\t", "   "),
		"no final newline":        strings.Replace(kallsymsRules, "ffffffff81000abc B last\n", "", 1) + "ffffffff81000abc B last",
		"other lines":             "# a comment\n                 U undefined\nfffffffff81000120 T too_wide\n" + kallsymsRules,
	} {
		t.Run(name, func(t *testing.T) {
			table, err := Kallsyms(text).Kernel(Anchor{"_text", 0xffffffff81000000})
			if err != nil {
				t.Fatal(err)
			}
			checkKernelNames(t, table, 0, kallsymsNames)

			modules, err := Kallsyms(text).Modules()
			if err != nil || len(modules) != 2 || modules["my_mod"].Start != 0xffffffffc0001000 {
				t.Fatalf("Modules() = %v, %v", modules, err)
			}
			checkKernelNames(t, modules["my_mod"].Table(0xffffffffc0001000), 0, map[Offset]string{
				0: "opening", 0x3f: "opening", 0x40: "second", 0x80: "second", 0x2000: "", 1<<64 - 0x1000: "",
			})
		})
	}
}

func TestAddressOfSixteenDigits(t *testing.T) {
	for place := range 16 {
		for c := range 256 {
			text := []byte("f0e19a2b8c3d7456 T name")
			text[place] = byte(c)
			want, err := strconv.ParseUint(string(text[:16]), 16, 64)
			got, rest, ok := cutAddress(text)
			if whole := ok && string(rest) == " T name"; whole != (err == nil) || err == nil && uint64(got) != want {
				t.Errorf("%q: got %#x, %q, %v", text, got, rest, ok)
			}
		}
	}
}

func TestKallsymsRelocation(t *testing.T) {
	for _, shift := range []Offset{0x2a00000, 1<<64 - 0x200000} {
		table, err := Kallsyms(kallsymsRules).Kernel(Anchor{"_stext", Address(0xffffffff81000000 + shift)})
		if err != nil {
			t.Fatal(err)
		}
		checkKernelNames(t, table, shift, kallsymsNames)
	}
	table, err := Kallsyms(kallsymsRules).Kernel(Anchor{Name: "absent"})
	if err != nil {
		t.Fatalf("an anchor without an address: %v", err)
	}
	checkKernelNames(t, table, 0, kallsymsNames)

	for _, name := range []string{"absent", "opening"} {
		if _, err := Kallsyms(kallsymsRules).Kernel(Anchor{name, 1}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("anchor %s: got %v, want an error that names it", name, err)
		}
	}
}

func TestKallsymsUnusable(t *testing.T) {
	for text, restricted := range map[string]bool{
		"0000000000000000 T _text\n0000000000000000 t f\t[m]\n": true,
		"          (null) T _text\n":                            true,
		"":                                                      false,
		"\x7fELF\x02\x01\x01":                                   false,
	} {
		_, kernelErr := Kallsyms(text).Kernel(Anchor{"_text", 0xffffffff81000000})
		_, modulesErr := Kallsyms(text).Modules()
		for _, err := range []error{kernelErr, modulesErr} {
			if err == nil || errors.Is(err, ErrNoAddresses) != restricted {
				t.Errorf("%q: got %v; want an error, restricted: %v", text, err, restricted)
			}
		}
	}
}

func FuzzKallsyms(f *testing.F) {
	f.Add(kallsymsRules)
	f.Add("0x t [\n1 t ]\n2 t []\n3 t a []\n(null)")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Kallsyms(text).Kernel(Anchor{})
		if err != nil {
			return
		}
		for lines := Kallsyms(text).lines(); lines.next(); {
			if got := Kallsyms(text).name(lines.id); string(got) != string(lines.name) {
				t.Errorf("the name %q is read back as %q", lines.name, got)
			}
			if s, ok := table.Lookup(Offset(lines.address)); ok && !strings.Contains(text, s.Name) {
				t.Errorf("the name %q is not in the text", s.Name)
			}
		}
	})
}

func BenchmarkKallsyms(b *testing.B) {
	text, _ := os.ReadFile("/proc/kallsyms")
	if _, err := Kallsyms(text).Kernel(Anchor{}); err != nil {
		text = nil
		for i := range uint64(100_000) {
			text = fmt.Appendf(text, "%x t some_kernel_function_%d\n", 0xffffffff81000000+i*160, i)
		}
	}
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Kallsyms(text).Kernel(Anchor{}); err != nil {
			b.Fatal(err)
		}
	}
}
