// Managed and mapped memory work on local devices, and are refused on others.
// RUN: %nvcc -O1 %s -o %t
// RUN: %run-locally
// RUN: %if pocld && netns %{ not %served %on-opencl %t 2>&1 | FileCheck %s %}
#include "expect.h"

struct List {
  int *values, count;
};

__global__ void twice(List *list, int *copy) {
  if (threadIdx.x < list->count)
    copy[threadIdx.x] = list->values[threadIdx.x] *= 2;
}

int main() {
  List *list;
  // CHECK: managed.cu:[[@LINE+1]]: managed memory (cudaMallocManaged) is not supported on opencl:0, a remote device
  cudaMallocManaged(&list, sizeof *list);
  // CHECK-NOT: offload:
  OK(cudaMallocManaged(&list->values, 40 * sizeof(int)));
  OK(cudaMemset(list->values, 0, 40 * sizeof(int)));
  list->count = 40;
  list->values[39] = 21;
  int *pinned, *mapped, *plain;
  OK(cudaHostAlloc(&pinned, 40 * sizeof(int), cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  twice<<<1, 64>>>(list, mapped);
  OK(cudaDeviceSynchronize());
  EXPECT(list->values[39] == 42 && pinned[39] == 42 && pinned[0] == 0);

  list->values[0] = 4;
  OK(cudaMallocHost(&plain, 40 * sizeof(int)));
  twice<<<1, 64>>>(list, plain);
  OK(cudaDeviceSynchronize());
  EXPECT(plain[0] == 8 && plain[39] == 84);
  OK(cudaFree(list->values));
  OK(cudaFree(list));
}
