//===- Messages.h - Calls of MPI inside a region --------------------------===//
//
// A call that is known only needs its own buffers on the host. A buffer of a
// pending receive belongs to the library until the wait. Kernels may run in
// between and load it along with their own data, so the wait drops it again:
//
//   MPI_Irecv(halo, ..., &request);   // drops the device's copy of the halo
//   for (...) inner[i] = ...;         // may load it, and does not use it
//   MPI_Wait(&request, ...);          // drops it again
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_MESSAGES_H
#define OFFLOAD_RUNTIME_MEMORY_MESSAGES_H

#include "abi/Abi.h"
#include "memory/Coherence.h"

#include <unordered_map>

namespace offload::rt {

/// One thread's calls.
class Messages {
public:
  /// Makes current what the call may touch. Returns false if that may be
  /// anything.
  bool before(Coherence &View, abi::Message &Call);

  /// Notes the request that the call has started.
  void after(const abi::Message &Call);

  /// Code that was not seen may have completed requests, and reused their
  /// handles.
  void forgetRequests() { Pending.clear(); }

private:
  /// By handle: what the library may write until the request completes.
  std::unordered_map<abi::Word, RangeSet> Pending;
  RangeSet Written; ///< By the call that is under way.

  friend class MessageArguments;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_MESSAGES_H
