// A table of coefficients has more entries than a kernel has arguments, so they
// stay in memory.
//
// RUN: %differential %s --parallel --levels=2

#include "check.h"
#include <offload.h>

#define TERM(k) +c[k] * x[i + (k) % 3]
#define FIVE(k) TERM(k) TERM(k + 1) TERM(k + 2) TERM(k + 3) TERM(k + 4)
#define TEN(k) FIVE(k) FIVE(k + 5)
#define FIFTY(k) TEN(k) TEN(k + 10) TEN(k + 20) TEN(k + 30) TEN(k + 40)

int main(void) {
  int n = opaque(3000);
  double *c = random_f64(150), *x = random_f64(n + 2), *y = random_f64(n);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    y[i] = 0 FIFTY(0) FIFTY(50) FIFTY(100);
  exit_gpu();
  check_f64("y", y, n);
}
