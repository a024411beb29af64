// Weights stored as _Float16, summed in float.
//
// RUN: %differential %s --parallel --tolerance 1e-4

#include <offload.h>

#include "check.h"

int main(void) {
  int rows = opaque(600), columns = opaque(128);
  _Float16 *weight = malloc(rows * columns * sizeof *weight);
  for (int i = 0; i < rows * columns; ++i)
    weight[i] = (float)random_unit();
  float *in = random_f32(columns), *out = random_f32(rows);
  enter_gpu();
  for (int r = 0; r < rows; ++r) {
    float total = 0;
    for (int c = 0; c < columns; ++c)
      total += (float)weight[r * columns + c] * in[c];
    out[r] = total;
  }
  exit_gpu();
  check_f32("out", out, rows);
}
