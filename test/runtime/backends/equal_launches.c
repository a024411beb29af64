// 2,000 launches that differ in nothing that a kernel uses. The simulator's profile should show graphs or a
// resident kernel, not 2,000 launch calls.
//
// RUN: %differential %s --parallel
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-gpusim %t
// RUN: %check-profile %t.profile.json --at-most totals.launch_calls.count=200 --at-least totals.graph_launches.count=30
#include <offload.h>
#include <stdio.h>

double u[4096], v[4096];

int main(void) {
  u[2048] = 1;
  enter_gpu();
  for (int t = 0; t < 1000; ++t) {
    for (int i = 1; i < 4095; ++i)
      v[i] = (u[i - 1] + u[i + 1]) / 2;
    for (int i = 1; i < 4095; ++i)
      u[i] = (v[i - 1] + v[i + 1]) / 2;
  }
  exit_gpu();
  printf("%g\n", u[2048]);
}
