// child builds the kind of stack that its first argument names, and waits in it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

// report prints its registers by DWARF number, and glibc's idea of its callers.
// It returns when a line comes in.
__attribute__((noinline)) void report(void) {
	void *frames[256];
	int n = backtrace(frames, 256);
	ucontext_t context;
	getcontext(&context);
#if defined(__x86_64__)
	greg_t *r = context.uc_mcontext.gregs;
	printf("3=%lld 6=%lld 7=%lld 16=%lld", r[REG_RBX], r[REG_RBP], r[REG_RSP], r[REG_RIP]);
#else
	mcontext_t *m = &context.uc_mcontext;
	printf("29=%llu 31=%llu 32=%llu", m->regs[29], m->sp, m->pc);
#endif
	for (int i = 1; i < n; i++)
		printf(" %lu", (unsigned long)frames[i]);
	printf("\n");
	fflush(stdout);
	if (getchar() == EOF)
		exit(0);
	KEEP_FRAME();
}

static inline __attribute__((always_inline)) void inlined(void) {
	report(); // line: inlined
	KEEP_FRAME();
}

__attribute__((noinline)) static void descend(int depth) {
	volatile char locals[64];
	locals[0] = depth;
	if (depth > 1)
		descend(depth - 1);
	else
		inlined(); // line: descend
	(void)locals[0];
}

__attribute__((noinline)) static void handler(int signal) {
	report();
	KEEP_FRAME();
}

// generated calls report from code that has no file, and lists that in a perf map.
// The code is in anonymous memory, or else in the file fd.
static inline __attribute__((always_inline)) void generated(int fd) {
#if defined(__x86_64__) // push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret
	static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
#else // stp x29,x30,[sp,#-16]!; mov x29,sp; blr x0; ldp x29,x30,[sp],#16; ret
	static const unsigned code[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#endif
	char *page = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);
	memcpy(page, code, sizeof code);
	__builtin___clear_cache(page, page + sizeof code);
	char name[64];
	sprintf(name, "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(name, "w");
	fprintf(map, "%lx %zx JS:hot loop\n", (unsigned long)page, sizeof code);
	fclose(map);
	((void (*)(void (*)(void)))page)(report);
}

// main replaces the page of remapped by a copy, as programs do to get huge pages.
__attribute__((noinline, aligned(4096))) static void remapped(void) {
	report();
	KEEP_FRAME();
}

__attribute__((noinline)) static void unused(void) { KEEP_FRAME(); }

int main(int argc, char **argv) {
	if (!strcmp(argv[1], "deep")) {
		for (int depth = atoi(argv[2]);; depth++)
			descend(depth);
	} else if (!strcmp(argv[1], "library")) {
		report();
		void (*call)(void (*)(void)) = dlsym(dlopen(argv[2], RTLD_NOW), "library_call");
		call(report);
	} else if (!strcmp(argv[1], "signal")) {
		signal(SIGUSR1, handler);
		raise(SIGUSR1);
	} else if (!strcmp(argv[1], "jit")) {
		generated(-1);
	} else if (!strcmp(argv[1], "memfd")) {
		int fd = memfd_create("code", 0);
		if (!ftruncate(fd, 4096))
			generated(fd);
	} else if (!strcmp(argv[1], "remapped") || !strcmp(argv[1], "replaced")) {
		size_t size = getpagesize();
		void *copy = mmap(0, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		void *page = (void *)((size_t)remapped & -size);
		memcpy(copy, page, size);
		if (!strcmp(argv[1], "replaced")) // by code that differs, though not where it runs
			((char *)copy)[(char *)unused - (char *)page] ^= 1;
		__builtin___clear_cache(copy, (char *)copy + size);
		mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page);
		remapped();
	}
	return 0;
}
