//===- Constants.cu - Measures the constants of the simulator's model -----===//
//
// Prints a line for each, under its name in test/gpusim/model/Machine.h.
//
//===----------------------------------------------------------------------===//

#include "../../test/gpusim/model/Machine.h"
#include "Stopwatch.cuh"

#include <algorithm>
#include <cstdio>
#include <cuda.h>
#include <numeric>
#include <random>
#include <vector>

#define SHOW(Name, Measured) show(#Name, gpusim::machine::Name, Measured)

static void show(const char *Name, double Model, double Measured) {
  std::printf("%s %g %g\n", Name, Model, Measured);
  std::fflush(stdout);
}

static void check(CUresult Status) {
  if (Status != CUDA_SUCCESS)
    errx(1, "the CUDA driver returned %d", Status);
}

/// The median of three runs, after one to warm up.
template <typename Function> static double seconds(Function Run) {
  static Stopwatch Watch;
  double Times[4];
  for (double &Time : Times) {
    Watch.lap();
    Run();
    Time = Watch.lap();
  }
  std::sort(Times + 1, Times + 4);
  return Times[2];
}

template <typename Function>
static double secondsEach(int Count, Function Run) {
  return seconds([&] {
           for (int I = 0; I < Count; ++I)
             Run();
         }) /
         Count;
}

template <typename T> static T *allocate(size_t Count) {
  T *Data;
  check(cudaMalloc(&Data, Count * sizeof(T)));
  check(cudaMemset(Data, 0, Count * sizeof(T)));
  return Data;
}

static double attribute(cudaDeviceAttr Which) {
  int Value;
  check(cudaDeviceGetAttribute(&Value, Which, 0));
  return Value;
}

static __global__ void nothing() {}

static void launches() {
  SHOW(LaunchCall, secondsEach(200, [] { nothing<<<1, 32>>>(); }));
  SHOW(LaunchAndWait, secondsEach(200, [] {
         nothing<<<1, 32>>>();
         check(cudaDeviceSynchronize());
       }));

  constexpr int Nodes = 500;
  cudaStream_t Stream;
  check(cudaStreamCreate(&Stream));
  CUgraphExec Runnable;
  double Building = seconds([&] {
    CUgraph Graph;
    check(cuStreamBeginCapture(Stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    for (int I = 0; I < Nodes; ++I)
      nothing<<<1, 32, 0, Stream>>>();
    check(cuStreamEndCapture(Stream, &Graph));
    check(cuGraphInstantiateWithFlags(&Runnable, Graph, 0));
  });
  SHOW(GraphNodeBuild, Building / Nodes);
  SHOW(GraphNode,
       seconds([&] { check(cuGraphLaunch(Runnable, Stream)); }) / Nodes);
}

static void copies() {
  constexpr size_t Bytes = 64 << 20;
  auto Allocation = [](size_t Size) {
    return secondsEach(Size < Bytes ? 200 : 5, [=] {
      void *Data;
      check(cudaMalloc(&Data, Size));
      check(cudaFree(Data));
    });
  };
  SHOW(AllocateAndFree, Allocation(Bytes));
  allocate<char>(1); // Keeps the chunk that small allocations share.
  SHOW(SmallAllocation, Allocation(256) / 2);

  void *Pinned;
  SHOW(PinPerByte,
       seconds([&] { check(cudaMallocHost(&Pinned, Bytes)); }) / Bytes);
  std::vector<char> Pageable(Bytes, 1);
  char *Device = allocate<char>(Bytes);
  auto Rate = [](void *To, void *From) {
    return Bytes / seconds([=] {
             check(cudaMemcpy(To, From, Bytes, cudaMemcpyDefault));
           });
  };
  SHOW(PageableUp, Rate(Device, Pageable.data()));
  SHOW(PageableDown, Rate(Pageable.data(), Device));
  // The link's limit, as RegisterPerByte has it.
  show("PinnedUp", 55e9, Rate(Device, Pinned));
  show("PinnedDown", 55e9, Rate(Pinned, Device));
  SHOW(RegisterPerByte, seconds([&] {
                          check(cudaHostRegister(Pageable.data(), Bytes, 0));
                          check(cudaHostUnregister(Pageable.data()));
                        }) / Bytes);
}

static __global__ void read(const uint4 *Data, unsigned Mask, unsigned *Out) {
  uint4 Value = __ldcg(&Data[(blockIdx.x * blockDim.x + threadIdx.x) & Mask]);
  if (Value.x | Value.y | Value.z | Value.w)
    *Out = 1;
}

/// Of reading 256 MB, from a power of two of distinct bytes.
static double readRate(size_t Bytes) {
  constexpr size_t Total = 256 << 20, Width = sizeof(uint4);
  uint4 *Data = allocate<uint4>(Bytes / Width);
  unsigned *Out = allocate<unsigned>(1);
  return Total / seconds([&] {
           read<<<Total / Width / 512, 512>>>(Data, Bytes / Width - 1, Out);
         });
}

static __global__ void chase(const unsigned *Next, int Steps, unsigned *At) {
  unsigned Here = *At;
  for (int I = 0; I < Steps; ++I)
    Here = Next[Here];
  *At = Here;
}

static __global__ void chaseShared(int Steps, unsigned *At) {
  __shared__ unsigned Next[32];
  for (int I = 0; I < 32; ++I)
    Next[I] = (I + 1 + *At) % 32;
  unsigned Here = 0;
  for (int I = 0; I < Steps; ++I)
    Here = Next[Here];
  *At = Here;
}

constexpr int Steps = 20'000;

/// The seconds of one load, on a random cycle through the lines of an array.
static double latency(size_t Bytes) {
  constexpr size_t Line = gpusim::machine::LineBytes / sizeof(unsigned);
  std::vector<unsigned> Next(Bytes / sizeof(unsigned)), To(Next.size() / Line);
  std::iota(To.begin(), To.end(), 0);
  std::shuffle(To.begin(), To.end(), std::mt19937());
  for (size_t I = 0; I < To.size(); ++I)
    Next[To[I] * Line] = To[(I + 1) % To.size()] * Line;
  auto *Device = allocate<unsigned>(Next.size()), *At = allocate<unsigned>(1);
  check(cudaMemcpy(Device, Next.data(), Bytes, cudaMemcpyDefault));
  return seconds([&] { chase<<<1, 1>>>(Device, Steps, At); }) / Steps;
}

int main() {
  double Hertz = 1e3 * attribute(cudaDevAttrClockRate);
  SHOW(Hertz, Hertz);
  SHOW(Multiprocessors, attribute(cudaDevAttrMultiProcessorCount));
  SHOW(L2Bytes, attribute(cudaDevAttrL2CacheSize));
  launches();
  copies();
  SHOW(DramBytesPerSecond, readRate(256 << 20));
  SHOW(L2BytesPerSecond, readRate(8 << 20));
  unsigned *At = allocate<unsigned>(1);
  SHOW(SharedLatency,
       Hertz * seconds([&] { chaseShared<<<1, 1>>>(Steps, At); }) / Steps);
  SHOW(L1Latency, Hertz * latency(16 << 10));
  SHOW(L2Latency, Hertz * latency(2 << 20));
  SHOW(DramLatency, Hertz * latency(256 << 20));
}
