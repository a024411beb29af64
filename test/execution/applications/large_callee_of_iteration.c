// A function with too many loops to inline everywhere is still part of the
// kernel of a parallel loop that calls it. From a serial loop it launches its
// own kernels, until they prove too small.
//
// RUN: %differential %s --launched --at-most launches=120 \
// RUN:   --at-least max_work_items=3000

#include "check.h"
#include <offload.h>

static void polish(int *row, int n) {
  for (int i = 0; i < n; ++i)
    row[i] += i;
  for (int i = 0; i < n; ++i)
    row[i] %= 97;
  for (int i = 0; i < n; ++i)
    row[i] *= 3;
}

int main(void) {
  int rows = opaque(3000), n = opaque(8), *a = random_ints(rows * n, 100);
  enter_gpu();
  for (int r = 0; r < rows; ++r)
    polish(a + r * n, n);
  for (int r = 1; r < rows; ++r) {
    a[r * n] = a[r * n - 1] + opaque(1);
    polish(a + r * n, n);
  }
  exit_gpu();
  check_bytes("a", a, rows * n * sizeof *a);
}
