package stable

import (
	"strings"
	"testing"
)

// checkNames checks that each name gives its value, and that the value is final.
func checkNames(t *testing.T, normalize func(string) string, changed map[string]string, kept ...string) {
	t.Helper()
	for name, want := range changed {
		if got := normalize(name); got != want {
			t.Errorf("%s\n got %s\nwant %s", name, got, want)
		}
		kept = append(kept, want)
	}
	for _, name := range kept {
		if got := normalize(name); got != name {
			t.Errorf("%s must stay, but became %s", name, got)
		}
	}
}

func TestSymbol(t *testing.T) {
	checkNames(t, Symbol, map[string]string{
		"_ZN5tally4hash3mix17h21e8b0b1d4838df3E.llvm.123":     "tally::hash::mix",
		"tally::hash::mix::h21e8b0b1d4838df3":                 "tally::hash::mix",
		"tally::hash::mix::h21e8b0b1d4838df3 (.llvm.123)":     "tally::hash::mix",
		"tally::hash::mix.llvm.123":                           "tally::hash::mix",
		"tally[dc4f1a2b3c]::hash::mix":                        "tally::hash::mix",
		"<a[1a2b3c]::Rank<16: usize>>::run":                   "<a::Rank<16>>::run",
		"<a[1a2b3c]::Rank<16usize>>::run":                     "<a::Rank<16>>::run",
		"_$LT$a..B$u20$as$u20$a..C$GT$::f":                    "<a::B as a::C>::f",
		"_ZdlPvm@plt":                                         "operator delete@plt",
		"operator delete(void*, unsigned long)@plt":           "operator delete@plt",
		"int a::f<long>(long) [clone .isra.0] [clone .cold]":  "a::f<long>",
		"f<a<b<int> > >":                                      "f<a<b<int>>>",
		"void f<a<b<int>> >(int)":                             "f<a<b<int>>>",
		"f(int) [clone ._omp_fn.0]":                           "f._omp_fn.0",
		"A::operator()(int) const &":                          "A::operator()",
		"bool operator< <A>(A const&, A const&)":              "operator< <A>",
		"str_to_mpn.part.0.constprop.0":                       "str_to_mpn",
		"memcpy@@GLIBC_2.14@plt":                              "memcpy@plt",
		"cfree@GLIBC_2.2.5+0x1f":                              "cfree",
		"*ABS*+0xa1230@plt":                                   "*ABS*@plt",
		"do_syscall_64_[k]":                                   "do_syscall_64",
		"camlStdlib__List__map_236":                           "Stdlib.List.map",
		"camlStdlib__List.map_236":                            "Stdlib.List.map",
		"camlMain__f_3_10_code":                               "Main.f",
		"Main.add_64_270":                                     "Main.add_64_",
		"JS:^fib /src/app.js:1:13":                            "JS:fib /src/app.js",
		"JS:*'fib /src/@x/app.js:2:13_[j]":                    "JS:fib /src/@x/app.js",
		"LazyCompile:*fib /src/app.js:1":                      "JS:fib /src/app.js",
		"JS:~ /src/app.js:2:54":                               "JS: /src/app.js",
		"int App$$Lambda$197/0x00007fdb7c13c208.apply(int)":   "App$$Lambda.apply(int)",
		"LApp$$Lambda$14.0x0000000800c03000;apply(I)I":        "App$$Lambda.apply(int)",
		"App$$Lambda$1/1234567.run_[j]":                       "App$$Lambda.run",
		"java.lang.invoke.LambdaForm$MH/0x00007fdb7c0.invoke": "java.lang.invoke.LambdaForm$MH.invoke",
		"[librbml-e8edd0fd.so]":                               "[librbml.so]",
		"[JIT] tid 12":                                        "[JIT]",
		"[libstdc++.so.6.0.30]":                               "[libstdc++.so]",
		"[bench-1a2b3c4d5e6f7a8b]":                            "[bench]",
		"[kernel.vmlinux]":                                    "[kernel.kallsyms]",
		"[perf-12.map]":                                       "[JIT]",
	},
		"", "sha256", "utf8_decode", "x86_64", "crc32_le_16", "caml_alloc_12", "[unknown]", "[kernel.kallsyms]",
		"main.(*T).Run", "main.f.func1.2", "main.init.0", "maps.clone", "main.f_12", "main.F[go.shape.func(int) bool]",
		"App.phase_1", "App.lambda$main$0(int)", "App.f(long)", "RegExp:a(b)", "py::f:/src/a.py", "StubRoutines (1)",
		"a::f[abi:cxx11]", "f(int)::{lambda()#1}::operator()", "a::f::<[u8; 16]>", "a::f::{closure#1}", "_ZN3bad",
	)
}

