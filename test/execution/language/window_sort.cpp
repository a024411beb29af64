// A median filter that sorts each pixel's nine neighbours with std::sort.
//
// RUN: %differential %s --parallel --at-most launches=4

#include <algorithm>
#include <array>
#include <offload.h>

#include "check.h"

int main() {
  const int side = opaque(50);
  float *noisy = random_f32(side * side), *clean = random_f32(side * side);
  enter_gpu();
  for (int y = 1; y < side - 1; ++y)
    for (int x = 1; x < side - 1; ++x) {
      std::array<float, 9> around;
      for (int k = 0; k < 9; ++k)
        around[k] = noisy[(y + k / 3 - 1) * side + x + k % 3 - 1];
      std::sort(around.begin(), around.end());
      clean[y * side + x] = around[4];
    }
  exit_gpu();
  check_f32("clean", clean, side * side);
}
