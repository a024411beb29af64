//===- Limits.cu - What the link, the device's memory and cuBLAS can do ---===//

#include "Device.cuh"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cublas_v2.h>

/// The median of five runs, after one to warm up.
template <typename Function> static double seconds(Function Run) {
  std::vector<double> Times;
  for (int I = 0; I < 6; ++I) {
    auto Start = std::chrono::steady_clock::now();
    Run();
    check(cudaDeviceSynchronize());
    std::chrono::duration<double> Time =
        std::chrono::steady_clock::now() - Start;
    Times.push_back(Time.count());
  }
  std::sort(Times.begin() + 1, Times.end());
  return Times[3];
}

constexpr size_t Bytes = size_t(512) << 20;

static double bytesPerSecond(void *To, const void *From) {
  return Bytes / seconds([&] {
           check(cudaMemcpy(To, From, Bytes, cudaMemcpyDefault));
         });
}

template <typename T, typename Function>
static double flopsPerSecond(cublasHandle_t Handle, Function Gemm) {
  constexpr int N = 4096;
  std::vector<T> Values(N * N);
  for (size_t I = 0; I < Values.size(); ++I)
    Values[I] = T(bench::uniform(I));
  DeviceArray<T> A(Values), B(Values), C(Values);
  T One = 1;
  return 2.0 * N * N * N / seconds([&] {
           if (Gemm(Handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &One, A, N, B, N,
                    &One, C, N))
             errx(1, "cuBLAS: the product failed");
         });
}

int main() {
  std::vector<char> Pageable(Bytes, 1);
  DeviceArray<char> A(Bytes), B(Bytes);
  void *Pinned;
  check(cudaMallocHost(&Pinned, Bytes));
  cublasHandle_t Handle;
  if (cublasCreate(&Handle))
    errx(1, "cuBLAS did not start");

  std::printf("{\"pageable_up\": %g", bytesPerSecond(A, Pageable.data()));
  std::printf(", \"pageable_down\": %g", bytesPerSecond(Pageable.data(), A));
  std::printf(", \"pinned_up\": %g", bytesPerSecond(A, Pinned));
  std::printf(", \"pinned_down\": %g", bytesPerSecond(Pinned, A));
  // A copy on the device reads each byte and writes it.
  std::printf(", \"device_memory\": %g", 2 * bytesPerSecond(B, A));
  std::printf(", \"sgemm\": %g", flopsPerSecond<float>(Handle, cublasSgemm));
  std::printf(", \"dgemm\": %g}\n",
              flopsPerSecond<double>(Handle, cublasDgemm));
}
