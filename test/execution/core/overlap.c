// Arrays that overlap at run time make the loop a recurrence: the guard must
// notice.
//
// RUN: %differential %s --launched --serial overlapping-arrays

#include <offload.h>

#include "check.h"

void smooth(double *out, const double *in, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] = 0.5 * in[i] + 1.0;
  exit_gpu();
}

int main(void) {
  int n = opaque(40000);
  double *a = random_f64(n + 1), *b = random_f64(n);
  smooth(b, a, n);
  smooth(a + 1, a, n);
  check_f64("a", a, n + 1);
  check_f64("b", b, n);
}
