#include "shapes.h"

#define TEN(x) x x x x x x x x x x

#ifdef UNUSED
// Discarded, and so described at address 0, but long enough to reach live code from there.
int unused(int n) {
  TEN(TEN(TEN(n += geometry::Square<int>{n}.area();)))
  return n;
}
#endif

int other(int n) { return geometry::Square<long>{n}.volume() + geometry::shared(n + 1); }
