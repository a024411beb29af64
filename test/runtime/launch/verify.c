// OFFLOAD_VERIFY catches a false OFFLOAD_INDEPENDENT, and only that.
// REQUIRES: opencl
// RUN: %offload-cc -O2 %s -o %t
// RUN: env OFFLOAD_VERIFY=1 %on-opencl %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=offload:
// RUN: %check-report %t.json --parallel --at-least mismatches=1 \
// RUN:   --at-most mismatches=1
// RUN: not env OFFLOAD_VERIFY=1 OFFLOAD_REQUIRE=1 %on-opencl %t
#include <offload.h>
#include <stdio.h>

enum { N = 4096 };
static int next[N], depth[N];
static double roots[N];

int main(void) {
  for (int i = 0; i < N; ++i)
    next[i] = i ? i - 1 : 0;
  long sum = 0;
  enter_gpu();
  for (int i = 0; i < N; ++i)
    if (i % 3)
      roots[i] = 0.1 * i * i + 0.7;
  // Each iteration reads what the one before it wrote. The sum deals them out
  // to threads in turn, so that not even a CPU's driver runs them in order.
  OFFLOAD_INDEPENDENT
  // CHECK: offload: {{.*}}verify.c:[[@LINE+1]]: in the region at
  for (int i = 0; i < N; ++i)
    sum += depth[N - 1 - i] = depth[N - 1 - next[i]] + 1;
  // CHECK-SAME: verify.c:[[@LINE-10]] (main), depth[{{[0-9]+}}] is
  // CHECK-SAME: on opencl:0 but {{[0-9]+}} in serial code
  exit_gpu();
  // The program goes on with the serial results.
  // CHECK: offload: OFFLOAD_VERIFY compared 2 runs of 2 loops {{.*}} 1 differed
  // CHECK: 4096 8390656
  printf("%d %ld\n", depth[0], sum);
}
