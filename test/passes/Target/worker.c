// A back end that dies costs its image and nothing else, and the next loop gets a new worker.
// REQUIRES: llvm-22
// RUN: printf '#!/bin/sh\nkill -SEGV $PPID\n' > %t.sh && chmod +x %t.sh
// RUN: %offload-cc -O2 -c %s -o %t.o -Rpass-missed=offload -mllvm -offload-spirv-translator=%t.sh \
// RUN:   -mllvm -offload-save-temps=%t.temps 2>&1 | FileCheck %s
// RUN: ls %t.temps | grep -c 'ptx$' | grep -x 2
// CHECK-COUNT-2: loop has no SPIR-V: the code generator crashed

// Without the worker's program, host threads are left.
// RUN: rm -rf %t.alone && mkdir %t.alone && cp %plugin %t.alone
// RUN: %clang -O2 -c %s -o %t.o -fpass-plugin=%t.alone/offload.so -Rpass-missed=offload 2>&1 \
// RUN:   | FileCheck %s --check-prefix ALONE
// ALONE: loop has no PTX: cannot run {{.*}}offload-codegen

// RUN: not %offload-cc -c %s -o %t.o -mllvm -offload-targets=cpu,metal 2>&1 \
// RUN:   | FileCheck %s --check-prefix UNKNOWN
// UNKNOWN: error: -offload-targets: there is no target 'metal'; use any of ptx, spirv, cpu

#include <offload.h>

void scale(int n, float *a, float *b) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] *= 2;
  exit_gpu();
  enter_gpu();
  for (int i = 0; i < n; ++i)
    b[i] += 1;
  exit_gpu();
}
