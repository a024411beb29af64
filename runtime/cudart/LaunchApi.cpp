//===- LaunchApi.cpp - CUDA's functions for kernels -----------------------===//

#include "cudart/Context.h"
#include "support/Clock.h"

using namespace offload::rt;
using namespace offload::rt::cudart;

namespace {

struct Configuration {
  LaunchShape Shape;
  cudaStream_t On;
};

/// The arguments of one launch may contain another, to this depth.
constexpr unsigned MostNested = 16;
thread_local unsigned NumPending;
thread_local std::array<Configuration, MostNested> Pending;

} // namespace

#pragma GCC visibility push(default)

// `kernel<<<...>>>(...)` calls the first, and then the kernel's stub, which
// calls the second and cudaLaunchKernel.
extern "C" unsigned __offload_cuda_push_configuration(dim3 Grid, dim3 Block,
                                                      size_t SharedBytes,
                                                      cudaStream_t On) {
  if (NumPending == MostNested)
    return lastError() = cudaErrorInvalidConfiguration;
  Pending[NumPending++] = {{Grid, Block, SharedBytes}, On};
  return cudaSuccess;
}

extern "C" unsigned __offload_cuda_pop_configuration(dim3 *Grid, dim3 *Block,
                                                     size_t *SharedBytes,
                                                     cudaStream_t *On) {
  // A stub that is called through a plain pointer gets an empty grid.
  Configuration Given =
      NumPending ? Pending[--NumPending] : Configuration{{0, 0, 0}, nullptr};
  *Grid = Given.Shape.Grid;
  *Block = Given.Shape.Block;
  *SharedBytes = Given.Shape.SharedBytes;
  *On = Given.On;
  return cudaSuccess;
}

#pragma GCC visibility pop

static Status findKernel(const void *Host, const Symbol *&Result) {
  Result = findSymbol(Host);
  return Result && Result->Kernel ? cudaSuccess
                                  : cudaErrorInvalidDeviceFunction;
}

static uint64_t volumeOf(dim3 Size) {
  return itemsOf({Size.x, Size.y, Size.z});
}

/// The limits are those of every NVIDIA GPU, so all devices refuse alike.
static Status checkShape(const LaunchShape &Shape,
                         const image::Kernel &Kernel) {
  uint64_t Threads = volumeOf(Shape.Block);
  if (!Threads || Threads > 1024 || Shape.Block.z > 64 ||
      !volumeOf(Shape.Grid) || Shape.Grid.x > INT_MAX || Shape.Grid.y > 65535 ||
      Shape.Grid.z > 65535)
    return cudaErrorInvalidConfiguration;
  bool IsBeyondBounds = Kernel.MaxThreads && Threads > Kernel.MaxThreads;
  return IsBeyondBounds || Shape.SharedBytes > INT_MAX ? cudaErrorInvalidValue
                                                       : cudaSuccess;
}

/// Waits for the kernel, to time it for the report and the trace.
static Status launchObserved(const Symbol &Kernel, const LaunchShape &Shape,
                             void **Arguments, const Stream &On) {
  Gpu &Of = *On.Owner;
  // This builds the kernel, which is no part of its time.
  cudaFuncAttributes Unused;
  OFFLOAD_CUDA_TRY(Of.describe(Kernel, Unused));
  Marker Before = {&Of, true}, After = Before;
  OFFLOAD_CUDA_TRY(Of.create(Before));
  OFFLOAD_CUDA_TRY(Of.create(After));
  Status Outcome = Of.record(Before, On);
  double Start = now();
  if (!Outcome && !(Outcome = Of.launch(Kernel, Shape, Arguments, On))) {
    // If the kernel fails, the program's own next wait says so.
    float Milliseconds = 0;
    if (!Of.record(After, On) && !Of.wait(After))
      (void)Of.elapsed(Before, After, Milliseconds);
    accountLaunch(
        Kernel, Of,
        saturatingMultiply(volumeOf(Shape.Grid), volumeOf(Shape.Block)), Start,
        1e-3 * Milliseconds);
  }
  (void)Of.destroy(Before);
  (void)Of.destroy(After);
  return Outcome;
}

cudaError_t cudaLaunchKernel(const void *Host, dim3 Grid, dim3 Block,
                             void **Arguments, size_t SharedBytes,
                             cudaStream_t Handle) {
  return withStream(Handle, [&](Gpu &Of, const Stream &On) {
    const Symbol *Kernel;
    OFFLOAD_CUDA_TRY(findKernel(Host, Kernel));
    LaunchShape Shape = {Grid, Block, SharedBytes};
    OFFLOAD_CUDA_TRY(checkShape(Shape, *Kernel->Kernel));
    if (!Arguments && Kernel->Kernel->Parameters.Size)
      return cudaErrorInvalidValue;
    return settings().isObserved()
               ? launchObserved(*Kernel, Shape, Arguments, On)
               : Of.launch(*Kernel, Shape, Arguments, On);
  });
}

static Status withKernel(const void *Host, bool IsValid,
                         FunctionRef<Status(Gpu &, const Symbol &)> Body) {
  return withGpu([&](Gpu &On) {
    const Symbol *Kernel;
    OFFLOAD_CUDA_TRY(findKernel(Host, Kernel));
    return IsValid ? Body(On, *Kernel) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *Result,
                                  const void *Host) {
  return withKernel(Host, Result, [&](Gpu &On, const Symbol &Kernel) {
    *Result = {};
    Result->ptxVersion = Result->binaryVersion = 70;
    return On.describe(Kernel, *Result);
  });
}

cudaError_t cudaFuncSetAttribute(const void *Host, cudaFuncAttribute Which,
                                 int Value) {
  bool IsHint = Which == cudaFuncAttributePreferredSharedMemoryCarveout;
  bool IsSize =
      Which == cudaFuncAttributeMaxDynamicSharedMemorySize && Value >= 0;
  return withKernel(Host, IsHint || IsSize, [&](Gpu &On, const Symbol &Kernel) {
    return IsHint ? cudaSuccess : On.allowSharedBytes(Kernel, Value);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *Result,
                                                          const void *Host,
                                                          int Threads,
                                                          size_t SharedBytes) {
  return withKernel(
      Host, Result && Threads > 0, [&](Gpu &On, const Symbol &Kernel) {
        return On.residentBlocks(Kernel, Threads, SharedBytes, *Result);
      });
}

/// The largest block with which the most threads are resident.
cudaError_t __offload_cuda_best_block(int *Blocks, int *Threads,
                                      const void *Host, size_t SharedBytes,
                                      int Limit) {
  return withKernel(Host, Blocks && Threads && Limit >= 0,
                    [&](Gpu &On, const Symbol &Kernel) {
                      cudaFuncAttributes Of = {};
                      OFFLOAD_CUDA_TRY(On.describe(Kernel, Of));
                      *Blocks = *Threads = 0;
                      for (int Size = std::min(Limit ? Limit : INT_MAX,
                                               Of.maxThreadsPerBlock);
                           Size > 0; Size = (Size - 1) / 32 * 32) {
                        int Resident;
                        OFFLOAD_CUDA_TRY(On.residentBlocks(
                            Kernel, Size, SharedBytes, Resident));
                        if (Resident * Size > *Blocks * *Threads) {
                          *Blocks = Resident;
                          *Threads = Size;
                        }
                      }
                      *Blocks *= int(On.Info.ComputeUnits);
                      return cudaSuccess;
                    });
}
