// printf and assert in kernels reach the program's own streams.
// REQUIRES: opencl, gpusim
// RUN: %nvcc %s -o %t
// RUN: %on-cuda %t | FileCheck %s
// RUN: %on-opencl %t | FileCheck %s
// RUN: %check-report %t.json --at-least launches=2
// RUN: %if pocld && netns %{ %on-remote %t | FileCheck %s %}
//
// CHECK-DAG: thread 0: left -5 0x00ff 1.50 4000000000000 c 100%
// CHECK-DAG: thread 1: right -4 0x00ff 2.50 4000000000001 d 100%
// CHECK: between
// CHECK-NEXT: no arguments
//
// With neither a report nor a wait, the output comes as the program ends.
// RUN: env OFFLOAD_DEVICE=opencl %t | FileCheck %s
//
// RUN: %on-opencl %t fail 2> %t.log | FileCheck %s --check-prefix=FAILED
// RUN: FileCheck %s --check-prefix=MESSAGE < %t.log
// RUN: env OFFLOAD_DEVICE=cuda OFFLOAD_CUDA_LIBRARY=%gpusim %t fail | FileCheck %s --check-prefix=FAILED
// FAILED: cudaErrorAssert, and then cudaErrorAssert
#include <cassert>
#include <cstdio>

__global__ void speak(const char *unused, int limit) {
  int t = threadIdx.x;
  // MESSAGE: output.cu:[[@LINE+1]]: {{.*}}speak{{.*}} thread: [1,0,0] Assertion `t < limit` failed.
  assert(t < limit);
  __syncthreads();
  printf("thread %d: %s %d %#06x %.2f %lld %c 100%%\n", t, t ? "right" : "left",
         t - 5, 255, t + 1.5f, 4000000000000 + t, 'c' + t);
}

__global__ void plain() { printf("no arguments\n"); }

int main(int count, char **) {
  speak<<<1, 2>>>(nullptr, count > 1 ? 1 : 2);
  if (cudaError_t first = cudaDeviceSynchronize()) {
    void *memory;
    printf("%s, and then %s\n", cudaGetErrorName(first),
           cudaGetErrorName(cudaMalloc(&memory, 8)));
    return 0;
  }
  puts("between");
  plain<<<1, 1>>>();
}
