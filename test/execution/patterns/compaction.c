// Keeps the elements that pass a test, in order, in an output that is only just
// long enough.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

int keep_large(const double *in, int n, double *out) {
  int kept = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    if (in[i] > 0.9)
      out[kept++] = in[i];
  exit_gpu();
  return kept;
}

int main(void) {
  int n = opaque(200000), room = n / 8;
  double *in = random_f64(n), *out = random_f64(room),
         *neighbour = random_f64(room);
  printf("%d\n", keep_large(in, n, out));
  check_f64("out", out, room);
  check_f64("neighbour", neighbour, room);
}
