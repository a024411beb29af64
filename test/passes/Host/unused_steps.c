// A launch gets the time step only if its kernel reads it.
// RUN: %emit-ir %s | %opt -passes=offload -S | FileCheck %s
#include <offload.h>

// The words end with the step, and the grid's origin and extent.
// CHECK: store i64 0, ptr
// CHECK-NEXT: getelementptr i64, ptr {{%[0-9]+}}, i64 4
// CHECK-NEXT: store i64 0, ptr
// CHECK-NEXT: getelementptr i64, ptr {{%[0-9]+}}, i64 5
// CHECK-NEXT: store i64 4094, ptr
// CHECK-NEXT: @__offload_launch(ptr %0, i64 0,
// CHECK: getelementptr i64, ptr {{%[0-9]+}}, i64 3
// CHECK-NEXT: store i64 %
// CHECK: @__offload_launch(ptr %0, i64 1,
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
