// libdevice takes its precise square root.
// REQUIRES: libdevice
// RUN: rm -rf %t
// RUN: %offload-cc -O2 -c %s -o %t.o -mllvm -offload-save-temps=%t
// RUN: cat %t/*.ptx | FileCheck %s --implicit-check-not=sqrt.approx
#include <math.h>
#include <offload.h>

// CHECK: sqrt.rn.f32
void lengths(int n, float *x, const float *y) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    x[i] = hypotf(x[i], y[i]);
  exit_gpu();
}
