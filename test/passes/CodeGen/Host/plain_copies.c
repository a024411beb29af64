// RUN: %emit-ir %s | %opt -passes=offload -S | FileCheck %s
#include <offload.h>
#include <stdlib.h>

struct particle {
  double x, y, z;
};

// A struct's copy is an ordinary access, with a window of its own.
// CHECK-LABEL: define {{.*}}@shuffle
// CHECK-NOT: @__offload_{{copy|acquire\(}}
// CHECK: @__offload_acquire_window
// CHECK-NOT: @__offload_copy
// CHECK: {{^}}}
void shuffle(int n, struct particle *p) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    p[rand() % n] = p[rand() % n];
  exit_gpu();
}
