// `x = a * x + b` in its common spellings. Each is a scan.
//
// RUN: %differential %s --parallel --at-most launches=12 --tolerance 1e-4

#include "check.h"
#include <math.h>
#include <offload.h>

int main(void) {
  int n = opaque(9001), *digit = random_ints(n, 10);
  unsigned *drawn = calloc(n, sizeof *drawn);
  double *x = random_f64(n), *total = random_f64(n);
  float *level = random_f32(n), *decayed = random_f32(n);

  uint64_t hash = 5381;
  unsigned seed = 1;
  unsigned char small = 3;
  int alternating = 0;
  double value = 0, run = 0, capital = 100;
  float left = 1e30f;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    hash = (hash << 5) + hash + digit[i];
  for (int i = 0; i < n; ++i)
    drawn[i] = (seed = seed * 1664525u + 1013904223u) >> 8;
  for (int i = 0; i < n; ++i) {
    if (digit[i] & 1)
      small = small * 7 + digit[i];
    alternating = digit[i] - alternating;
  }
  for (int i = 0; i < n / 9; ++i)
    for (int j = 0; j < digit[i]; ++j)
      hash = hash * 31 + digit[i + j];
  for (int i = n - 1; i >= 0; --i) // Horner's rule.
    value = value * 0.999 + x[i];
  for (int i = 0; i < n; ++i) { // A sum that starts again.
    if (digit[i] == 0)
      run = 0;
    total[i] = run += x[i];
  }
  for (int i = 0; i < n; ++i)
    capital += capital * 0.01 * x[i] + 1;
  for (int i = 1; i < n; ++i) // In double, though it is stored as float.
    level[i] = level[i - 1] + 0.1 * (level[i] - level[i - 1]);
  // The product of the factors underflows long before the value does.
  for (int i = 0; i < 200; ++i)
    decayed[i] = logf(left = left * 0.5f - 0 * level[i]);
  exit_gpu();

  printf("%llu %u %d %d\n", (unsigned long long)hash, seed, small, alternating);
  check_bytes("drawn", drawn, n * sizeof *drawn);
  check_f64("value", &value, 1);
  check_f64("capital", &capital, 1);
  check_f64("total", total, n);
  check_f32("level", level, n);
  check_f32("decayed", decayed, n);
}
