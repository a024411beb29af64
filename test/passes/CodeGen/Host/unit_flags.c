// RUN: %emit-ir %s | %opt -passes=offload -S | FileCheck %s
// RUN: %emit-ir -ffast-math %s | %opt -passes=offload -S \
// RUN:   | FileCheck %s --check-prefix=FAST
#include <offload.h>

// Both use floats (8) and relocate (64). The second ends its region (512), and
// under -ffast-math both ignore denormals (256).
void twice(int n, float *a, float *b) {
  enter_gpu();
  // CHECK: { i64 2, ptr {{[^,]*}}, i64 [[@LINE+2]], i64 {{[-0-9]*}}, i64 72,
  // FAST: { i64 2, ptr {{[^,]*}}, i64 [[@LINE+1]], i64 {{[-0-9]*}}, i64 328,
  for (int i = 0; i < n; ++i)
    a[i] += 1;
  // CHECK: { i64 2, ptr {{[^,]*}}, i64 [[@LINE+1]], i64 {{[-0-9]*}}, i64 584,
  for (int i = 0; i < n; ++i)
    b[i] += a[i];
  exit_gpu();
}
