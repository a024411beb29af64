//===- Check.cuh - Ends the program at a CUDA error -----------------------===//

#ifndef OFFLOAD_BENCHMARK_CHECK_CUH
#define OFFLOAD_BENCHMARK_CHECK_CUH

#include <cuda_runtime.h>
#include <err.h>

inline void check(cudaError_t Status) {
  if (Status != cudaSuccess)
    errx(1, "CUDA: %s", cudaGetErrorString(Status));
}

#endif // OFFLOAD_BENCHMARK_CHECK_CUH
