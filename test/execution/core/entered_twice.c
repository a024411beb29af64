// enter_gpu in a loop, with no exit_gpu before the next one.
//
// RUN: not %offload-cc -O0 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %offload-cc -O2 -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: entered_twice.c:{{[0-9]+}}:{{.*}}error: {{.*}}_gpu
// CHECK-NOT: Stack dump

#include <offload.h>

#include "check.h"

int main(void) {
  double *x = random_f64(100);
  for (int pass = 0; pass < opaque(3); ++pass) {
    enter_gpu();
    for (int i = 0; i < 100; ++i)
      x[i] *= 2;
  }
  exit_gpu();
}
