// The merge sort does more work than std::sort, so it runs only where that can be repaid.
//
// UNSUPPORTED: gpu
// RUN: %offload-cxx -O2 -mllvm -offload-targets=cpu %s -o %t
// RUN: rm -rf %t.cache
// DEFINE: %{run} = env OFFLOAD_CACHE_DIR=%t.cache OFFLOAD_REPORT=%t.json
// RUN: %{run} OFFLOAD_DEVICE=auto OMP_NUM_THREADS=2 %t
// RUN: %check-report %t.json --at-most launches=0
// RUN: %{run} OFFLOAD_DEVICE=cpu OMP_NUM_THREADS=2 %t
// RUN: %check-report %t.json --launched --at-least launches=10
// RUN: %{run} OFFLOAD_DEVICE=auto OMP_NUM_THREADS=8 %t
// RUN: %check-report %t.json --launched

#include "check.h"
#include <algorithm>
#include <offload.h>

int main() {
  int n = opaque(200000);
  double *x = random_f64(n);
  enter_gpu();
  std::sort(x, x + n);
  exit_gpu();
  return !std::is_sorted(x, x + n);
}
