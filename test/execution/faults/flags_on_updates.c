// Threads start their part of a sum, or a bin, from the identity. The flags that
// rule out NaN, infinity and wrapping hold only of the serial order.
//
// RUN: %differential %s --parallel --flags=-ffinite-math-only

#include "check.h"
#include <limits.h>
#include <math.h>
#include <offload.h>

int main(void) {
  int n = opaque(100000), *bin = random_ints(n, 50), *step = random_ints(n, 1);
  float *x = random_f32(n), most[50], least[50], *running = random_f32(n);
  for (int k = 0; k < 50; ++k)
    most[k] = -5, least[k] = 5;
  for (int i = 0; i < n; ++i)
    step[i] = i > n - 4 ? 1 << 30 : 0;
  int level = opaque(INT_MIN);
  long *levels = malloc(n * sizeof *levels);
  float low = 2, high = -2;

  enter_gpu();
  for (int i = 0; i < n; ++i)
    most[bin[i]] = fmaxf(most[bin[i]], x[i]);
  for (int i = 0; i < n; ++i)
    if (x[i] < least[bin[i]])
      least[bin[i]] = x[i];
  for (int i = 0; i < n; ++i)
    low = fminf(low, x[i]);
  for (int i = 0; i < n; ++i)
    running[i] = high = fmaxf(high, x[i]);
  for (int i = 0; i < n; ++i)
    levels[i] = level += step[i];
  exit_gpu();

  check_bytes("most", most, sizeof most);
  check_bytes("least", least, sizeof least);
  check_bytes("running", running, n * sizeof *running);
  check_bytes("levels", levels, n * sizeof *levels);
  printf("%a %d\n", low, level);
}
