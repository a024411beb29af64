//===- Replay.h - Launching a time loop as a graph ------------------------===//
//
// Queuing a short kernel takes longer than running it. Once the same few
// launches have followed each other for a while, further ones are only counted
// as long as they keep to the cycle, and go out dozens at a time as one graph.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDA_REPLAY_H
#define OFFLOAD_RUNTIME_CUDA_REPLAY_H

#include "core/Device.h"
#include "cuda/Driver.h"

namespace offload::rt::cu {

/// Every call needs the context to be current.
class Replay {
public:
  Replay(const Driver &Cu, Handle Stream) : Cu(Cu), Stream(Stream) {}

  Error launch(Handle Kernel, const Grid &Shape, const Arguments &Values);

  /// Queues the launches that were only counted. It must come before any other
  /// use of the stream.
  Error settle();

  /// Whether settle has anything to do. Needs no context.
  bool isWatching() const { return Seen; }

  /// Whether a launch that was accepted could not be queued after all.
  bool hasDropped() const { return Dropped; }

private:
  struct Launch {
    Handle Kernel = nullptr;
    Grid Shape;
    Arguments Values;
  };
  static constexpr size_t LongestCycle = 16;

  Error issue(Handle Kernel, const Grid &Shape, const Arguments &Values,
              Handle On);
  Error settleLocked();
  void capture(size_t Period);
  /// The launch that the graph has at \p Position.
  const Launch &expected(size_t Position) const {
    return Recent[(Seen - Cycle + Position % Cycle) % LongestCycle];
  }

  const Driver &Cu;
  Handle Stream, CaptureStream = nullptr;
  std::mutex Mutex;
  std::atomic<bool> Dropped = false;
  bool CannotCapture = false;

  std::array<Launch, LongestCycle> Recent;
  std::atomic<size_t> Seen = 0;
  /// At P - 1: how many launches in a row have equalled the one P before.
  std::array<unsigned, LongestCycle> Streaks = {};

  Handle Graph = nullptr;
  size_t Cycle = 0, Length = 0, Counted = 0;
};

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_CUDA_REPLAY_H
