//===- Gpu.h - What CUDA's runtime API needs of a device ------------------===//
//
// One implementation calls NVIDIA's driver. The other works on any Device that
// loads SPIR-V. The API has checked every argument that arrives here.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDART_GPU_H
#define OFFLOAD_RUNTIME_CUDART_GPU_H

#include "cudart/Registry.h"
#include "cudart/include/cuda_runtime_api.h"
#include "device/Devices.h"

namespace offload::rt::cudart {
class Gpu;
} // namespace offload::rt::cudart

struct CUstream_st {
  offload::rt::cudart::Gpu *Owner;
  void *Handle; ///< The driver's; null for the default stream.
};

struct CUevent_st {
  offload::rt::cudart::Gpu *Owner;
  bool IsTimed;
  bool IsRecorded = false;
  void *Handle = nullptr; ///< The driver's.
  double Seconds = 0;     ///< Without one: when it was reached.
};

namespace offload::rt::cudart {

using Status = cudaError_t;
using Stream = CUstream_st;
using Marker = CUevent_st;

/// Returns from the calling function if \p Expression fails.
#define OFFLOAD_CUDA_TRY(Expression)                                           \
  do {                                                                         \
    if (cudaError_t TriedAndFailed = (Expression))                             \
      return TriedAndFailed;                                                   \
  } while (false)

enum class MemoryKind {
  Device,
  Variable, ///< Device memory that belongs to a module.
  Pinned,
  Registered, ///< The program's own memory, pinned.
  Managed,
};

/// One end of a copy, or the target of a fill.
struct Side {
  char *At;
  size_t Pitch;
  bool IsOnDevice = false;
};

/// The shape of a copy or a fill. Neither number is zero.
struct Rows {
  size_t Width, Height;
};

struct LaunchShape {
  dim3 Grid, Block;
  size_t SharedBytes;
};

class Gpu {
public:
  Gpu(DeviceName Name, DeviceInfo Info)
      : Name(std::move(Name)), Info(std::move(Info)) {}
  Gpu(const Gpu &) = delete;
  Gpu &operator=(const Gpu &) = delete;
  virtual ~Gpu() = default;

  const DeviceName Name;
  const DeviceInfo Info;
  /// Null until activate has succeeded.
  std::atomic<Device *> Opened = nullptr;

  /// The only call that needs no activate before it.
  virtual Status attribute(cudaDeviceAttr Which, int &Value) = 0;
  /// Opens the device if need be, and lets this thread use it.
  virtual Status activate() = 0;
  /// Forgets the modules and any failure. All memory has been released.
  virtual void reset() = 0;
  virtual Status limit(cudaLimit Which, size_t &Value, bool Sets) = 0;

  /// For registered memory, \p Result is the range's start already.
  virtual Status allocate(MemoryKind Kind, size_t Bytes, void *&Result) = 0;
  virtual Status release(MemoryKind Kind, void *At) = 0;
  virtual Status freeBytes(size_t &Result) = 0;
  /// Lets kernels reach pinned memory.
  virtual Status mapHost(void *Host, void *&Result) = 0;
  /// Whether memory of that kind is copied as the device's, or as the host's.
  virtual bool holds(MemoryKind Kind) const = 0;
  /// At least one side is on the device. Memory that is not pinned is done with
  /// when this returns.
  virtual Status copy(Side To, Side From, Rows Shape, const Stream &On) = 0;
  virtual Status fill(Side To, unsigned char Value, Rows Shape,
                      const Stream &On) = 0;

  virtual Status addressOf(const Symbol &Variable, void *&Result) = 0;
  virtual Status describe(const Symbol &Kernel, cudaFuncAttributes &Result) = 0;
  virtual Status allowSharedBytes(const Symbol &Kernel, int Bytes) = 0;
  virtual Status residentBlocks(const Symbol &Kernel, int Threads,
                                size_t SharedBytes, int &Result) = 0;
  virtual Status launch(const Symbol &Kernel, const LaunchShape &Shape,
                        void **Arguments, const Stream &On) = 0;

  virtual Status create(Stream &New, unsigned Flags, int Priority) = 0;
  virtual Status destroy(Stream &Old) = 0;
  /// Null is all streams. If \p Polls, it may answer cudaErrorNotReady instead.
  virtual Status wait(const Stream *For, bool Polls = false) = 0;
  virtual Status callHost(const Stream &On, cudaHostFn_t Function,
                          void *Data) = 0;

  virtual Status create(Marker &New) = 0;
  virtual Status destroy(Marker &Old) = 0;
  virtual Status record(Marker &Event, const Stream &On) = 0;
  virtual Status wait(const Marker &For, bool Polls = false) = 0;
  virtual Status holdBack(const Stream &Waiter, const Marker &Until) = 0;
  virtual Status elapsed(const Marker &From, const Marker &To,
                         float &Milliseconds) = 0;

protected:
  /// Sets Opened, or says why it cannot.
  Status open();
};

std::unique_ptr<Gpu> makeNativeGpu(const DeviceName &Name,
                                   const DeviceInfo &Info);
std::unique_ptr<Gpu> makePortableGpu(const DeviceName &Name,
                                     const DeviceInfo &Info);

} // namespace offload::rt::cudart

#endif // OFFLOAD_RUNTIME_CUDART_GPU_H
