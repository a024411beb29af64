// A launch gets the time step only if its kernel reads it.
// RUN: %emit-ir %s | %opt -passes=offload -S | grep 'store i64\|_launch(' \
// RUN:   | tac | FileCheck %s
#include <offload.h>

// The words end with the step, and the grid's origin and extent. They are read
// from the bottom up.
// CHECK: @__offload_launch(ptr %0, i64 1,
// CHECK-NEXT: store i64 4094,
// CHECK-NEXT: store i64 0,
// CHECK-NEXT: store i64 %
// CHECK: @__offload_launch(ptr %0, i64 0,
// CHECK-NEXT: store i64 4094,
// CHECK-NEXT: store i64 0,
// CHECK-NEXT: store i64 0,
void smooth(int steps, double *u, double *v) {
  enter_gpu();
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < 4095; ++i)
      v[i] = u[i - 1] + u[i + 1];
    for (int i = 1; i < 4095; ++i)
      u[i] = v[i - 1] + v[i + 1] + t;
  }
  exit_gpu();
}
