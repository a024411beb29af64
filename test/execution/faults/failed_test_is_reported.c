// The outer loop's test fails, and its inner loop then runs as kernels. Neither
// the report nor OFFLOAD_REQUIRE hides that.
//
// RUN: %differential %s --launched --serial conflicting-iterations
// RUN: %offload-cc -O2 %s -o %t
// RUN: not %on-cpu OFFLOAD_REQUIRE=1 %t 2>&1 | FileCheck %s

#include "check.h"
#include <offload.h>

int main(void) {
  int visits = opaque(80), width = opaque(3000), *row = random_ints(visits, 3);
  double *trend = random_f64(3 * width), *sample = random_f64(visits * width);
  enter_gpu();
  // CHECK: reported.c:[[@LINE+1]]: {{.*}}[conflicting-iterations]
  for (int v = 0; v < visits; ++v)
    for (int k = 0; k < width; ++k)
      trend[row[v] * width + k] =
          trend[row[v] * width + k] / 2 + sample[v * width + k];
  exit_gpu();
  check_f64("trend", trend, 3 * width);
}
