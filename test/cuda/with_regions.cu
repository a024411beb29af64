// Kernels and regions share a program, its device, its report and its trace.
// REQUIRES: opencl
// RUN: %nvcc -O2 %s -o %t
// RUN: %run-everywhere
// RUN: %on-opencl OFFLOAD_TRACE=%t.trace.json %t
// RUN: %check-report %t.json --parallel
// RUN: FileCheck %s < %t.json
// RUN: FileCheck %s --check-prefix=TRACE < %t.trace.json
// RUN: offload-report %t.json | FileCheck %s --check-prefix=SUMMARY
// SUMMARY: scale<float>
//
// The program calls none of NVIDIA's private functions.
// RUN: llvm-nm %t | not grep __cuda
//
// Without a GPU, `auto` and `cpu` take the CPU's OpenCL driver.
// RUN: env OFFLOAD_CUDA_LIBRARY=none OFFLOAD_REPORT=%t.json %t
// RUN: FileCheck %s < %t.json
// RUN: %on-cpu %t
// RUN: FileCheck %s < %t.json
// RUN: not env OFFLOAD_DEVICE=cuda OFFLOAD_CUDA_LIBRARY=none %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: there is no device for CUDA kernels; cuda: none
#include "expect.h"
#include <offload.h>

// CHECK: "line": [[@LINE+3]], "function": "scale<float>", "calls": 2, "device": "opencl:0", "max_work_items": 4096,
// CHECK-SAME: "launches": 2, "bytes_to_device": 16384, "bytes_from_device": 16384,
// TRACE: with_regions.cu:[[@LINE+1]] (scale<float>)
template <class T> __global__ void scale(T *values, T by) {
  values[blockIdx.x * blockDim.x + threadIdx.x] *= by;
}

int main() {
  std::vector<float> values(4096);
  float *at = values.data();
  enter_gpu();
  for (int i = 0; i < 4096; ++i)
    at[i] = i % 10;
  exit_gpu();

  OnDevice<float> copy(values);
  scale<float><<<32, 128>>>(copy, 2);
  scale<float><<<32, 128>>>(copy, 3);
  values = copy.fetch();
  at = values.data();

  float least = 1e9, total = 0;
  enter_gpu();
  for (int i = 0; i < 4096; ++i) {
    total += at[i];
    least = fminf(least, at[i] + 1);
  }
  exit_gpu();
  EXPECT(total == 6 * (409 * 45 + 15) && least == 1);
}
