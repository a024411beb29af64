// When CUDA does not start under AddressSanitizer, the message has the remedy,
// also under `auto`.
//
// REQUIRES: gpusim, llvm-22
// RUN: %offload-cc -O2 -fsanitize=address %s -o %t
// DEFINE: %{blocked} = env OFFLOAD_CUDA_LIBRARY=%gpusim OFFLOAD_OPENCL_LIBRARY=/none GPUSIM_FAIL=cuInit OFFLOAD_CACHE_DIR=%t.cache
// RUN: rm -rf %t.cache
// RUN: %{blocked} OFFLOAD_DEVICE=cuda %t 2>&1 | FileCheck %s
// RUN: %{blocked} OMP_NUM_THREADS=1 %t 2>&1 | FileCheck %s
// CHECK: under AddressSanitizer, CUDA starts only with ASAN_OPTIONS=protect_shadow_gap=0
// CHECK-NOT: AddressSanitizer

#include <offload.h>

unsigned a[100000];

int main(void) {
  enter_gpu();
  for (int i = 0; i < 100000; ++i) {
    unsigned x = i;
    for (int k = 0; k < 4000; ++k)
      x = (x ^ x >> 7) * 5 + k;
    a[i] = x;
  }
  exit_gpu();
  return a[1] == a[2];
}
