// Two inputs go up, one output comes down, and nothing else moves.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=804096 \
// RUN:   --at-most bytes_from_device=404096

#include <offload.h>

#include "check.h"

void add(const float *a, const float *b, float *c, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    c[i] = a[i] + b[i];
  exit_gpu();
}

int main(void) {
  int n = opaque(100000);
  float *a = random_f32(n), *b = random_f32(n), *c = random_f32(n + 8);
  add(a, b, c, n);
  check_f32("c", c, n + 8);
}
