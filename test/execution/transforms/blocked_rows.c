// A product that takes four rows at a time into a small array, sized by a
// `const int` and so of variable length in C. Both outer loops are parallel:
// one launch will do.
//
// RUN: %differential %s --parallel --tolerance 1e-4 --at-most launches=2

#include <offload.h>

#include "check.h"

int main(void) {
  int rows = opaque(64), inner = opaque(96), columns = opaque(256);
  float *left = random_f32(rows * inner), *right = random_f32(columns * inner),
        *out = random_f32(rows * columns);
  const int block = 4;
  enter_gpu();
  for (int top = 0; top < rows; top += block)
    for (int c = 0; c < columns; ++c) {
      float part[block];
      for (int r = 0; r < block; ++r)
        part[r] = 0;
      for (int k = 0; k < inner; ++k)
        for (int r = 0; r < block; ++r)
          part[r] += left[(top + r) * inner + k] * right[c * inner + k];
      for (int r = 0; r < block; ++r)
        out[(top + r) * columns + c] = part[r];
    }
  exit_gpu();
  check_f32("out", out, rows * columns);
}
