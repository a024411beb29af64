// The loop's bound, and then a scalar operand, is an element of the array that
// the loop writes.
//
// RUN: %differential %s --launched --serial overlapping-arrays

#include "check.h"
#include <offload.h>

static int fill(int *a, const int *count) {
  int i;
  enter_gpu();
  for (i = 0; i < *count; ++i)
    a[i] = 5000 + i % 7;
  exit_gpu();
  return i;
}

static void subtract(int *a, const int *amount, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] -= *amount;
  exit_gpu();
}

int main(void) {
  int n = opaque(9000), at = opaque(2500);
  int *apart = random_ints(n, 100), *shrinks = random_ints(n, 100),
      *grows = random_ints(n, 100);
  shrinks[at] = n;
  grows[at] = at + 10;
  printf("%d\n", fill(apart, &n));
  printf("%d\n", fill(shrinks, &shrinks[at]));
  printf("%d\n", fill(grows, &grows[at]));
  subtract(shrinks, &at, n);
  subtract(apart, &apart[at], n);
  check_bytes("apart", apart, n * sizeof *apart);
  check_bytes("shrinks", shrinks, n * sizeof *shrinks);
  check_bytes("grows", grows, n * sizeof *grows);
}
