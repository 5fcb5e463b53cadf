// Loops that compilers turn into many kinds of vector and atomic instructions.
#include <stdint.h>

#define LOOP(name, T, U, body) \
  void name##_##T##_##U(T *restrict a, U *restrict b, T *restrict c, int *restrict at, int n) { \
    for (int i = 0; i < n; i++) body; \
  }
#define LOOPS(T, U) \
  LOOP(scale, T, U, a[i] = b[i] * 37 + c[i] / 3) \
  LOOP(pick, T, U, if (b[i] > 5) a[i] = c[i] < a[i] ? c[i] : b[i]) \
  LOOP(gather, T, U, a[i] = b[at[i]]) \
  LOOP(sum, T, U, *a += b[2 * i] * b[2 * i + 1])

LOOPS(float, double)
LOOPS(double, int32_t)
LOOPS(uint8_t, int16_t)
LOOPS(int64_t, float)

#define ATOMICS(T) \
  T atomics_##T(T *p, T v) { \
    __atomic_fetch_or(p, v, __ATOMIC_RELAXED); \
    __atomic_compare_exchange_n(p, &v, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED); \
    return __atomic_fetch_add(p, v, __ATOMIC_SEQ_CST) + __atomic_exchange_n(p, v, __ATOMIC_RELEASE); \
  }

ATOMICS(uint8_t)
ATOMICS(uint32_t)
ATOMICS(uint64_t)

uint64_t bits(uint64_t a, uint64_t b) { return (a << b) + (~a & b) + (a & (a - 1)) + __builtin_clzll(a); }
