// The markers stand around calls whose loops are in another source file, as in any project of some size.
//
// RUN: %differential %s --parallel \
// RUN:   --at-most bytes_to_device=600000 \
// RUN:   --plugin-flags=-flto \
// RUN:   --also %S/Inputs/other_file/vectors.c

#include <offload.h>

#include "check.h"

void blend(float *into, const float *from, float share, int n);
float energy(const float *values, int n);

int main(void) {
  int n = opaque(50000);
  float *state = random_f32(n), *target = random_f32(n);
  enter_gpu();
  for (int step = 0; step < 8; ++step)
    blend(state, target, 0.25f, n);
  float total = energy(state, n);
  exit_gpu();
  check_f32("state", state, n);
  printf("%d\n", (int)(total / 100));
}
