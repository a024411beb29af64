//===- Attributes.cpp - An OpenCL device, described as a GPU --------------===//

#include "cudart/Attributes.h"

#include <algorithm>

namespace offload::rt::cudart {

uint64_t attributeOf(const DeviceInfo &Info, cudaDeviceAttr Which) {
  switch (Which) {
  case cudaDevAttrMaxThreadsPerBlock:
  case cudaDevAttrMaxBlockDimX:
  case cudaDevAttrMaxBlockDimY:
    return std::min<uint64_t>(
        Info.MaxGroupSide[Which == cudaDevAttrMaxBlockDimY], 1024);
  case cudaDevAttrMaxBlockDimZ:
    return std::min<uint64_t>(Info.MaxGroupSide[2], 64);
  case cudaDevAttrMaxGridDimX:
  case cudaDevAttrMaxPitch:
    return INT_MAX;
  case cudaDevAttrMaxGridDimY:
  case cudaDevAttrMaxGridDimZ:
    return 65535;
  case cudaDevAttrMaxSharedMemoryPerBlock:
    return std::min(Info.MaxSharedBytes, 48 * KiB);
  case cudaDevAttrMaxSharedMemoryPerBlockOptin:
  case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
    return std::min(Info.MaxSharedBytes, 227 * KiB);
  case cudaDevAttrMultiProcessorCount:
    return Info.ComputeUnits;
  case cudaDevAttrMaxThreadsPerMultiProcessor:
    return 2048;
  case cudaDevAttrMaxBlocksPerMultiprocessor:
    return 32;
  case cudaDevAttrCanMapHostMemory:
  case cudaDevAttrManagedMemory:
    return !Info.IsRemote;
  case cudaDevAttrUnifiedAddressing:
  case cudaDevAttrHostRegisterSupported:
  case cudaDevAttrGpuOverlap:
  case cudaDevAttrAsyncEngineCount:
    return 1;
  // OpenCL has no such numbers. Programs divide by them, so these are those of
  // a small GPU of compute capability 7.0.
  case cudaDevAttrComputeCapabilityMajor:
    return 7;
  case cudaDevAttrWarpSize:
    return 32;
  case cudaDevAttrTotalConstantMemory:
  case cudaDevAttrMaxRegistersPerBlock:
  case cudaDevAttrMaxRegistersPerMultiprocessor:
    return 65536;
  case cudaDevAttrClockRate:
  case cudaDevAttrMemoryClockRate:
    return 1000000;
  case cudaDevAttrTextureAlignment:
  case cudaDevAttrGlobalMemoryBusWidth:
    return 256;
  case cudaDevAttrSingleToDoublePrecisionPerfRatio:
    return 2;
  default:
    return 0;
  }
}

} // namespace offload::rt::cudart
