#include "shapes.h"

volatile int sink;

namespace outer {
namespace {
struct Counter {
  INLINE void bump(int by) { sink = sink + by; }
};
} // namespace

static INLINE void twice(int n) {
  Counter c;
  c.bump(n);
  c.bump(n * 3);
}
} // namespace outer

__attribute__((cold, noinline)) void complain(int n) { sink = -n; }

int main(int argc, char **) {
  auto called = [](int n) __attribute__((noinline)) { outer::twice(n); };
  for (int i = 0; i < argc; i++) {
    if (sink == 12345) { // goes to main.cold
      complain(i);
      outer::twice(i);
      complain(argc);
    }
    called(geometry::shared(i) + other(i));
  }
}
