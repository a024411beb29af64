// A scalar that the region may or may not assign is both an input and an
// output.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

int fill(int *a, int n, int *last) {
  int value = 1, i;
  enter_gpu();
  if (n > 5000)
    value = 2;
  for (i = 0; i < n; ++i)
    a[i] = value * i;
  exit_gpu();
  *last = i;
  return value;
}

int main(void) {
  int *a = random_ints(20000, 9), last;
  for (int n = opaque(20000); n > 1000; n /= 5) {
    int value = fill(a, n, &last);
    printf("%d %d\n", value, last);
    check_bytes("a", a, 20000 * sizeof *a);
  }
}
