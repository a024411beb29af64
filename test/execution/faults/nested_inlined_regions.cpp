// Forced-inline helpers with scope guards call each other, from inside and from
// outside a region.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

[[gnu::always_inline]] inline void offload_shift(int *a, int n, int by) {
  offload::region region;
  if (!by)
    return;
  for (int i = 0; i < n; ++i)
    a[i] += by;
}

[[gnu::always_inline]] inline void twice_then_shift(int *a, int n) {
  offload::region region;
  for (int i = 0; i < n; ++i)
    a[i] *= 2;
  offload_shift(a, n, 1);
}

static void without_a_region(int *a, int n) {
  twice_then_shift(a, n);
  offload_shift(a, n, 2);
}

int main() {
  int n = opaque(5000), *a = random_ints(n, 100);
  without_a_region(a, n);
  twice_then_shift(a, n);
  enter_gpu();
  twice_then_shift(a, n);
  exit_gpu();
  check_bytes("a", a, n * sizeof *a);
}
