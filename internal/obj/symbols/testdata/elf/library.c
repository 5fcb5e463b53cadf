// Needs no C library, so it builds for any machine.
int alpha(int), beta(int), delta(int);

int table[4] = {1};

static __attribute__((noinline)) int twice(int x) { return x * 2 + table[x & 3]; }

#ifdef IFUNC
static void *pick(void) { return twice; }
__attribute__((visibility("hidden"), ifunc("pick"))) int chosen(int);
#else
#define chosen twice
#endif

int call(int x) { return alpha(x) + beta(x) + delta(x) + chosen(x); }
