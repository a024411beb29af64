// A host thread walks along its row, and sums it in vectors. Strict mode keeps
// the order.
//
// DEFINE: %{ir} = %offload-cc -O2 -S -emit-llvm -o - -mllvm -offload-targets=cpu %s
// RUN: %{ir} | FileCheck %s
// RUN: %{ir} -mllvm -offload-fp=strict | not grep reassoc

#include <offload.h>

// CHECK-LABEL: define {{.*}} @offload_in_scalar_line
// CHECK: reassoc {{.*}} @llvm.vector.reduce.fadd
void in_scalar(int n, const float *a, const float *x, float *y) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    float sum = 0;
    for (int j = 0; j < n; ++j)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
  exit_gpu();
}

// CHECK-LABEL: define {{.*}} @offload_in_memory_line
// CHECK: reassoc {{.*}} @llvm.vector.reduce.fadd
void in_memory(int n, const float *a, const float *x, float *y, float *z) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    y[i] = z[i] = 0;
    for (int j = 0; j < n; ++j) {
      y[i] += a[i * n + j] * x[j];
      z[i] += a[i * n + j];
    }
  }
  exit_gpu();
}
