//===- Device.cuh - Device memory and grids for the CUDA baselines --------===//
//
// The baselines are CUDA as a competent engineer first writes it: one thread an
// output, coalesced accesses, cudaMemcpy, data kept on the device over steps,
// and CUB for sums and scans.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_BENCHMARK_DEVICE_CUH
#define OFFLOAD_BENCHMARK_DEVICE_CUH

#include "Check.cuh"
#include "Measured.h"

template <typename T> class DeviceArray {
public:
  explicit DeviceArray(size_t Count) : Bytes(Count * sizeof(T)) {
    check(cudaMalloc(&Data, Bytes));
  }
  DeviceArray(const T *Host, size_t Count) : DeviceArray(Count) {
    check(cudaMemcpy(Data, Host, Bytes, cudaMemcpyHostToDevice));
  }
  explicit DeviceArray(const std::vector<T> &Host)
      : DeviceArray(Host.data(), Host.size()) {}
  DeviceArray(const DeviceArray &) = delete;
  ~DeviceArray() { cudaFree(Data); }

  operator T *() const { return Data; }
  T *get() const { return Data; }

  void copyTo(T *Host) const {
    check(cudaGetLastError());
    check(cudaMemcpy(Host, Data, Bytes, cudaMemcpyDeviceToHost));
  }

private:
  T *Data = nullptr;
  size_t Bytes;
};

constexpr int Line = 256;
constexpr dim3 Tile(32, 8);

/// Enough blocks of Line threads, or of Tile threads.
inline unsigned lines(long Count) { return (Count + Line - 1) / Line; }
inline dim3 tiles(int Width, int Height, int Depth = 1) {
  return dim3((Width + Tile.x - 1) / Tile.x, (Height + Tile.y - 1) / Tile.y,
              Depth);
}

__device__ inline int threadX() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}
__device__ inline int threadY() {
  return blockIdx.y * blockDim.y + threadIdx.y;
}

template <typename T>
__global__ void transposeKernel(int N, const T *In, T *Out) {
  int I = threadY(), J = threadX();
  if (I < N && J < N)
    Out[I * N + J] = In[J * N + I];
}

#endif // OFFLOAD_BENCHMARK_DEVICE_CUH
