// Ordinary accesses stay whole. Only an offset in bytes is tested.
// RUN: %emit-ir %s | %opt -passes='print<offload-kernels>' -disable-output \
// RUN:   | FileCheck %s
#include <offload.h>

// CHECK-LABEL: define {{.*}}_walk_
// CHECK-NOT: {{(load|store) i8}}
// CHECK: load float, {{.*}} align 4
// CHECK-NOT: {{(load|store) i8}}
void walk(int n, const float *a, const int *skip, float *sums) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    const float *p = a + 3 * i;
    for (int k = 0; k < n; ++k) {
      sums[i] += *p;
      if (skip[k])
        p += skip[k] > 4 ? 2 : skip[k];
    }
  }
  exit_gpu();
}

// CHECK-LABEL: define {{.*}}_records_
// CHECK-DAG: load float, {{.*}} align 4
// CHECK-DAG: load i16, {{.*}} align 2
void records(int n, const char *bytes, float *x) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    x[i] = *(const float *)(bytes + 6 * i);
  exit_gpu();
}
