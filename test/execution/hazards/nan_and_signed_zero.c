// Each way to write a minimum or maximum treats NaN, infinity and the two zeros
// differently.
//
// RUN: %differential %s --launched

#include "check.h"
#include <math.h>
#include <offload.h>

int main(void) {
  int n = opaque(12000), where = -1;
  double *x = random_f64(n), *zeros = random_f64(n), *lowest = random_f64(n),
         *clamped = random_f64(n);
  for (int i = 0; i < n; ++i)
    zeros[i] = i == 0 || i == n - 2 ? 0.0 : -0.0, lowest[i] = -INFINITY;
  for (int i = 0; i < n - 500; i += 64)
    x[i] = NAN;
  x[65] = -INFINITY, x[129] = INFINITY, x[130] = -0.0, x[7000] = -INFINITY;
  double skips = 2, restarts = 2, sticks = NAN, library = NAN, first = 1,
         last = 1, top = -INFINITY, sum = -0.0;

  enter_gpu();
  for (int i = 0; i < n; ++i)
    if (x[i] < skips)
      skips = x[i], where = i;
  for (int i = 0; i < n; ++i)
    restarts = restarts < x[i] ? restarts : x[i];
  for (int i = 0; i < n; ++i)
    sticks = x[i] > sticks ? x[i] : sticks;
  for (int i = 0; i < n; ++i)
    library = fmax(library, x[i]);
  for (int i = 0; i < n; ++i)
    first = zeros[i] < first ? zeros[i] : first;
  for (int i = 0; i < n - 1; ++i)
    last = zeros[i] <= last ? zeros[i] : last;
  for (int i = 0; i < n; ++i)
    top = lowest[i] > top ? lowest[i] : top;
  for (int i = 1; i < n - 2; ++i)
    sum += zeros[i];
  for (int i = 0; i < n; ++i)
    clamped[i] = x[i] < 0 ? 0 : x[i];
  exit_gpu();

  double exact[] = {skips, restarts, library, first,
                    last,  top,      sum,     clamped[130]};
  printf("%d %d\n", where, isnan(sticks) != 0);
  check_bytes("exact", exact, sizeof exact);
  check_f64("clamped", clamped, n);
}
