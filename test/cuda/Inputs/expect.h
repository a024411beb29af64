// Checks for CUDA programs that test themselves.
#pragma once
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

#define EXPECT(Condition)                                                      \
  ((Condition)                                                                 \
       ? (void)0                                                               \
       : (printf("%s:%d: not so: %s\n", __FILE__, __LINE__, #Condition),       \
          exit(1)))
#define OK(Call) EXPECT((Call) == cudaSuccess)

/// Device memory that starts as zeros, or as a copy of a vector.
template <class T> struct OnDevice {
  T *data;
  size_t count;

  explicit OnDevice(size_t count) : count(count) {
    OK(cudaMalloc(&data, count * sizeof(T)));
    OK(cudaMemset(data, 0, count * sizeof(T)));
  }
  explicit OnDevice(const std::vector<T> &from) : OnDevice(from.size()) {
    OK(cudaMemcpy(data, from.data(), count * sizeof(T),
                  cudaMemcpyHostToDevice));
  }
  OnDevice(const OnDevice &) = delete;
  ~OnDevice() { OK(cudaFree(data)); }
  operator T *() const { return data; }

  std::vector<T> fetch() const {
    std::vector<T> all(count);
    OK(cudaGetLastError());
    OK(cudaMemcpy(all.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
    return all;
  }
};

#ifdef __CUDACC__
/// For kernels with a parameter `int *failed`, which gets the first bad line.
#define CHECK(Condition) ((Condition) ? 0 : atomicCAS(failed, 0, __LINE__))

inline void expect_no_failure(const OnDevice<int> &failed) {
  if (int line = failed.fetch()[0])
    printf("the check at line %d failed\n", line), exit(1);
}
#endif
