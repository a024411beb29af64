// Strict mode does not fuse on any device, whatever flags the instructions
// carry.
//
// RUN: %differential %s --parallel \
// RUN:   --flags='-ffp-contract=fast' \
// RUN:   --plugin-flags='-mllvm -offload-fp=strict'

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(10000);
  double *a = random_f64(n), *b = random_f64(n), *c = random_f64(n);
  for (int i = 0; i < n; ++i)
    a[i] /= 3, b[i] /= 7, c[i] = -a[i] * b[i];
  enter_gpu();
  for (int i = 0; i < n; ++i)
    c[i] = a[i] * b[i] + c[i];
  exit_gpu();
  check_bytes("c", c, n * sizeof *c);
}
