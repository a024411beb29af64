// One path leaves the function with the region still open.
//
// RUN: not %offload-cc -O0 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %offload-cc -O2 -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: missing_exit.c:{{[0-9]+}}:{{.*}}error: {{.*}}_gpu
// CHECK-NOT: Stack dump

#include <offload.h>

#include "check.h"

int scale(double *x, int n) {
  enter_gpu();
  if (n < 10)
    return 0;
  for (int i = 0; i < n; ++i)
    x[i] *= 2;
  exit_gpu();
  return 1;
}

int main(void) { return !scale(random_f64(100), opaque(100)); }
