// C99 loops have the same metadata as OpenMP's. The user's promise is believed,
// and `omp simd` is not, however it is spelled.
//
// RUN: %differential %s --parallel --flags='-std=c99 -fopenmp-simd -Wno-pass-failed'

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(300), *a = random_ints(n * n + 2, 1000),
      *start = random_ints(n + 1, 1);
  for (int i = 0; i <= n; ++i)
    start[i] = i * n;
  enter_gpu();
#pragma omp simd collapse(2)    // may be serial
  for (int i = 0; i < n; ++i)   // may be serial
    for (int j = 0; j < n; ++j) // may be serial
      a[i * n + j] = a[i * n + j + 1] + 1;
#pragma omp simd                       // may be serial
  for (int *p = a; p < a + n * n; ++p) // may be serial
    *p = p[2] ^ 5;
#pragma clang loop vectorize(assume_safety)
  for (int s = 0; s < n; ++s)
    for (int i = start[s] + 1; i < start[s + 1]; ++i)
      a[i] = (a[i] + a[i - 1]) / 2;
  exit_gpu();
  check_bytes("a", a, n * n * sizeof *a);
}
