// A switch with many neighbouring cases, which a back end may turn into a table
// of jumps.
//
// RUN: %differential %s --parallel --levels 2

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(5000), *kind = random_ints(n, 7);
  int *a = random_ints(n, 100), *b = random_ints(n, 100);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    switch (kind[i]) {
    case 0:
      a[i] += b[i];
      break;
    case 1:
      b[i] /= a[i] + 1;
      break;
    case 2:
      a[i] *= 3, b[i] -= 1;
      break;
    case 3:
      b[i] = a[i] % (b[i] + 1);
      break;
    case 4:
      kind[i] = a[i] ^ b[i];
      break;
    case 5:
      a[i] = i, kind[i] = 0;
      break;
    }
  exit_gpu();
  check_bytes("kind", kind, n * sizeof *kind);
  check_bytes("a", a, n * sizeof *a);
  check_bytes("b", b, n * sizeof *b);
}
