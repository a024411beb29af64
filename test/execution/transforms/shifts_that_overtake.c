// A snapshot is wrong where a store reaches what a later iteration reads: when
// rows overlap, and when a compaction writes more than it has read.
//
// RUN: %differential %s --launched --serial overlapping-rows \
// RUN:   --serial conflicting-iterations

#include "check.h"
#include <offload.h>

static void shift(int n, int pitch) {
  int *a = random_ints((n + 1) * n, 100), sum = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n - 1; ++j)
      sum += a[i * pitch + j] =
          a[i * pitch + j + 1] + a[(i + 1) * pitch + j] % 7;
  exit_gpu();
  printf("%d\n", sum);
  check_bytes("a", a, (n + 1) * n * sizeof *a);
}

static void compact(int n, int count) {
  int *x = random_ints(2 * n, 100);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    if (x[i] % 3)
      x[count++] = x[i] / 2;
  exit_gpu();
  printf("%d\n", count);
  check_bytes("x", x, 2 * n * sizeof *x);
}

int main(void) {
  shift(opaque(40), opaque(40));
  shift(opaque(40), opaque(25));
  compact(opaque(3000), opaque(0));
  compact(opaque(3000), opaque(50));
}
