// Counts and weighted sums into bins chosen by the data.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

void bin(const uint8_t *level, const double *weight, int n, unsigned *counts,
         double *sums) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    ++counts[level[i]];
    sums[level[i] / 16] += weight[i];
  }
  exit_gpu();
}

int main(void) {
  int n = opaque(200000);
  unsigned counts[256] = {0};
  double sums[16] = {1};
  bin((uint8_t *)random_ints(n / 4, 1 << 30), random_f64(n), n, counts, sums);
  check_bytes("counts", counts, sizeof counts);
  check_f64("sums", sums, 16);
}
