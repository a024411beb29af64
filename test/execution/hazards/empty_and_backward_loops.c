// Strides are negative or zero, and trip counts are zero or negative while the
// pointers are null.
//
// RUN: %differential %s --launched

#include "check.h"
#include <limits.h>
#include <offload.h>

static int add_scaled(int *to, int stride, const int *from, const int *scale,
                      int n) {
  int i;
  enter_gpu();
  for (i = 0; i < n; ++i)
    to[i * stride] += from[n - 1 - i] * *scale;
  exit_gpu();
  return i;
}

static void sum_rows(int *sums, const int *m, int rows, int columns) {
  enter_gpu();
  for (int i = rows - 1; i >= 0; i -= 3) {
    sums[i] = i;
    for (int j = columns; j > 0; --j)
      sums[i] += m[i * columns + j - 1];
  }
  exit_gpu();
}

int main(void) {
  int n = opaque(7001), scale = opaque(3), empty[] = {0, -1, -5000, INT_MIN};
  int *to = random_ints(3 * n, 100), *from = random_ints(n, 100),
      *sums = random_ints(n, 100);
  for (int k = 0; k < 4; ++k)
    printf("%d\n", add_scaled(NULL, opaque(1), NULL, NULL, opaque(empty[k])));
  printf("%d\n", add_scaled(to + 3 * (n - 1), opaque(-3), from, &scale, n));
  printf("%d\n", add_scaled(to + 1, opaque(0), from, &scale, n));
  sum_rows(sums, to, n, opaque(3));
  sum_rows(sums, NULL, n - 1, opaque(0));
  sum_rows(sums, NULL, n - 2, opaque(-4));
  check_bytes("to", to, 3 * n * sizeof *to);
  check_bytes("sums", sums, n * sizeof *sums);
}
