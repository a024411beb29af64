// -offload-regions makes regions of functions that have no markers.
//
// RUN: %differential %s --parallel --levels=2 \
// RUN:   --plugin-flags='-mllvm -offload-regions=absent,grid::relax' --at-least calls=3
// RUN: %differential %s --launched --levels=0 \
// RUN:   --plugin-flags='-mllvm -offload-regions=main,grid::relax' --at-most calls=1

#include "check.h"

namespace grid {
int relax(int *a, int n) {
  if (n < 2)
    return 0;
  for (int i = 0; i < n; ++i)
    a[i] = a[i] * 3 % 101;
  return a[1];
}
} // namespace grid

int main() {
  int n = opaque(5000), *a = random_ints(n, 100);
  for (int step = 0; step < 3; ++step)
    printf("%d\n", grid::relax(a, n));
  check_bytes("a", a, n * sizeof *a);
}
