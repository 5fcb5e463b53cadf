//go:build linux

package main

import (
	"runtime"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// startWaiting starts a command as $pid, whose input ends when the script does.
func startWaiting(command string) string {
	return `rm -f in out; mkfifo in out; ` + command + ` <in >out & pid=$!; trap 'exec 3>&-; wait' EXIT; exec 3>in 4<out; `
}

func TestReinstalledBuild(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	w.sh("mkdir build; cp first build/app; sleep 0.05")
	// The recording is dated after the new file, as if perf had read that one's ID.
	const reinstall = "; sleep 0.05; install first app; touch perf.data; perfrep"
	w.expect("record -N ./app"+reinstall+" --binary-path build", "first")
	w.expect("record ./app"+reinstall, "first") // perf's cache has the inode that ran

	w.sh("record -N sh -c './app; cp second build/app; install second app; ./first'")
	w.expect("perfrep --comms app --sort comm,dso,sym --binary-path build")
}

func TestFileThatAProcessStillHas(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	testenv.WriteFile(t, w.dir, "in.c", []byte(`#include <poll.h>
		static void SPIN(void) { for (volatile int i = 0; i < 1000000; i++); }
		int main(void) { for (struct pollfd in = {0, POLLIN}; !poll(&in, 1, 0);) SPIN(); }`))
	w.sh(`for v in first second; do gcc -g -Wl,--build-id -DSPIN=spin_$v -o $v in.c; done`)
	const attach = " -p $pid -- sleep 0.05; "
	for name, script := range map[string]string{
		"deleted before":        "rm app; record -N" + attach,
		"replaced before":       "install second app; record -N" + attach,
		"replaced after":        "record -N" + attach + "install second app; ",
		"touched, without IDs":  "record -B" + attach + "touch app; ",
		"with the mapping's ID": "rm app; perfrep record -q" + attach,
	} {
		t.Run(name, func(t *testing.T) {
			w := workshop{t, w.dir}
			w.sh("install first app; " + startWaiting("./app") + `until [ /proc/$pid/exe -ef app ]; do sleep 0.01; done; ` +
				script + "perfrep >running.txt; perfrep archive -o kept.zip")
			w.expect("cat running.txt", "first")
			w.expect("perfrep -i kept.zip", "first")
			w.expect("perfrep") // the process has ended
		})
	}
}

func TestTextCopiedForHugePages(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	testenv.Tool(t, "ld.lld")
	testenv.WriteFile(t, w.dir, "in.c", []byte(`#include <string.h>
		#include <sys/mman.h>
		__attribute__((section("hot"), aligned(65536))) void spin_first(void) { for (volatile int i = 0; i < 20000000; i++); }
		__attribute__((section("hot"), aligned(65536))) void next(void) {}
		int main(void) {
			static char copy[65536];
			memcpy(copy, spin_first, sizeof copy);
			mmap(spin_first, sizeof copy, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
			memcpy(spin_first, copy, sizeof copy);
			mprotect(spin_first, sizeof copy, PROT_READ | PROT_EXEC);
			spin_first();
		}`))
	for linker, options := range map[string]string{"bfd -Wl,-z,separate-code": "-F 500 --call-graph dwarf", "lld": ""} {
		out := w.sh("gcc -w -fuse-ld=" + linker + " -o app in.c; record -N " + options + " ./app; perfrep --format folded")
		want := "spin_first "
		if options != "" {
			want = ";main;" + want
		}
		if !strings.Contains(out, want) || strings.Contains(out, "JIT") {
			t.Errorf("%s: want %q:\n%s", linker, want, out)
		}
	}
}

// jitInMemfd runs two functions with the same code from a memfd, and lists them in a jitdump file.
const jitInMemfd = `#define _GNU_SOURCE
	#include <stdint.h>
	#include <stdio.h>
	#include <sys/mman.h>
	#include <time.h>
	#include <unistd.h>
	#define PUT(type, ...) fwrite((type[]){__VA_ARGS__}, sizeof (type[]){__VA_ARGS__}, 1, dump)
	static uint64_t now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000ull + t.tv_nsec; }
	int main(void) {
		const char countDown[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3}, names[2][12] = {"spin_first_", "spin_second"};
		char path[32];
		sprintf(path, "jit-%d.dump", getpid());
		FILE *dump = fopen(path, "w+");
		PUT(uint32_t, 0x4A695444, 1, 40, 62, 0, getpid()); PUT(uint64_t, now(), 0);
		mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0);
		int fd = memfd_create("code", 0);
		pwrite(fd, countDown, 6, 4096);
		void (*code)(long) = mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 4096);
		for (int i = 0; i < 2; i++) {
			PUT(uint32_t, 0, 56 + 12 + 6); PUT(uint64_t, now()); PUT(uint32_t, getpid(), getpid());
			PUT(uint64_t, (long)code, (long)code, 6, i);
			fwrite(names[i], 12, 1, dump); fwrite(countDown, 6, 1, dump);
			code(30000000);
		}
	}`

func TestJITCodeBeforeAndAfterInject(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the generated code is for x86-64")
	}
	t.Parallel()
	w := newWorkshop(t)
	testenv.WriteFile(t, w.dir, "in.c", []byte(jitInMemfd))
	w.expect("gcc -w -o app in.c; record -N -k mono ./app; perfrep", "first", "second")
	w.expect(`sleep 0.05; "$PERF" inject --jit -i perf.data -o jit.data; rm jit-*.dump; perfrep -i jit.data`, "first", "second")
	w.expect("cp jit.data copy.data; perfrep -i copy.data", "first", "second")
	w.expect("sleep 0.02; cp jitted-*-1.so other; rm -rf .debug; install other jitted-*-0.so; perfrep -i jit.data", "second")
}
