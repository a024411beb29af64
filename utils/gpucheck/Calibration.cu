//===- Calibration.cu - Times the simulator's calibration programs --------===//
//
// Counts what the model counts: allocations, copies and kernels, but not the
// host's own work between them.
//
//===----------------------------------------------------------------------===//

#include "Stopwatch.cuh"

#include <cstdio>
#include <cstring>
#include <set>
#include <vector>

static Stopwatch *Watch;
static double Calls, Kernels;
static bool HaveKernelsRun;
static std::set<void *> OnDevice;

/// A program allocates and uploads, runs its kernels, and then does the rest.
template <typename Function> static void timed(bool IsSetUp, Function Call) {
  double Before = Watch->lap();
  if (!IsSetUp && !HaveKernelsRun)
    Kernels = Before;
  HaveKernelsRun |= !IsSetUp;
  check(Call());
  Calls += Watch->lap();
}

template <typename T> static void timedMalloc(T **Data, size_t Bytes) {
  timed(true, [&] { return cudaMalloc(Data, Bytes); });
  OnDevice.insert(*Data);
}
static void timedCopy(void *To, void *From, size_t Bytes, cudaMemcpyKind Kind) {
  timed(OnDevice.count(To), [&] { return cudaMemcpy(To, From, Bytes, Kind); });
}
static void timedFree(void *Data) {
  timed(false, [&] { return cudaFree(Data); });
}
static void timedWait() { timed(false, cudaDeviceSynchronize); }

#define cudaMalloc timedMalloc
#define cudaMemcpy timedCopy
#define cudaFree timedFree
#define cudaDeviceSynchronize timedWait
#define main calibrate
#include "../../test/gpusim/calibration/Kernels.cu"
#undef main

/// Lists the programs, or times one.
int main(int Count, char **Words) {
  if (Count < 2)
    return calibrate(Count, Words);
  Watch = new Stopwatch;
  for (int Run = 0; Run < (Count > 2 ? std::atoi(Words[2]) : 1); ++Run) {
    Calls = Kernels = 0;
    HaveKernelsRun = false;
    OnDevice.clear();
    check(cudaError_t(calibrate(2, Words)));
  }
  std::printf("{\"seconds\": %g, \"kernels\": %g}\n", Calls + Kernels, Kernels);
}
