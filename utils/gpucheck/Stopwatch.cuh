//===- Stopwatch.cuh - Time by the device's events ------------------------===//
//
// An event on an idle device is reached as the host records it, so two of them
// also time the host's calls. On the simulator they give simulated time.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_GPUCHECK_STOPWATCH_CUH
#define OFFLOAD_GPUCHECK_STOPWATCH_CUH

#include "../benchmark/cuda/Check.cuh"

class Stopwatch {
public:
  Stopwatch() {
    check(cudaEventCreate(&Start));
    check(cudaEventCreate(&End));
    check(cudaEventRecord(Start));
  }

  /// The seconds since the last lap, once the device has finished.
  double lap() {
    float Milliseconds;
    check(cudaGetLastError());
    check(cudaEventRecord(End));
    check(cudaEventSynchronize(End));
    check(cudaEventElapsedTime(&Milliseconds, Start, End));
    check(cudaEventRecord(Start));
    return Milliseconds * 1e-3;
  }

private:
  cudaEvent_t Start, End;
};

#endif // OFFLOAD_GPUCHECK_STOPWATCH_CUH
