// A serial loop in a thread is unrolled, and its loads come first.
// RUN: %differential %s --parallel --levels 2
// RUN: cat %t.d/O2/temps/*.ptx | FileCheck %s
// CHECK: ld.global
// CHECK-NOT: st.global
// CHECK-COUNT-7: ld.global
// CHECK-COUNT-8: st.global
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
__attribute__((noinline)) void sweep(int n, double *a, double *p) {
  NEST(FOR(i, 0, n) { double run = 0; FOR(j, 0, n) p[j * n + i] = run = a[j * n + i] / (2 + run); });
}

int main(void) {
  int n = opaque(45);
  double *a = random_f64(n * n), *p = random_f64(n * n);
  sweep(n, a, p);
  sweep(n, a, a);
  check_f64("a", a, n * n);
  check_f64("p", p, n * n);
}
