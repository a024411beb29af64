//===- StagingRing.h - Fast copies of pageable memory ---------------------===//
//
// The driver stages a copy of ordinary memory through pinned memory on one
// thread, which is far slower than the link. Here several threads do it, each
// filling or emptying one pinned slot while the link works on its other.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDA_STAGINGRING_H
#define OFFLOAD_RUNTIME_CUDA_STAGINGRING_H

#include "core/Device.h"
#include "cuda/Driver.h"

namespace offload::rt::cu {

class StagingRing {
public:
  StagingRing(const Driver &Cu, Handle Context, Handle Stream)
      : Cu(Cu), Context(Context), Stream(Stream) {}

  /// Returns once the bytes are staged; the link may still be moving them.
  Error upload(Pointer To, uint64_t Bytes, PieceFunction Fill);
  Error download(Pointer From, uint64_t Bytes, PieceFunction Read);

private:
  struct Slot {
    char *Memory = nullptr;
    Handle Free = nullptr; ///< Reached when the link is done with Memory.
  };
  struct Lane {
    std::array<Slot, 2> Slots;
    size_t Turn = 0;
  };
  class Job;

  Error provide(Lane &L);
  Error run(uint64_t Bytes, FunctionRef<Error(Lane &, Job &)> Work);
  Error mark(Slot &S);
  Error await(Slot &S);

  const Driver &Cu;
  Handle Context, Stream;
  std::mutex Mutex;
  /// Pinning is slow, so a lane gets its memory when a copy is large enough.
  std::array<Lane, 8> Lanes;
  size_t Provided = 0;
};

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_CUDA_STAGINGRING_H
