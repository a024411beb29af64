// A linear recurrence whose parts overflow or cancel, though the serial loop
// does neither, runs serially. The same loop with tame data is a scan.
//
// RUN: %differential %s --launched --serial order-sensitive-value

#include "check.h"
#include <math.h>
#include <offload.h>

static void run(int n, double first, double factor, double term) {
  double *a = random_f64(n), *x = random_f64(n), value = first;
  for (int i = 0; i < n; ++i)
    a[i] = factor;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    x[i] = value = a[i] * value + term;
  exit_gpu();
  printf("%.6g %.6g %.6g\n", x[n / 2], x[n - 2], value);
}

int main(void) {
  run(opaque(5000), 1, 0.5, 3);
  run(opaque(300), 1, 2, -1);    // It stays at one.
  run(opaque(5000), 1, 2, -1);   // And its parts overflow.
  run(opaque(5000), 0, 1e10, 0); // It stays at zero.
  run(opaque(5000), INFINITY, 0.5, 1);
}
