// One loop is parallel or not according to a distance that changes from call to
// call.
//
// RUN: %differential %s --launched --serial dependence-at-these-sizes

#include "check.h"
#include <offload.h>

static void stir(unsigned *a, int n, int distance) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i + distance] = (a[i] ^ a[i] >> 7) * 2654435761u + i;
  exit_gpu();
}

int main(void) {
  int n = opaque(8000);
  // The harmless distances come first, so that a remembered verdict is wrong for the rest.
  int distances[] = {n, 0, -n, n - 1, 1 - n, 1, -1, 32, 257, n};
  for (int k = 0; k < 10; ++k) {
    unsigned *a = (unsigned *)random_ints(3 * n, 1 << 30);
    stir(a + n, n, opaque(distances[k]));
    check_bytes("a", a, 3 * n * sizeof *a);
    free(a);
  }
}
