package demangle

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"
)

// An empty short is the same as def, and an empty full likewise.
var nameTests = []struct{ raw, def, full, short string }{
	// Rust legacy.
	{raw: "_ZN4shop4cart5total17h00000000000000aaE", def: "shop::cart::total", full: "shop::cart::total::h00000000000000aa"},
	{raw: "_ZN4shop3pay17h930b740aa94f1d3aE@plt", def: "shop::pay@plt", full: "shop::pay::h930b740aa94f1d3a@plt"},
	{raw: "_ZN4shop3pay17h930b740aa94f1d3aE.llvm.A53E.7", def: "shop::pay", full: "shop::pay::h930b740aa94f1d3a.llvm.A53E.7"},
	{
		raw:   legacy("_$LT$a..Bag$LT$$RF$T$C$$BP$const$u20$$LP$$RP$$GT$$u20$as$u20$b..Sum$GT$", "sum", "_$u7b$$u7b$closure$u7d$$u7d$"),
		def:   "<a::Bag<&T,*const ()> as b::Sum>::sum::{{closure}}",
		full:  "<a::Bag<&T,*const ()> as b::Sum>::sum::{{closure}}::h0123456789abcdef",
		short: "<a::Bag as b::Sum>::sum::{{closure}}",
	},
	{
		raw:   legacy("a", "_$LT$impl$u20$$u5b$T$u5d$$GT$", "caf$ue9$$LT$fn$LP$$RP$$u20$.$GT$$u20$V$LT$u8$GT$$GT$", "$SP$x.y"),
		def:   "a::<impl [T]>::café<fn() .> V<u8>>::@x.y",
		full:  "a::<impl [T]>::café<fn() .> V<u8>>::@x.y::h0123456789abcdef",
		short: "a::<impl [T]>::café::@x.y",
	},
	{
		raw:   "_$LT$reader..DocsIterator$LT$$u27$a$GT$$u20$as$u20$std..iter..Iterator$GT$::next::hd9af9e60d79a35c8",
		def:   "<reader::DocsIterator<'a> as std::iter::Iterator>::next",
		full:  "<reader::DocsIterator<'a> as std::iter::Iterator>::next::hd9af9e60d79a35c8",
		short: "<reader::DocsIterator as std::iter::Iterator>::next",
	},

	// Rust v0.
	{raw: "_RNvCs9_4shop3pay.llvm.42@plt", def: "shop::pay@plt", full: "shop[b]::pay.llvm.42@plt"},
	{raw: "_RNvC4shop3pay.warm", def: "shop::pay", full: "shop::pay.warm"},
	{raw: "_RNCNCNvC4shop3pay0s_0", def: "shop::pay::{closure#0}::{closure#1}"},
	{raw: "_RNcNtC4shop4Coin0", def: "shop::Coin"},
	{raw: "_RNSNvC4shop3pay6vtable", def: "shop::pay::{shim:vtable#0}"},
	{raw: "_RINvMC1aINtB3_3BagmE3putKj8_E", def: "<a::Bag<u32>>::put::<8>", full: "<a::Bag<u32>>::put::<8usize>", short: "<a::Bag>::put"},
	{raw: "_RNvXC1aDINtB2_2FnTEEp6OutputhEL_NtB2_4Show4show", def: "<dyn a::Fn<(), Output = u8> as a::Show>::show", short: "<dyn a::Fn as a::Show>::show"},

	// C++.
	{raw: "_ZN4shop3payEd", def: "shop::pay", full: "shop::pay(double)"},
	{raw: "_ZN4shop3payEd.isra.0.cold", def: "shop::pay", full: "shop::pay(double) [clone .isra.0] [clone .cold]"},
	{raw: "_ZN4shop3payEd._omp_fn.1.cold", def: "shop::pay._omp_fn.1", full: "shop::pay(double) [clone ._omp_fn.1] [clone .cold]"},
	{raw: "_ZL3payv.__uniq.1234", def: "pay", full: "pay() [clone .__uniq.1234]"},
	{raw: "_ZNK4shop3BagIiE3sumIlEEdT_", def: "shop::Bag<int>::sum<long>", full: "double shop::Bag<int>::sum<long>(long) const", short: "shop::Bag::sum"},
	{raw: "_ZZ3payiENKUlcE0_clEc", def: "pay(int)::{lambda(char)#2}::operator()", full: "pay(int)::{lambda(char)#2}::operator()(char) const", short: "pay()::{lambda(char)#2}::operator()"},
	{raw: "_ZN1AlsIiEEvT_", def: "A::operator<< <int>", full: "void A::operator<< <int>(int)", short: "A::operator<<"},
	{raw: "_ZdlPv@@GLIBCXX_3.4", def: "operator delete@@GLIBCXX_3.4", full: "operator delete(void*)@@GLIBCXX_3.4"},
	{raw: "_ZN3Msr3getIiEEvv", def: "Msr::get<int>", full: "void Msr::get<int>()", short: "Msr::get"},
	// The library would take the parameter for an int, and not an A<B<int>::c>.
	{raw: "_Z1fIiE1AIXsr1BIT_EE1cEES2_", def: "f<int>", full: "_Z1fIiE1AIXsr1BIT_EE1cEES2_", short: "f"},

	// C.
	{raw: "pay.constprop.0.isra.0", def: "pay", full: "pay.constprop.0.isra.0"},
	{raw: "pay.part.3.cold@plt", def: "pay@plt", full: "pay.part.3.cold@plt"},
	{raw: "pay.lto_priv.0", def: "pay", full: "pay.lto_priv.0"},
	{raw: "pay.12", def: "pay", full: "pay.12"},

	// OCaml and Java.
	{raw: "camlShop__Cart__total_81", def: "Shop.Cart.total_81"},
	{raw: "camlShop__$3e$3e$3d_7", def: "Shop.>>=_7"},
	{raw: "camlShop$add_7", def: "Shop$add_7"},
	{raw: "Lshop/Cart;add([[IJLshop/Item;)Z", def: "shop.Cart.add(int[][], long, shop.Item)", full: "boolean shop.Cart.add(int[][], long, shop.Item)"},
}

