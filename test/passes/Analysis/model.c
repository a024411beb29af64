// RUN: %emit-ir %s > %t.ll
// RUN: %opt -passes='print<offload-model>' -disable-output %t.ll > %t
// RUN: FileCheck %s < %t
#include <offload.h>

// CHECK-LABEL: in padded:
// CHECK: array a, strides [8*p1 + 16] [8] [1]
// CHECK-NEXT: write [i0][i1 + 1][0] exact
void padded(int m, int n, double *a) {
  enter_gpu();
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      a[i * (n + 2) + j + 1] = 0;
  exit_gpu();
}

// CHECK-LABEL: in mirrored:
// CHECK: write [i0][p0 - i1 - 1][0] exact
// CHECK: wraps if
void mirrored(unsigned n, float *a) {
  enter_gpu();
  for (unsigned i = 0; i < n; ++i)
    for (unsigned j = 0; j < n; ++j)
      a[i * n + n - 1 - j] = 0;
  exit_gpu();
}

// CHECK-LABEL: in gather:
// CHECK: array x,
// CHECK-NEXT: read {{.*}} checked
// CHECK: array clamped,
// CHECK-NEXT: read {{.*}} bounded
void gather(int n, int *at, float *x, float *clamped, float *y) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    int k = at[i], inside = k < 0 ? 0 : (k > 9 ? 9 : k);
    y[i] = x[k] + clamped[inside];
  }
  exit_gpu();
}

// CHECK-LABEL: in folds:
// CHECK-DAG: reduction: arithmetic
// CHECK-DAG: scan: arithmetic
// CHECK-DAG: reduction: selection
// CHECK-DAG: reduction: last value
int folds(int n, int *a, int *offsets) {
  int sum = 0, next = 0, best = 0, where = 0, seen = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    int x = a[i];
    sum += x;
    offsets[i] = next;
    next += x & 3;
    if (x > best)
      best = x, where = i;
    if (x == 7)
      seen = i;
  }
  exit_gpu();
  return sum + where + seen;
}
