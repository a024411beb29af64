//===- Tuner.h - Figures that are learned from real launches --------------===//

#ifndef OFFLOAD_RUNTIME_TUNING_TUNER_H
#define OFFLOAD_RUNTIME_TUNING_TUNER_H

#include "tuning/History.h"

#include <mutex>

namespace offload::rt {

/// Tries each work-group size on a few launches and keeps the fastest.
class Tuner {
public:
  /// The first of \p Candidates is the default. \p Kernel tells apart the
  /// kernels that share \p Hash.
  Tuner(uint64_t Hash, std::string Device, unsigned SizeClass,
        std::vector<unsigned> Candidates, size_t Kernel = 0);

  struct Trial {
    unsigned Size;
    bool Timed; ///< Whether to call record for this launch.
  };
  Trial next();
  void record(unsigned Size, double Seconds);
  /// The calls of record that it takes to decide.
  size_t trialsLeft();

private:
  std::mutex Mutex;
  HistoryKey Key;
  std::vector<unsigned> Candidates;
  std::vector<double> Fastest;
  size_t Launches = 0, Recorded = 0;
  unsigned Winner = 0;
};

/// The seconds that one piece of work takes, in one size class on one device.
class Timing {
public:
  explicit Timing(HistoryKey Key);

  /// Those of earlier processes count, if they ran under similar conditions.
  uint64_t samples() const { return Samples; }
  double rate() const { return Rate; }
  void record(double SecondsPerPiece, double Joules = 0);

  /// After this many samples, the rate is no longer that of a cold start.
  static constexpr uint64_t WarmSamples = 3;

private:
  HistoryKey Key;
  double Rate = 0, Joules = 0;
  uint64_t Samples = 0, Fresh = 0;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_TUNING_TUNER_H