func legacy(components ...string) string {
	var name strings.Builder
	for _, c := range components {
		fmt.Fprintf(&name, "%d%s", len(c), c)
	}
	return "_ZN" + name.String() + "17h0123456789abcdefE"
}

func checkName(t *testing.T, raw string, style Style, want string) {
	t.Helper()
	if got := Name(raw, style); got != want {
		t.Errorf("Name(%.200q, %d)\n got %.200s\nwant %.200s", raw, style, got, want)
	}
}

func TestName(t *testing.T) {
	for _, c := range nameTests {
		checkName(t, c.raw, Default, c.def)
		checkName(t, c.raw, Full, cmp.Or(c.full, c.def))
		checkName(t, c.raw, Short, cmp.Or(c.short, c.def))
	}
}

// The arguments are as rustc 1.95 mangled them, in "k::f::<...>".
func TestRustV0Arguments(t *testing.T) {
	for mangled, want := range map[string]string{
		"KTAh1_h2_ETc27_ERh7_E":               `{([1, 2], ('\'',), &7)}`,
		"KVNtNtB2_1E1AU":                      "{k::E::A}",
		"KVNtNtB2_1E1BTan3_E":                 "{k::E::B(-3)}",
		"KVNtB2_1PS1xh1_1yb1_E":               "{k::P { x: 1, y: true }}",
		"KRe6122c3a90a_":                      `"a\"é\n"`,
		"Kln5_Kc7f_":                          `-5, '\u{7f}'`,
		"Koffffffffffffffffffffffffffffffff_": "0xffffffffffffffffffffffffffffffff",
		"FG0_UK8C_unwindRL1_hQL0_Atj3_EPe":    `for<'a, 'b> unsafe extern "C-unwind" fn(&'a u8, &'b mut [u16; 3]) -> *const str`,
		"WhRh1_h9_":                           "u8 is 1..=9",
		"WPhu":                                "*const u8 is !null",
		"NvB2_u18gre__wna1lm056e0ec":          "k::größe_日本",
	} {
		checkName(t, "_RINvC1k1f"+mangled+"EB2_", Default, "k::f::<"+want+">")
	}
}

