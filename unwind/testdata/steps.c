// Each instruction of this program is a test: see steps_linux_test.go.
#include <signal.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

volatile int sink = 3;
static char other_stack[1 << 16];

APART int leaf(int n) { return sink + n; }

APART int recursive(int n) { return n ? sink = recursive(n - 1) * leaf(n) : 1; }

APART int many_registers(int n) {
  int a = leaf(n), b = leaf(a), c = leaf(b), d = leaf(c), e = leaf(d), f = leaf(e), g = leaf(f);
  return recursive(2) + a * b + c * d + e * f + g * sink;
}

APART int variable_frame(int n) {
  volatile char local[n];
  local[0] = 1;
  return many_registers(local[0]) + local[0];
}

APART int large_frame(int n) {
  volatile char local[70000];
  local[n] = 1;
  return variable_frame(n) + local[n];
}

APART int compare(const void *a, const void *b) { return leaf(*(const int *)a) - leaf(*(const int *)b); }

APART void handler(int number) { sink = many_registers(number); }

int main(void) {
  int numbers[] = {3, 1, 2};
  qsort(numbers, 3, sizeof *numbers, compare);
  large_frame(5);

  stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof other_stack};
  struct sigaction action = {.sa_handler = handler};
  sigaltstack(&stack, 0);
  sigaction(SIGUSR1, &action, 0);
  raise(SIGUSR1);
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, 0);
  raise(SIGUSR1);
  return 0;
}
