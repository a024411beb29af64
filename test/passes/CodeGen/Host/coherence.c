// RUN: %emit-ir %s | %opt -passes=offload -S | FileCheck %s
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>

void unknown(void);

// CHECK-LABEL: define {{.*}}@calls
// CHECK: @__offload_enter
// CHECK-NOT: @__offload_flush
// CHECK: @printf
// CHECK: @__offload_release
// CHECK: @free
// CHECK: @__offload_flush
// CHECK: @unknown
// CHECK: @__offload_exit
void calls(int n, int *a) {
  enter_gpu();
  printf("%d\n", n);
  free(a);
  unknown();
  exit_gpu();
}

// A serial loop asks for its range once, before it starts.
// CHECK-LABEL: define {{.*}}@serial
// CHECK: @__offload_begin_loop
// CHECK-NOT: @__offload_acquire_window
// CHECK: @__offload_acquire(
// CHECK-NOT: @__offload_acquire_window
// CHECK: {{^}}}
int serial(int n, int *a) {
  int hash = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    hash = hash * hash + a[i];
  exit_gpu();
  return hash;
}