func checkUnchanged(t *testing.T, raw string, styles ...Style) {
	t.Helper()
	for _, style := range styles {
		checkName(t, raw, style, raw)
	}
}

func TestOtherNamesAreUnchanged(t *testing.T) {
	for _, raw := range []string{
		"", ".", "@", "pay", "pay.", ".plt", "pay@plt", "memcpy@@GLIBC_2.14", "pay._omp_fn.0", "1.5",
		"maps.clone", "os.init.0", "shop.part", "shop.(*Cart).cold", "shop.Cart.cold", "shop.Sum[go.shape.int]",
		"gopkg.in/yaml%2ev3.init.1", "JS:*pay /srv/a.js:1.2", "py::pay:/srv/a.py", "libc.so.6",
		"caml_alloc", "camlish", "Lookup", "La/B;f", "La/B;f(Q)V", "a::hello", "_GLOBAL__sub_I_cart.cpp",
		"_R", "_Read", "_RNvC1a", "_RNvC1a9f.cold", "_RNvC1a1fX", "_R1NvC1a1f", "_RB_", "_RNvB_1f", "_RNvC1au1z",
		"_RINvC1a1fKb2_E", "_RINvC1a1fKcd800_E", "_RINvC1a1fRL0_hE", "_RNvCsZZZZZZZZZZZZ_1a1f",
		"_Z", "_Zebra", "_ZN1a", "_ZN99999999999999999999a", "_ZGVbN2v_sin",
	} {
		checkUnchanged(t, raw, Default, Full, Short)
	}
}

func TestIsRust(t *testing.T) {
	for raw, want := range map[string]bool{
		legacy("a", "f") + "@plt":    true,
		"a::f::h0123456789abcdef":    true,
		"_RNvC1a1f.llvm.1":           true,
		legacy("a", "f") + "v":       false,
		legacy("a", "$XY$"):          false,
		legacy():                     false,
		"_ZN1a1fEv":                  false,
		"a::f::h0123456789abcdeg":    false,
		"_Read":                      false,
		"_ZN1a18xh0123456789abcdefE": false,
	} {
		if got := IsRust(raw); got != want {
			t.Errorf("IsRust(%q) = %v", raw, got)
		}
	}
}

func TestExplosiveNamesAreShownRaw(t *testing.T) {
	// Each argument is a pair of the one before it.
	rust, previous := "INvC1a1fThhE", len("INvC1a1f")
	cxx := []byte("_Z1fI1PIiiE")
	for i := 1; i < 35; i++ {
		ref := fmt.Sprintf("B%s_", base62(previous-1))
		rust, previous = rust+"T"+ref+ref+"E", len(rust)
		cxx = fmt.Appendf(cxx, "S0_IS%[1]s_S%[1]s_E", strings.ToUpper(strconv.FormatInt(int64(i), 36)))
	}
	for _, raw := range []string{
		"_R" + rust + "E",
		"_RINvC1a1f" + strings.Repeat("R", 2*maxDepth) + "hE",
		"_RINvC1a1fFGzzzzzzzz_EuE",
		string(cxx) + "Evv",
		"_Z1fI" + strings.Repeat("P", maxCXXSymbol) + "iEvv",
		legacy(strings.Repeat("a", MaxLength)),
	} {
		checkUnchanged(t, raw, Default, Full)
	}
	checkName(t, "_R"+rust+"E", Short, "a::f")
	checkName(t, string(cxx)+"Evv", Short, "f")
}

func base62(n int) string { return big.NewInt(int64(n)).Text(62) }

func FuzzName(f *testing.F) {
	for _, c := range nameTests {
		f.Add(c.raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		for _, style := range []Style{Default, Full, Short} {
			if name := Name(raw, style); name != raw && len(name) > MaxLength+len(raw) {
				t.Errorf("%d bytes of output", len(name))
			}
		}
	})
}
