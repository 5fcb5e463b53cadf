#define INLINE inline __attribute__((always_inline))

extern volatile int sink;

namespace geometry {
template <class T> struct Square {
  T side;
  INLINE T area() const { return side * side + sink; }
  INLINE T volume() const { return area() * side - sink; }
};

// Both units have a copy of this, and the linker keeps one.
__attribute__((noinline)) inline int shared(int n) { return Square<int>{n}.volume(); }
} // namespace geometry

int other(int n);
