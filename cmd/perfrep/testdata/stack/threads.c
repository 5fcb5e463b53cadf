// A process to take stacks from. It gets into the state that its argument names,
// prints a line, and stays there.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALLED __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

volatile int sink;
static pthread_barrier_t started;

CALLED void rest(void) { while (sink >= 0) pause(); }
INLINED void inner(void) { rest(); sink++; }
INLINED void outer(void) { inner(); sink++; }
CALLED void work(void) { outer(); sink++; }
CALLED void ready(void) { puts("ready"); fflush(stdout); }

CALLED void descend(int depth) {
	volatile char pad[4000];
	pad[0] = 1;
	if (depth > 0) descend(depth - 1); else { ready(); work(); }
	sink += pad[0];
}

static void *worker(void *name) {
	prctl(PR_SET_NAME, name);
	pthread_barrier_wait(&started);
	work();
	return NULL;
}

static void start_workers(int count) {
	pthread_t thread;
	pthread_barrier_init(&started, NULL, count + 1);
	while (count--) pthread_create(&thread, NULL, worker, "odd\n\033name");
	pthread_barrier_wait(&started);
}

static void handler(int signal) { ready(); work(); sink += signal; }
static void *nothing(void *arg) { return arg; }

static void *churn(void *arg) {
	for (pthread_t thread;; pthread_join(thread, NULL)) pthread_create(&thread, NULL, nothing, NULL);
	return arg;
}

static __thread volatile int taken;
static void take(int signal) { taken = signal; }

// Sends itself signals without end, and exits if one doesn't arrive.
static void *signal_self(void *arg) {
	for (;;) {
		taken = 0;
		syscall(SYS_tgkill, getpid(), gettid(), SIGUSR1);
		if (!taken) _exit(9);
	}
	return arg;
}

int main(int argc, char **argv) {
	pthread_t thread;
	const char *mode = argc > 1 ? argv[1] : "";
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); // under Yama, only an ancestor could trace it
	if (!strcmp(mode, "deep")) descend(400);
	if (!strcmp(mode, "altstack")) {
		sigaltstack(&(stack_t){.ss_sp = malloc(65536), .ss_size = 65536}, NULL);
		sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
		raise(SIGUSR1);
	}
	start_workers(!strcmp(mode, "many") ? 200 : 2);
	if (!strcmp(mode, "churn")) pthread_create(&thread, NULL, churn, NULL);
	if (!strcmp(mode, "signals")) {
		signal(SIGUSR1, take);
		pthread_create(&thread, NULL, signal_self, NULL);
	}
	if (!strcmp(mode, "vfork") && vfork() == 0) { // the parent can't be woken until input ends
		char byte;
		ready();
		_exit(read(0, &byte, 1));
	}
	ready();
	if (!strcmp(mode, "leaderless")) pthread_exit(NULL);
	work();
	return sink;
}
