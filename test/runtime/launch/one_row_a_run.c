// A host loop drives a nest that writes part of one row. The simulator's profile should show a few allocations
// and copies, not one for each row.
//
// RUN: %differential %s --launched
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-gpusim %t
// RUN: %check-profile %t.profile.json --at-most totals.allocations.count=12 --at-most totals.downloads.count=30 --at-least kernels.launches=500
#include <offload.h>
#include <stdio.h>

enum { N = 600 };
double r[N][N];

int main(void) {
  enter_gpu();
  for (int k = 0; k < N; k += 1 + k / 590) // Keeps this loop on the host.
    for (int j = k + 1; j < N; ++j)
      r[k][j] = k + 0.5 * j;
  exit_gpu();
  printf("%g\n", r[5][9]);
}