func TestFile(t *testing.T) {
	checkNames(t, File, map[string]string{
		"librbml-e8edd0fd.so":                "librbml.so",
		"/t/deps/bench-1a2b3c4d5e6f7a8b":     "/t/deps/bench",
		"libstdc++.so.6.0.30":                "libstdc++.so",
		"libc-2.31.so":                       "libc.so",
		"libc.so.6 (deleted)":                "libc.so",
		"libpython3.11.so.1.0":               "libpython3.so",
		"libLLVM.so.22.1-rust-1.95.0-stable": "libLLVM.so",
		"libopenblasp-r0-15028c96.3.21.so":   "libopenblasp-r0.so",
		"ld-linux-x86-64.so.2":               "ld-linux-x86-64.so",
		"libpcre2-8.so.0":                    "libpcre2-8.so",
		"libssl.so.3":                        "libssl.so",
		"libcrypto.so.3":                     "libcrypto.so",
		"[JIT] tid 4242":                     "[JIT]",
		"/tmp/perf-4242.map":                 "[JIT]",
		"jitted-4242-17.so":                  "[JIT]",
		"[kernel.vmlinux]":                   "[kernel.kallsyms]",
	}, "", "python3", "python3.11", "sha256sum", "x86_64-linux-gnu-gcc-12", "git-add", "[vdso32]", "[ext4]", "libbz2.so")
}

func TestComm(t *testing.T) {
	checkNames(t, Comm, map[string]string{
		"bench-1a2b3c4d5":        "bench",
		"my_benchmark-12":        "my_benchmark",
		"my_benchmarks1-":        "my_benchmarks1",
		"bench-1a2b3c4d5e6f7a8b": "bench",
		":4242":                  "[unnamed]",
	}, "", "python3", "worker-1", "tokio-worker-12", "pool-1-thread-1", "git-add", "sha256sum", "C2 CompilerThre")
}

func TestShortSymbol(t *testing.T) {
	for _, c := range [][3]string{ // legacy, v0, short
		{"a::Table<K>::add", "<a::Table<&[u8]>>::add", "a::Table::add"},
		{"a::f::{{closure}}", "a::f::<fn() -> u8>::{closure#1}", "a::f::{closure}"},
		{"<a::B<T> as a::C<U>>::f", "<a::B<u8> as a::C<u16>>::f::<i8>", "<a::B as a::C>::f"},
		{"core::slice::<impl [T]>::sort", "<[u8]>::sort", "[_]::sort"},
		{"core::fmt::num::<impl core::fmt::Debug for u64>::fmt", "<u64 as core::fmt::Debug>::fmt", "<u64 as core::fmt::Debug>::fmt"},
		{"<&T as core::fmt::Display>::fmt", "<&str as core::fmt::Display>::fmt", "<&_ as core::fmt::Display>::fmt"},
		{"core::ptr::drop_in_place<a::B>", "core::ptr::drop_in_place::<a::B>", "core::ptr::drop_in_place"},
		{
			"core::ops::function::FnOnce::call_once{{vtable.shim}}",
			"<a::f::{closure#0} as core::ops::function::FnOnce<()>>::call_once::{shim:vtable#0}",
			"core::ops::function::FnOnce::call_once::{vtable shim}",
		},
	} {
		checkNames(t, ShortSymbol, map[string]string{c[0]: c[2], c[1]: c[2]}, "<a::D as a::C>::f", "A::operator<<", "A::operator->")
	}
}

func TestRustManglingIgnoresThePrebuiltLibrary(t *testing.T) {
	const v0Std = "<core::fmt::Formatter>::pad <alloc::raw_vec::RawVecInner>::grow _RNvCs1_4core1f "
	for names, want := range map[string]Mangling{
		v0Std:                                  UnknownMangling,
		v0Std + "a::f::{{closure}}":            Legacy,
		v0Std + "_ZN1a1f17h0123456789abcdefE":  Legacy,
		v0Std + "alloc::vec::Vec<T,A>::push":   Legacy,
		"std::f::{{closure}} a::f":             UnknownMangling,
		"std::f::{{closure}} <a::B>::f":        V0,
		"std::f::{{closure}} _RNvCs1_1a1f":     V0,
		"a::f a::Box<int>::get _Z1fv main.run": UnknownMangling,
	} {
		if got := RustMangling(strings.Fields(names)); got != want {
			t.Errorf("%s: got %v, want %v", names, got, want)
		}
	}
}

func TestCXXLambdasAreNoSignOfRust(t *testing.T) {
	names := []string{"std::sort<int*, app::main(int, char**)::<lambda(auto:3&)> >", "app::Table::<unnamed struct>::get"}
	if got := RustMangling(names); got != UnknownMangling {
		t.Errorf("got %v", got)
	}
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{
		"_ZN1a1f17h0123456789abcdefE.llvm.1@plt", "a[dc4f1a2b3c]::f::<8: usize>::{closure#0}", "<a::B<T> as a::C>::f{{vtable.shim}}",
		"m::<impl a::T for &[u8]>::f", "void A<int>::operator()<B<C> >(int) const [clone .cold]", "JS:*f /a.js:1:2_[j]",
		"void a.B$$Lambda$1/0x12.run(int)", "camlA__f_123", "[liba-0123abcd.so.1]", "f@@V1+0x10", "tally-0123456789",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, name string) {
		RustMangling([]string{name})
		ShortSymbol(name) // which calls Symbol
		File(name)
		Comm(name)
	})
}
