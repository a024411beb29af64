// Fused loops must give the serial result when their arrays overlap in a way
// that each loop alone allows, and that is no fallback to serial code.
// RUN: %differential %s --parallel --at-least launches=5 --at-most launches=5
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
__attribute__((noinline)) void passes(int n, float *x, float *y, float *z, float *w) {
  NEST(FOR(i, 0, n) y[i] = x[i] + 1; FOR(i, 0, n) w[i] = 2 * z[i]);
}

int main(void) {
  int n = opaque(3000);
  float *x = random_f32(n), *y = random_f32(n + 1), *w = random_f32(n);
  passes(n, x, y, x, w);     // One launch.
  passes(n, w, y, y + 1, x); // Two.
  // The second loop needs a neighbour's result.
  NEST(FOR(i, 0, n) y[i] += x[i]; FOR(i, 0, n) w[i] += y[i + 1]);
  check_f32("x", x, n);
  check_f32("w", w, n);
}
