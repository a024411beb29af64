// A forced-inline helper has a whole region of its own, and is called from
// another region.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

static inline __attribute__((always_inline)) void scale(int *a, int n, int by) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] *= by;
  exit_gpu();
}

int main(void) {
  int n = opaque(5000), *a = random_ints(n, 100);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] = i;
  scale(a, n, 3);
  exit_gpu();
  printf("%d\n", a[n - 1]);
  return a[n - 1] != 3 * (n - 1);
}
