// A recursive filter down each column, with its state in scalars declared
// outside.
//
// RUN: %differential %s --parallel --at-most launches=4

#include <offload.h>

#include "check.h"

void filter(int height, int width, const float *in, float *out) {
  float previous, older;
  int x, y;
  enter_gpu();
  for (x = 0; x < width; ++x) {
    previous = older = 0;
    for (y = height - 1; y >= 0; --y) {
      out[y * width + x] =
          0.5f * in[y * width + x] + 0.3f * previous + 0.1f * older;
      older = previous;
      previous = out[y * width + x];
    }
  }
  exit_gpu();
  check_f32("previous", &previous, 1);
}

int main(void) {
  int height = opaque(200), width = opaque(515);
  float *out = random_f32(height * width);
  filter(height, width, random_f32(height * width), out);
  check_f32("out", out, height * width);
}
