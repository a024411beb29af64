// OFFLOAD_VERIFY must apply its tolerance to floats that the loop first clears
// with memset, not compare their bytes.
//
// RUN: %differential %s --parallel --at-most mismatches=0 --tolerance 1e-4 \
// RUN:   --env OFFLOAD_VERIFY=1

#include <math.h>
#include <offload.h>
#include <string.h>

#include "check.h"

int main(void) {
  int groups = opaque(300), members = opaque(20), width = opaque(16);
  float *score = random_f32(groups * members),
        *value = random_f32(members * width), *mix = random_f32(groups * width);
  enter_gpu();
  for (int g = 0; g < groups; ++g) {
    memset(mix + g * width, 0, width * sizeof *mix);
    for (int m = 0; m < members; ++m)
      for (int k = 0; k < width; ++k)
        mix[g * width + k] +=
            expf(score[g * members + m]) * value[m * width + k];
  }
  exit_gpu();
  check_f32("mix", mix, groups * width);
}
