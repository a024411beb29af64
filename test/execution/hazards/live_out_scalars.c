// Scalars used after the loop must hold the last value assigned, or their old
// one if none was.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(10007), impossible = opaque(5000);
  int *x = random_ints(n, 1000), *y = random_ints(n, 1), *z = random_ints(n, 1);
  int i, last = -1, where = -2, what = -3, never = -4, held = -5;
  x[n - 1] = 500;

  enter_gpu();
  for (i = 1; i < n; i += 5) {
    last = x[i] * 3 + i;
    y[i] = last;
  }
  // This loop may be serial.
  for (int k = 0; k < n; ++k) {
    if (x[k] < 4)
      where = k, what = x[k] + y[k];
    if (x[k] > impossible)
      never = k;
  }
  // Assigned on some iterations and read on all, so it is not private.
  // This loop may be serial.
  for (int k = 0; k < n; ++k) {
    if (x[k] > 995)
      held = k;
    z[k] = held;
  }
  exit_gpu();

  printf("%d %d %d %d %d %d\n", i, last, where, what, never, held);
  check_bytes("y", y, n * sizeof *y);
  check_bytes("z", z, n * sizeof *z);
}
