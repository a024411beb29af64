//===- DeviceApi.cpp - CUDA's functions for errors and devices ------------===//

#include "cudart/Context.h"

#include <cstdio>

using namespace offload::rt;
using namespace offload::rt::cudart;

cudaError_t cudaGetLastError() {
  return std::exchange(lastError(), cudaSuccess);
}
cudaError_t cudaPeekAtLastError() { return lastError(); }

static std::pair<const char *, const char *> describeError(cudaError_t Code) {
  switch (Code) {
#define OFFLOAD_CASE(Name, Value, Text)                                        \
  case Name:                                                                   \
    return {#Name, Text};
    __OFFLOAD_CUDA_ERRORS(OFFLOAD_CASE)
#undef OFFLOAD_CASE
  }
  return {"unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(cudaError_t Code) {
  return describeError(Code).first;
}
const char *cudaGetErrorString(cudaError_t Code) {
  return describeError(Code).second;
}

static Status giveInteger(int *Result, int Value) {
  if (!Result)
    return cudaErrorInvalidValue;
  *Result = Value;
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *Result) {
  return apiCall([&] { return giveInteger(Result, CUDART_VERSION); });
}
cudaError_t cudaDriverGetVersion(int *Result) {
  return cudaRuntimeGetVersion(Result);
}

/// apiCall, with a device that need not be open.
static Status withOrdinal(int Ordinal, FunctionRef<Status(Gpu &)> Body) {
  return apiCall([&] {
    Gpu *Found;
    OFFLOAD_CUDA_TRY(findGpu(Ordinal, Found));
    return Body(*Found);
  });
}

cudaError_t cudaGetDeviceCount(int *Result) {
  return apiCall([&] {
    const std::vector<Gpu *> *All;
    Status Listed = listGpus(All);
    OFFLOAD_CUDA_TRY(giveInteger(Result, int(All->size())));
    return Listed;
  });
}

cudaError_t cudaGetDevice(int *Result) {
  return withOrdinal(
      0, [&](Gpu &) { return giveInteger(Result, currentOrdinal()); });
}

cudaError_t cudaSetDevice(int Ordinal) {
  return withOrdinal(
      Ordinal, [&](Gpu &) { return giveInteger(&currentOrdinal(), Ordinal); });
}

// The devices are listed with the best first.
cudaError_t cudaChooseDevice(int *Result, const cudaDeviceProp *) {
  return withOrdinal(0, [&](Gpu &) { return giveInteger(Result, 0); });
}

static Status askAttribute(Gpu &Of, cudaDeviceAttr Which, int &Value) {
  OFFLOAD_CUDA_TRY(Of.attribute(Which, Value));
  // The GPU may have these, but this runtime does not.
  if (Which == cudaDevAttrCooperativeLaunch ||
      Which == cudaDevAttrCooperativeMultiDeviceLaunch ||
      Which == cudaDevAttrMemoryPoolsSupported)
    Value = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *Result, cudaDeviceAttr Which,
                                   int Ordinal) {
  return withOrdinal(Ordinal, [&](Gpu &Of) {
    return Result ? askAttribute(Of, Which, *Result) : cudaErrorInvalidValue;
  });
}

static Status fillProperties(Gpu &Of, cudaDeviceProp &P) {
  P = {};
  std::snprintf(P.name, sizeof P.name, "%s", Of.Info.Model.c_str());
  P.totalGlobalMem = std::min(Of.Info.Memory, Of.Info.LargestBuffer);
  Status Failed = cudaSuccess;
  auto Ask = [&](auto &Field, cudaDeviceAttr Which) {
    int Value = 0;
    Failed = Failed ? Failed : askAttribute(Of, Which, Value);
    Field = Value;
  };
  for (int Axis = 0; Axis < 3; ++Axis) {
    Ask(P.maxThreadsDim[Axis], cudaDeviceAttr(cudaDevAttrMaxBlockDimX + Axis));
    Ask(P.maxGridSize[Axis], cudaDeviceAttr(cudaDevAttrMaxGridDimX + Axis));
  }
  Ask(P.totalConstMem, cudaDevAttrTotalConstantMemory);
  Ask(P.memPitch, cudaDevAttrMaxPitch);
  Ask(P.textureAlignment, cudaDevAttrTextureAlignment);
  Ask(P.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
  Ask(P.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  Ask(P.sharedMemPerMultiprocessor,
      cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  Ask(P.major, cudaDevAttrComputeCapabilityMajor);
  Ask(P.minor, cudaDevAttrComputeCapabilityMinor);
  Ask(P.multiProcessorCount, cudaDevAttrMultiProcessorCount);
  Ask(P.warpSize, cudaDevAttrWarpSize);
  Ask(P.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
  Ask(P.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
  Ask(P.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
  Ask(P.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
  Ask(P.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
  Ask(P.clockRate, cudaDevAttrClockRate);
  Ask(P.memoryClockRate, cudaDevAttrMemoryClockRate);
  Ask(P.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
  Ask(P.l2CacheSize, cudaDevAttrL2CacheSize);
  Ask(P.deviceOverlap, cudaDevAttrGpuOverlap);
  Ask(P.asyncEngineCount, cudaDevAttrAsyncEngineCount);
  Ask(P.concurrentKernels, cudaDevAttrConcurrentKernels);
  Ask(P.kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout);
  Ask(P.integrated, cudaDevAttrIntegrated);
  Ask(P.computeMode, cudaDevAttrComputeMode);
  Ask(P.ECCEnabled, cudaDevAttrEccEnabled);
  Ask(P.tccDriver, cudaDevAttrTccDriver);
  Ask(P.pciBusID, cudaDevAttrPciBusId);
  Ask(P.pciDeviceID, cudaDevAttrPciDeviceId);
  Ask(P.pciDomainID, cudaDevAttrPciDomainId);
  Ask(P.isMultiGpuBoard, cudaDevAttrIsMultiGpuBoard);
  Ask(P.canMapHostMemory, cudaDevAttrCanMapHostMemory);
  Ask(P.unifiedAddressing, cudaDevAttrUnifiedAddressing);
  Ask(P.managedMemory, cudaDevAttrManagedMemory);
  Ask(P.pageableMemoryAccess, cudaDevAttrPageableMemoryAccess);
  Ask(P.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
  Ask(P.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
  Ask(P.computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
  Ask(P.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
  Ask(P.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
  Ask(P.singleToDoublePrecisionPerfRatio,
      cudaDevAttrSingleToDoublePrecisionPerfRatio);
  return Failed;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *Result, int Ordinal) {
  return withOrdinal(Ordinal, [&](Gpu &Of) {
    return Result ? fillProperties(Of, *Result) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return withGpu([](Gpu &On) { return On.wait(nullptr); });
}

template <typename Handle>
static void destroyAll(Gpu &Of, std::set<Handle *> &Live) {
  for (auto It = Live.begin(); It != Live.end();) {
    if ((*It)->Owner != &Of) {
      ++It;
      continue;
    }
    (void)Of.destroy(**It);
    delete *It;
    It = Live.erase(It);
  }
}

// Regions share the device, so only what CUDA source has made is destroyed.
cudaError_t cudaDeviceReset() {
  return withGpu([](Gpu &On) {
    (void)On.wait(nullptr);
    Resources &All = Resources::get();
    std::scoped_lock Lock(All.Mutex);
    destroyAll(On, All.Streams);
    destroyAll(On, All.Events);
    for (auto [At, Each] : std::exchange(All.Allocations, {}))
      if (Each.Owner != &On)
        All.Allocations.emplace(At, Each);
      else if (Each.Kind != MemoryKind::Variable)
        (void)On.release(Each.Kind, const_cast<char *>(At));
    On.reset();
    lastError() = cudaSuccess;
    return cudaSuccess;
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

static Status accessLimit(cudaLimit Which, size_t *Value, bool Sets) {
  return withGpu([&](Gpu &Of) {
    return Value ? Of.limit(Which, *Value, Sets) : cudaErrorInvalidValue;
  });
}
cudaError_t cudaDeviceSetLimit(cudaLimit Which, size_t Value) {
  return accessLimit(Which, &Value, true);
}
cudaError_t cudaDeviceGetLimit(size_t *Result, cudaLimit Which) {
  return accessLimit(Which, Result, false);
}

// No device reaches another's memory, which CUDA allows of any pair.
cudaError_t cudaDeviceCanAccessPeer(int *Result, int, int Peer) {
  return withOrdinal(Peer, [&](Gpu &) { return giveInteger(Result, 0); });
}
cudaError_t cudaDeviceEnablePeerAccess(int Peer, unsigned) {
  return withOrdinal(Peer,
                     [](Gpu &) { return cudaErrorPeerAccessUnsupported; });
}
cudaError_t cudaDeviceDisablePeerAccess(int Peer) {
  return withOrdinal(Peer, [](Gpu &) { return cudaErrorPeerAccessNotEnabled; });
}

static Status ignoreHint() {
  return withOrdinal(0, [](Gpu &) { return cudaSuccess; });
}
cudaError_t cudaSetDeviceFlags(unsigned) { return ignoreHint(); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return ignoreHint(); }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) {
  return ignoreHint();
}
cudaError_t cudaFuncSetCacheConfig(const void *, cudaFuncCache) {
  return ignoreHint();
}
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int) {
  return ignoreHint();
}
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int, cudaStream_t) {
  return ignoreHint();
}
cudaError_t cudaProfilerStart() { return ignoreHint(); }
cudaError_t cudaProfilerStop() { return ignoreHint(); }
