// A product keeps its block in registers, with no store in the inner loop.
// REQUIRES: ptxas
// RUN: rm -rf %t
// RUN: %offload-cc -O2 -c %s -o %t.o -mllvm -offload-save-temps=%t
// RUN: %validate --no-spills %t
// RUN: cat %t/*.ptx | FileCheck %s
// CHECK: .version 6.3
// CHECK: .target sm_70
// CHECK: .entry offload_product_line[[#@LINE+8]]_
// CHECK: ld.global.nc
// CHECK-COUNT-32: fma.rn.f32
#include <offload.h>

void product(int n, const float *a, const float *b, float *c) {
  enter_gpu();
  // The summed loop is in the middle.
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  exit_gpu();
}
