// The loops over pairs are refused, and the loops over axes are units of three
// iterations. They are neither launched nor offered to the runtime for long.
//
// RUN: %differential %s --launched --serial any --at-most launches=60
// RUN: %offload-cxx -O2 %s -o %t
// RUN: env OFFLOAD_DEVICE=auto OFFLOAD_REPORT=%t.json %t
// RUN: %python %S/Inputs/tries.py %t.json 10000

#include "check.h"
#include <offload.h>
#include <vector>

int main() {
  int n = opaque(400), axes = opaque(3);
  double *start = random_f64(n * axes);
  std::vector<double> at(start, start + n * axes), force(n * axes), apart(axes);
  unsigned state = 1;
  enter_gpu();
  for (int step = 0; step < 3; ++step) {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < i; ++j) {
        state = state * 69069 + 1;
        double square = 0;
        for (int d = 0; d < axes; ++d) {
          apart[d] = at[i * axes + d] - at[j * axes + d];
          square += apart[d] * apart[d];
        }
        if (square < 0.3)
          for (int d = 0; d < axes; ++d) {
            force[i * axes + d] += apart[d] * (state >> 30);
            force[j * axes + d] -= apart[d];
          }
      }
    for (int k = 0; k < n * axes; ++k)
      at[k] += 1e-4 * force[k];
  }
  exit_gpu();
  check_f64("at", at.data(), at.size());
}
