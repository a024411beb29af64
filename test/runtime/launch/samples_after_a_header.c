// Floats at an odd place in a file image work on x86. On a GPU the load faults.
//
// RUN: %differential %s --launched
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-cuda %t
// RUN: %check-report %t.json --serial misaligned-data
// RUN: %on-cpu %t
// RUN: %check-report %t.json --parallel

#include <string.h>

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(100000);
  char *file = malloc(4 * n + 64);
  float *samples = (float *)(file + opaque(14)), *y = random_f32(n),
        *z = random_f32(n);
  memcpy(file + 14, y, 4 * n);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    z[i] = y[i] + 1;
  puts("halfway");
  for (int i = 0; i < n; ++i)
    y[i] = samples[i] + z[i];
  exit_gpu();
  check_f32("y", y, n);
}
