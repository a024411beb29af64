// Several reductions in one loop, each starting from a live value; only scalars
// come back.
//
// RUN: %differential %s --parallel --at-most bytes_from_device=65536

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(120001);
  double *x = random_f64(n), *y = random_f64(n);
  int *k = random_ints(n, 1 << 20);
  double dot = 3.0, peak = -1.0;
  long above = 7;
  int least = 1 << 30, bits = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    dot += x[i] * y[i];
    if (x[i] > peak)
      peak = x[i];
    if (y[i] > 0.75)
      ++above;
    least = k[i] < least ? k[i] : least;
    bits ^= k[i];
  }
  exit_gpu();
  check_f64("dot", &dot, 1);
  check_f64("peak", &peak, 1);
  printf("%ld %d %d\n", above, least, bits);
}
