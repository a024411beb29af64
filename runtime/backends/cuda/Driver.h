//===- Driver.h - The CUDA driver functions that the runtime calls --------===//
//
// Declared here, so that building needs no CUDA toolkit.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CUDA_DRIVER_H
#define OFFLOAD_RUNTIME_BACKENDS_CUDA_DRIVER_H

#include "support/Error.h"

#include <cstddef>
#include <cstdint>

namespace offload::rt::cu {

using Result = int;
using Pointer = uint64_t;
/// Any of CUcontext, CUstream, CUevent, CUmodule and the rest.
using Handle = void *;

constexpr Result Success = 0, OutOfMemory = 2, NoDevice = 100;

enum Attribute : int {
  MaxBlockX = 2, // Y and Z follow.
  MaxGridX = 5,  // Likewise.
  Multiprocessors = 16,
  HasWatchdog = 17,
  ComputeMode = 20,
  ThreadsPerMultiprocessor = 39,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
};
constexpr int ComputeModeProhibited = 2;
constexpr int FunctionMaxThreads = 0;
constexpr int JitErrorLog = 5, JitErrorLogBytes = 6;
constexpr int CaptureRelaxed = 2;
constexpr uint64_t LaunchEnd = 0, LaunchBuffer = 1, LaunchBufferBytes = 2;
constexpr unsigned StreamNonBlocking = 1, EventWithoutTiming = 2;

// The second column is the version that the driver's header selects.
#define OFFLOAD_CU_FUNCTIONS(X)                                                \
  X(Init, "", unsigned)                                                        \
  X(GetErrorName, "", Result, const char **)                                   \
  X(DeviceGetCount, "", int *)                                                 \
  X(DeviceGet, "", int *, int)                                                 \
  X(DeviceGetName, "", char *, int, int)                                       \
  X(DeviceGetPCIBusId, "", char *, int, int)                                   \
  X(DeviceGetAttribute, "", int *, int, int)                                   \
  X(DeviceTotalMem, "_v2", size_t *, int)                                      \
  X(DevicePrimaryCtxRetain, "", Handle *, int)                                 \
  X(DevicePrimaryCtxRelease, "_v2", int)                                       \
  X(CtxPushCurrent, "_v2", Handle)                                             \
  X(CtxPopCurrent, "_v2", Handle *)                                            \
  X(StreamCreate, "", Handle *, unsigned)                                      \
  X(StreamSynchronize, "", Handle)                                             \
  X(StreamWaitEvent, "", Handle, Handle, unsigned)                             \
  X(StreamBeginCapture, "_v2", Handle, int)                                    \
  X(StreamEndCapture, "", Handle, Handle *)                                    \
  X(GraphInstantiateWithFlags, "", Handle *, Handle, unsigned long long)       \
  X(GraphLaunch, "", Handle, Handle)                                           \
  X(GraphDestroy, "", Handle)                                                  \
  X(GraphExecDestroy, "", Handle)                                              \
  X(EventCreate, "", Handle *, unsigned)                                       \
  X(EventRecord, "", Handle, Handle)                                           \
  X(EventSynchronize, "", Handle)                                              \
  X(MemAlloc, "_v2", Pointer *, size_t)                                        \
  X(MemFree, "_v2", Pointer)                                                   \
  X(MemHostAlloc, "", void **, size_t, unsigned)                               \
  X(MemcpyHtoDAsync, "_v2", Pointer, const void *, size_t, Handle)             \
  X(MemcpyDtoHAsync, "_v2", void *, Pointer, size_t, Handle)                   \
  X(MemcpyDtoDAsync, "_v2", Pointer, Pointer, size_t, Handle)                  \
  X(MemsetD8Async, "", Pointer, unsigned char, size_t, Handle)                 \
  X(ModuleLoadDataEx, "", Handle *, const void *, unsigned, int *, void **)    \
  X(ModuleGetFunction, "", Handle *, Handle, const char *)                     \
  X(FuncGetAttribute, "", int *, int, Handle)                                  \
  X(LaunchKernel, "", Handle, unsigned, unsigned, unsigned, unsigned,          \
    unsigned, unsigned, unsigned, Handle, void **, void **)

struct Driver {
#define OFFLOAD_CU_SLOT(Name, Version, ...) Result (*Name)(__VA_ARGS__);
  OFFLOAD_CU_FUNCTIONS(OFFLOAD_CU_SLOT)
#undef OFFLOAD_CU_SLOT

  /// The header selects its second version, which only recent drivers have.
  Result (*EventElapsedTime)(float *, Handle, Handle);

  /// \p Path may be empty, for the system's driver.
  Error load(const std::string &Path);

  /// A failure that names \p Call, unless \p Code is Success.
  Error check(const char *Call, Result Code,
              Reason Why = Reason::DeviceError) const;
};

/// Makes a context current, and then gives the program's own CUDA code back
/// the one that it had.
class ContextScope {
public:
  ContextScope(const Driver &Cu, Handle Context)
      : Cu(Cu), Code(Cu.CtxPushCurrent(Context)) {}
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope() {
    if (Handle Ours; Code == Success)
      Cu.CtxPopCurrent(&Ours);
  }

  Error status() const { return Cu.check("cuCtxPushCurrent", Code); }

private:
  const Driver &Cu;
  Result Code;
};

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_BACKENDS_CUDA_DRIVER_H
