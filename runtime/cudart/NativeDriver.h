//===- NativeDriver.h - The driver functions that only CUDA source needs --===//
//
// These add to backends/cuda/Driver.h. A driver's result has the number of the
// runtime API's error that means the same.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDART_NATIVEDRIVER_H
#define OFFLOAD_RUNTIME_CUDART_NATIVEDRIVER_H

#include "backends/cuda/Driver.h"

namespace offload::rt::cu {

constexpr int FunctionSharedBytes = 1, FunctionConstantBytes = 2,
              FunctionLocalBytes = 3, FunctionRegisters = 4,
              FunctionMaxDynamicBytes = 8;
constexpr int OnHost = 1, OnDevice = 2;
/// Pinned memory that every context has, and that kernels can reach.
constexpr unsigned PortableAndMapped = 3;
constexpr unsigned AttachGlobal = 1;

/// CUDA_MEMCPY2D.
struct Copy2D {
  struct End {
    size_t X, Y;
    int Kind;
    const void *Host;
    Pointer Device;
    Handle Array;
    size_t Pitch;
  } From, To;
  size_t Width, Height;
};

#define OFFLOAD_CU_SOURCE_FUNCTIONS(X)                                         \
  X(CtxSetCurrent, "", Handle)                                                 \
  X(CtxSynchronize, "", void)                                                  \
  X(CtxGetLimit, "", size_t *, int)                                            \
  X(CtxSetLimit, "", int, size_t)                                              \
  X(StreamCreateWithPriority, "", Handle *, unsigned, int)                     \
  X(StreamDestroy, "_v2", Handle)                                              \
  X(StreamQuery, "", Handle)                                                   \
  X(LaunchHostFunc, "", Handle, void (*)(void *), void *)                      \
  X(EventDestroy, "_v2", Handle)                                               \
  X(EventQuery, "", Handle)                                                    \
  X(MemGetInfo, "_v2", size_t *, size_t *)                                     \
  X(MemAllocManaged, "", Pointer *, size_t, unsigned)                          \
  X(MemFreeHost, "", void *)                                                   \
  X(MemHostRegister, "_v2", void *, size_t, unsigned)                          \
  X(MemHostUnregister, "", void *)                                             \
  X(MemHostGetDevicePointer, "_v2", Pointer *, void *, unsigned)               \
  X(Memcpy2DAsync, "_v2", const Copy2D *, Handle)                              \
  X(MemsetD2D8Async, "", Pointer, size_t, unsigned char, size_t, size_t,       \
    Handle)                                                                    \
  X(ModuleUnload, "", Handle)                                                  \
  X(ModuleGetGlobal, "_v2", Pointer *, size_t *, Handle, const char *)         \
  X(FuncSetAttribute, "", Handle, int, int)                                    \
  X(OccupancyMaxActiveBlocksPerMultiprocessor, "", int *, Handle, int, size_t)

struct NativeDriver : Driver {
#define OFFLOAD_CU_SLOT(Name, Version, ...) Result (*Name)(__VA_ARGS__);
  OFFLOAD_CU_SOURCE_FUNCTIONS(OFFLOAD_CU_SLOT)
#undef OFFLOAD_CU_SLOT
};

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_CUDART_NATIVEDRIVER_H
