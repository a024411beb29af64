// A target that fails costs a remark, never the compile.
// RUN: %offload-cc -O2 -c %s -o %t -Rpass=offload -Rpass-missed=offload \
// RUN:   -mllvm -offload-libdevice= \
// RUN:   -mllvm -offload-spirv-translator=%t.absent 2>&1 | FileCheck %s
// CHECK: remark: loop has no PTX: it calls sin, which needs libdevice.10.bc
// CHECK: remark: loop has no SPIR-V: {{.*}}absent failed
// CHECK: remark: loop offloaded
#include <math.h>
#include <offload.h>

void waves(int n, double *a) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] = sin(a[i]);
  exit_gpu();
}
