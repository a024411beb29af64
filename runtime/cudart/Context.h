//===- Context.h - What the functions of CUDA's runtime API share ---------===//
//
// The devices that a program sees, each thread's current device and last error,
// and the handles and allocations that are alive.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDART_CONTEXT_H
#define OFFLOAD_RUNTIME_CUDART_CONTEXT_H

#include "cudart/Gpu.h"

#include <set>

namespace offload::rt::cudart {

/// Runs the body of an API function: starts the runtime, keeps a failure as the
/// thread's last error, and adds what was spent to the report.
Status apiCall(FunctionRef<Status()> Body);

Status &lastError();
int &currentOrdinal();

/// Those that OFFLOAD_DEVICE selects, in the order of their CUDA numbers.
Status listGpus(const std::vector<Gpu *> *&Result);
/// Not activated.
Status findGpu(int Ordinal, Gpu *&Result);

/// apiCall, with the thread's device, activated.
Status withGpu(FunctionRef<Status(Gpu &)> Body);
/// apiCall, with a live stream or the thread's default one. Its device is
/// active.
Status withStream(cudaStream_t Handle,
                  FunctionRef<Status(Gpu &, const Stream &)> Body);

/// Makes \p Kernel the report's entry for what follows, and for the uploads
/// since the last launch.
void accountLaunch(const Symbol &Kernel, Gpu &On, uint64_t Threads,
                   double Start, double KernelSeconds);

struct Allocation {
  size_t Bytes;
  MemoryKind Kind;
  Gpu *Owner;
};

struct Resources {
  std::mutex Mutex;
  std::map<const char *, Allocation> Allocations;
  std::set<Stream *> Streams;
  std::set<Marker *> Events;

  static Resources &get();
  /// The allocation that holds \p At, and how many of its bytes are left there.
  std::optional<Allocation> find(const void *At);
};

} // namespace offload::rt::cudart

#endif // OFFLOAD_RUNTIME_CUDART_CONTEXT_H
