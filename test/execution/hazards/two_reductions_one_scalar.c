// Several reductions feed one scalar that does not start at zero, so its old
// value must count exactly once.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(30011);
  int *a = random_ints(n, 1000), *b = random_ints(n, 1000);
  unsigned long long total = opaque(1000003), halfway;
  unsigned mixed = opaque(17);

  enter_gpu();
  for (int i = 0; i < n; ++i)
    total += a[i];
  for (int i = 0; i < n; ++i)
    total += b[i];
  halfway = total;
  for (int i = 0; i < n; ++i) {
    total += 3 * a[i];
    total -= b[i];
  }
  for (int i = 0; i < n; ++i)
    total ^= (unsigned long long)a[i] << (i & 31);
  // Two operators on one scalar in one loop are no reduction.
  // This loop may be serial.
  for (int i = 0; i < n; ++i) {
    mixed += a[i];
    mixed ^= b[i];
  }
  exit_gpu();

  printf("%llu %llu %u\n", halfway, total, mixed);
  check_bytes("total", &total, sizeof total);
}
