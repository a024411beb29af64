// Kernels are as fast as nvcc's, and a launch costs one call of the driver.
// The times are the simulator's estimates, so they do not depend on this machine.
// REQUIRES: gpusim, gpusim-nvcc
// RUN: %nvcc -O2 -arch=sm_90 %s -o %t
// RUN: %on-gpusim %t
// RUN: %check-profile %t.profile.json --at-least kernels.launches=3 --at-most totals.launch_calls.count=3
// RUN: gpusim-nvcc -O2 -I%S/Inputs %s -o %t.nvcc
// RUN: env GPUSIM_PROFILE=%t.nvcc.json %t.nvcc
// RUN: %python %S/Inputs/compare_kernels.py %t.profile.json %t.nvcc.json 1.1
#include "expect.h"

constexpr int side = 192, tile = 16;

extern "C" __global__ void product(const float *a, const float *b, float *c,
                                   int n) {
  __shared__ float left[tile][tile], right[tile][tile];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int at = 0; at < n; at += tile) {
    left[y][x] = a[row * n + at + x];
    right[y][x] = b[(at + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

extern "C" __global__ void rows(const float *a, const float *x, float *y,
                                int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[k * n + row] * x[k];
  y[row] = sum;
}

extern "C" __global__ void total(const float4 *values, float *sum, int n) {
  float own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x) {
    float4 four = values[i];
    own += sqrtf(four.x + four.y + four.z + four.w);
  }
  for (int step = 16; step; step /= 2)
    own += __shfl_down_sync(~0u, own, step);
  if (threadIdx.x % 32 == 0)
    atomicAdd(sum, own);
}

int main() {
  OnDevice<float> ones(std::vector<float>(side * side, 1)), c(side * side),
      y(side), sum(1);
  product<<<dim3(side / tile, side / tile), dim3(tile, tile)>>>(ones, ones, c,
                                                                side);
  rows<<<side / 64, 64>>>(c, ones, y, side);
  total<<<4, 128>>>((float4 *)ones.data, sum, side * side / 4);
  EXPECT(y.fetch()[5] == side * side && sum.fetch()[0] == side * side / 2);
}
