// Waits in known ways, and prints how many nanoseconds each function took by its own clock.
// The argument scales the sleep, in milliseconds.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#define KEPT __attribute__((noinline))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static long now(clockid_t clock) {
	struct timespec t;
	clock_gettime(clock, &t);
	return t.tv_sec * 1000000000 + t.tv_nsec;
}

KEPT long sleeps_often(void) {
	long start = now(CLOCK_MONOTONIC);
	for (int i = 0; i < 20; i++) usleep(3000);
	return now(CLOCK_MONOTONIC) - start;
}

KEPT long sleeps_with_lock(int ms) {
	long start = now(CLOCK_MONOTONIC);
	usleep(ms * 1000);
	return now(CLOCK_MONOTONIC) - start;
}

KEPT long waits_for_lock(void) {
	long start = now(CLOCK_MONOTONIC);
	pthread_mutex_lock(&lock);
	return now(CLOCK_MONOTONIC) - start;
}

static void *contender(void *unused) {
	pthread_setname_np(pthread_self(), "contender");
	printf("waits_for_lock %ld\n", waits_for_lock());
	return unused;
}

KEPT void spins(void) {
	for (long start = now(CLOCK_THREAD_CPUTIME_ID); now(CLOCK_THREAD_CPUTIME_ID) - start < 40000000;)
		for (volatile int i = 0; i < 100000; i++) {}
}

int main(int argc, char **argv) {
	pthread_t thread;
	long start = now(CLOCK_MONOTONIC);
	pthread_mutex_lock(&lock);
	pthread_create(&thread, 0, contender, 0);
	printf("sleeps_often %ld\n", sleeps_often());
	printf("sleeps_with_lock %ld\n", sleeps_with_lock(atoi(argv[1])));
	pthread_mutex_unlock(&lock);
	spins();
	pthread_join(thread, 0);
	printf("main %ld\n", now(CLOCK_MONOTONIC) - start);
}
