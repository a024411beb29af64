// The tests of UBSan and _FORTIFY_SOURCE leave sums, stencils and copies
// parallel.
//
// RUN: %differential %s --parallel --flags=-fsanitize=undefined
// RUN: %differential %s --parallel --levels 2 --flags=-D_FORTIFY_SOURCE=2

#include "check.h"
#include <offload.h>
#include <string.h>

int main(void) {
  int n = opaque(100), *a = random_ints(n * n, 100), *b = random_ints(n * n, 1);
  int sum = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    memcpy(b + i * n, a + i * n, n * sizeof *a);
  for (int i = 1; i < n * n - 1; ++i)
    a[i] = b[i - 1] + b[i + 1];
  for (int i = 0; i < n * n; ++i)
    sum += a[i];
  exit_gpu();
  printf("%d\n", sum);
}
