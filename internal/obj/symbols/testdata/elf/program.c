#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int counter = 1;
char zeroed[1 << 20];
__thread int per_thread = 2;

static __attribute__((noinline)) size_t measure(const char *text) { return strlen(text) + per_thread; }

int main(int argc, char **argv) {
	char *copy = malloc(measure(argv[0]));
	puts(strcpy(copy, argv[0]));
	free(copy);
	return zeroed[argc] + counter++;
}
