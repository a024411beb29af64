// Each column fills a shared scratch vector from its own earlier elements.
//
// RUN: %differential %s --parallel --at-most launches=6

#include <offload.h>

#include "check.h"

void settle(int columns, int levels, double *water, double *above) {
  enter_gpu();
  for (int c = 0; c < columns; ++c) {
    double *column = water + c * levels;
    above[0] = 0;
    for (int k = 1; k < levels; ++k)
      above[k] = above[k - 1] / (1 + above[k - 1]) + column[k - 1];
    for (int k = 0; k < levels; ++k)
      column[k] += above[levels - 1 - k];
  }
  exit_gpu();
}

int main(void) {
  int columns = opaque(2100), levels = opaque(33);
  double *water = random_f64(columns * levels), *above = random_f64(levels);
  settle(columns, levels, water, above);
  check_f64("water", water, columns * levels);
  check_f64("above", above, levels);
}
