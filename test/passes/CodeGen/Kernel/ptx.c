// The PTX of a product and of a stream.
// REQUIRES: ptxas
// RUN: rm -rf %t
// RUN: %offload-cc -O2 -c %s -o %t.o -mllvm -offload-save-temps=%t
// RUN: %validate --no-spills %t
// RUN: cat %t/*product_line*.ptx | FileCheck %s
// RUN: cat %t/*scale_line*.ptx | FileCheck %s --check-prefix=STREAM
#include <offload.h>

// The inner loop has only wide loads from shared memory, and arithmetic.
// CHECK: .version 6.3
// CHECK: .target sm_70
// CHECK: .entry offload_product_line{{.*}}_tiled(
// CHECK: bar.sync
// CHECK: ld.global.nc
// CHECK: st.shared
// CHECK: bar.sync
// CHECK-NOT: {{(ld|st)\.global}}
// CHECK-COUNT-4: ld.shared.v4
// CHECK-NOT: {{(ld|st)\.}}
// CHECK-COUNT-32: fma.rn.f32
void product(int n, const float *a, const float *b, float *c) {
  enter_gpu();
  // The summed loop is in the middle.
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  exit_gpu();
}

// STREAM: ld.global{{(.nc)?}}.v4
// STREAM: st.global.v4
void scale(int n, const float *x, float *y) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    y[i] = 2 * x[i];
  exit_gpu();
}
