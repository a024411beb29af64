//===- AuxBuffers.h - Private copies, replicas and claims -----------------===//
//
// Some arrays need a second buffer beside their data: one copy for each thread
// of a privatized array, replicas of a histogram's bins, or a record of which
// iteration has touched each element.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_AUXBUFFERS_H
#define OFFLOAD_RUNTIME_LAUNCH_AUXBUFFERS_H

#include "launch/Execution.h"

namespace offload::rt {

class Placement;

/// The Aux buffers of one attempt at a unit on one device; see abi::ArrayFlags.
class AuxBuffers {
public:
  AuxBuffers(const Execution &Run, Device &On) : Run(Run), On(On) {}

  /// What kernels are told about one array's.
  struct Slices {
    Word Memory = 0;
    Word Replicas = 0;
    uint64_t Stride = 0;
  };

  Error allocate(const Footprint &Data, Word MostThreads);
  /// Instead, for a sparse update: one slice for each accumulated array, whose
  /// contents never matter.
  Error allocateScratch(const Footprint &Data);

  /// The most threads that \p K has slices for.
  Word mostThreads(const abi::Kernel &K) const;
  /// Clears replicas and claims for a launch.
  Error reset(const abi::Kernel &K, Word Threads);
  /// Copies the windows of the arrays with abi::ArraySnapshot.
  Error takeSnapshots(const abi::Kernel &K, const Placement &Place,
                      const Footprint &Data);
  Slices slicesOf(size_t Array) const;

private:
  struct Aux {
    Buffer Memory;
    uint64_t SliceBytes = 0;
    bool IsPerThread = false;
    Word MostReplicas = 0, Replicas = 0;
  };

  const Execution &Run;
  Device &On;
  std::vector<Aux> Auxes;
  Word AuxThreads = UINT64_MAX;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_AUXBUFFERS_H
