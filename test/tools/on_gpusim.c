// The substitutions for cuda run kernels, and fail when they should.
//
// REQUIRES: gpusim
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-cuda %t && %check-report %t.json --parallel --device cuda
// RUN: %on-gpusim %t
// RUN: %check-profile %t.profile.json --at-least kernels.launches=1 \
// RUN:   --at-least totals.downloads.bytes=40000
// RUN: not %check-profile %t.profile.json --at-most totals.kernels.count=0 \
// RUN:   --at-most no.such=1 2>&1 | FileCheck %s
// CHECK: totals.kernels.count is {{[1-9]}}
// CHECK: the profile has no no.such
//
// A complaint fails a run that exits with 0.
// RUN: not --crash %on-gpusim sh -c 'echo a race >> "$GPUSIM_LOG"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COMPLAINT
// COMPLAINT: the simulator complained
#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(10000), *a = random_ints(n, 9);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] = 3 * i;
  exit_gpu();
  return a[n - 1] != 3 * (n - 1);
}
