// `omp simd` allows a read of what a later iteration writes. Threads do not,
// unless they read a copy.
//
// RUN: %differential %s --parallel \
// RUN:   --flags='-fopenmp-simd'

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(400000), *a = random_ints(n + 1, 1000);
  enter_gpu();
#pragma omp simd
  for (int i = 0; i < n; ++i)
    a[i] = a[i + 1] + 1;
  exit_gpu();
  check_bytes("a", a, n * sizeof *a);
}
