//===- Driver.h - The OpenCL functions that the runtime calls -------------===//
//
// Declared here from the specification, so that building needs no OpenCL.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_OPENCL_DRIVER_H
#define OFFLOAD_RUNTIME_BACKENDS_OPENCL_DRIVER_H

#include "support/Error.h"

#include <cstddef>
#include <cstdint>

namespace offload::rt::cl {

using Int = int32_t;
using Uint = uint32_t;
using Bits = uint64_t;
/// Any of cl_platform_id, cl_device_id, cl_context, cl_mem and the rest.
using Handle = void *;

constexpr Int Success = 0, DeviceNotFound = -1, AllocationFailure = -4,
              OutOfResources = -5, OutOfHostMemory = -6,
              InvalidBufferSize = -61, PlatformNotFound = -1001;

constexpr Bits TypeGpu = 1 << 2, TypeAccelerator = 1 << 3, TypeAll = 0xffffffff;
constexpr Bits FpDenormals = 1 << 0, FpRoundedDivideSqrt = 1 << 7;
constexpr Bits MemReadWrite = 1 << 0;
constexpr Bits QueueOutOfOrder = 1 << 0;

enum Query : Uint {
  PlatformName = 0x0902,
  DeviceType = 0x1000,
  DeviceVendorId = 0x1001,
  DeviceComputeUnits = 0x1002,
  DeviceMaxDimensions = 0x1003,
  DeviceMaxItemSizes = 0x1005,
  DeviceAddressBits = 0x100d,
  DeviceMaxAllocation = 0x1010,
  DeviceMaxParameterBytes = 0x1017,
  DeviceSingleFp = 0x101b,
  DeviceMemory = 0x101f,
  DeviceLocalMemory = 0x1023,
  DeviceLittleEndian = 0x1026,
  DeviceAvailable = 0x1027,
  DeviceName = 0x102b,
  DriverVersion = 0x102d,
  DeviceVersion = 0x102f,
  DeviceExtensions = 0x1030,
  DeviceDoubleFp = 0x1032,
  DeviceIlVersion = 0x105b,
  ProgramBinarySizes = 0x1165,
  ProgramBinaries = 0x1166,
  ProgramBuildLog = 0x1183,
  KernelArguments = 0x1191,
  KernelGroupSize = 0x11b0,
};

// Commands end with a wait list and an event.
#define OFFLOAD_CL_EVENTS Uint, const Handle *, Handle *

#define OFFLOAD_CL_FUNCTIONS(X)                                                \
  X(Int, GetPlatformIDs, Uint, Handle *, Uint *)                               \
  X(Int, GetPlatformInfo, Handle, Uint, size_t, void *, size_t *)              \
  X(Int, GetDeviceIDs, Handle, Bits, Uint, Handle *, Uint *)                   \
  X(Int, GetDeviceInfo, Handle, Uint, size_t, void *, size_t *)                \
  X(void *, GetExtensionFunctionAddressForPlatform, Handle, const char *)      \
  X(Handle, CreateContext, const intptr_t *, Uint, const Handle *, void *,     \
    void *, Int *)                                                             \
  X(Int, ReleaseContext, Handle)                                               \
  X(Handle, CreateCommandQueue, Handle, Handle, Bits, Int *)                   \
  X(Int, ReleaseCommandQueue, Handle)                                          \
  X(Handle, CreateBuffer, Handle, Bits, size_t, void *, Int *)                 \
  X(Int, ReleaseMemObject, Handle)                                             \
  X(Handle, CreateProgramWithIL, Handle, const void *, size_t, Int *)          \
  X(Handle, CreateProgramWithSource, Handle, Uint, const char **,              \
    const size_t *, Int *)                                                     \
  X(Handle, CreateProgramWithBinary, Handle, Uint, const Handle *,             \
    const size_t *, const char **, Int *, Int *)                               \
  X(Int, BuildProgram, Handle, Uint, const Handle *, const char *, void *,     \
    void *)                                                                    \
  X(Int, GetProgramInfo, Handle, Uint, size_t, void *, size_t *)               \
  X(Int, GetProgramBuildInfo, Handle, Handle, Uint, size_t, void *, size_t *)  \
  X(Int, ReleaseProgram, Handle)                                               \
  X(Handle, CreateKernel, Handle, const char *, Int *)                         \
  X(Int, GetKernelInfo, Handle, Uint, size_t, void *, size_t *)                \
  X(Int, GetKernelWorkGroupInfo, Handle, Handle, Uint, size_t, void *,         \
    size_t *)                                                                  \
  X(Int, SetKernelArg, Handle, Uint, size_t, const void *)                     \
  X(Int, EnqueueNDRangeKernel, Handle, Handle, Uint, const size_t *,           \
    const size_t *, const size_t *, OFFLOAD_CL_EVENTS)                         \
  X(Int, EnqueueWriteBuffer, Handle, Handle, Uint, size_t, size_t,             \
    const void *, OFFLOAD_CL_EVENTS)                                           \
  X(Int, EnqueueReadBuffer, Handle, Handle, Uint, size_t, size_t, void *,      \
    OFFLOAD_CL_EVENTS)                                                         \
  X(Int, EnqueueCopyBuffer, Handle, Handle, Handle, size_t, size_t, size_t,    \
    OFFLOAD_CL_EVENTS)                                                         \
  X(Int, EnqueueFillBuffer, Handle, Handle, const void *, size_t, size_t,      \
    size_t, OFFLOAD_CL_EVENTS)                                                 \
  X(Int, WaitForEvents, Uint, const Handle *)                                  \
  X(Int, ReleaseEvent, Handle)                                                 \
  X(Int, Flush, Handle)                                                        \
  X(Int, Finish, Handle)

struct Driver {
#define OFFLOAD_CL_SLOT(Result, Name, ...) Result (*Name)(__VA_ARGS__);
  OFFLOAD_CL_FUNCTIONS(OFFLOAD_CL_SLOT)
#undef OFFLOAD_CL_SLOT

  /// Binds every function from the ICD loader.
  Error load();

  /// Zero if the device does not answer the query.
  template <typename Value> Value ask(Handle Device, Query What) const {
    Value Answer{};
    return GetDeviceInfo(Device, What, sizeof Answer, &Answer, nullptr)
               ? Value{}
               : Answer;
  }
  std::string askText(Handle Device, Query What) const;
};

/// The answer to a query for a string, made through Get(size, value, needed).
template <typename Getter> std::string readText(Getter Get) {
  size_t Size = 0;
  if (Get(0, nullptr, &Size))
    return {};
  std::string Text(Size, '\0');
  return Get(Size, Text.data(), nullptr) ? "" : Text.c_str();
}

/// A failure that names \p Call, unless \p Code is Success.
Error check(const char *Call, Int Code, Reason Why = Reason::DeviceError);

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_BACKENDS_OPENCL_DRIVER_H
