//===- StagingRing.h - Fast copies of pageable memory ---------------------===//
//
// The driver stages a copy of ordinary memory through pinned memory on one
// thread, which is far slower than the link. Here the host's threads fill or
// empty one pinned slot together, while the link works on another. With a pair
// of slots for each direction, an upload and a download go on at once.
//
// Pinning a byte costs ten times as much as copying it, so a slot is pinned
// when it is first needed, and grows only once the traffic has repaid that.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CUDA_STAGINGRING_H
#define OFFLOAD_RUNTIME_BACKENDS_CUDA_STAGINGRING_H

#include "backends/cuda/Driver.h"
#include "device/Device.h"

#include <deque>
#include <list>

namespace offload::rt::cu {

/// The streams behind a device's queues.
struct Streams {
  Handle Main = nullptr, Uploads = nullptr, Downloads = nullptr;
};

/// Every call but start and cancel needs the context to be current.
class StagingRing {
public:
  StagingRing(const Driver &Cu, Streams Queues) : Cu(Cu), Queues(Queues) {}

  /// Returns once the bytes are staged; the link may still be moving them.
  Error upload(const Location &To, uint64_t Bytes, PieceFunction Fill);

  /// As those of Device.
  void start(const Download &Job);
  Error complete(const Download &Job);
  /// Instead of complete, when the driver cannot be called.
  void cancel(const Download &Job);

private:
  struct Slot {
    char *Memory = nullptr;
    uint64_t Bytes = 0;
    Handle Free = nullptr; ///< Reached when the link is done with Memory.
  };
  /// A download that has been started.
  struct Progress {
    const Download *Job;
    uint64_t Requested = 0, Arrived = 0;
    Error Failed = {};
  };
  /// A piece that is on its way to the host.
  struct Arrival {
    Slot In;
    Progress *Of;
    uint64_t At, Bytes;
  };

  Error take(uint64_t Wanted, size_t Spare, Slot &Result);
  Error mark(Slot &S, Handle Stream);
  Error chooseStream(const Event &After, Handle Own, Handle &Result);
  Error send(Pointer To, uint64_t &At, uint64_t Bytes, PieceFunction Fill,
             Handle Stream);
  Error request(Progress &P);
  void receive();
  void advanceDownloads();
  std::list<Progress>::iterator find(const Download &Job);
  void forget(std::list<Progress>::iterator It);

  const Driver &Cu;
  Streams Queues;
  std::mutex Mutex;
  uint64_t Traffic = 0;  ///< All the bytes that have been asked for.
  std::deque<Slot> Idle; ///< The one that is free soonest comes first.
  std::list<Progress> Started;
  std::deque<Arrival> Arriving;
};

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_BACKENDS_CUDA_STAGINGRING_H
