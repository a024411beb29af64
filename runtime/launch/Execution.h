//===- Execution.h - The state of one execution of a unit -----------------===//
//
// Execution is the context that all of launch/ passes around. UnitMemo keeps
// what is worth reusing from one execution to the next.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_EXECUTION_H
#define OFFLOAD_RUNTIME_LAUNCH_EXECUTION_H

#include "launch/Footprint.h"
#include "launch/Program.h"
#include "report/Records.h"
#include "tuning/GroupSizeTrials.h"

#include <memory>
#include <set>

/// Receives the launches of a driver function.
struct offload::abi::Attempt {
  virtual rt::Error launch(const Kernel &K, const int64_t *Extents,
                           const Word *Words) = 0;

  rt::Error Failed;
  /// The loops that ran on one device thread, and how often.
  std::map<Site *, uint64_t> SerialLaunches;
  const Unit *Of = nullptr;

protected:
  ~Attempt() = default;
};

namespace offload::rt {

/// What one thread remembers about a unit, so that repeating it is cheap.
class UnitMemo {
public:
  /// \p IsNew tells whether it had to be worked out.
  Error footprint(const abi::Unit &Unit, const abi::Call &Call, Coherence &View,
                  const Footprint *&Result, bool &IsNew);

  const Program &program(Device &On, const abi::Unit &Unit, uint64_t Identity);

  Windows Learned;

  /// Speculation that keeps failing is skipped, for longer each time.
  struct {
    unsigned Failures = 0, Skips = 0;
    Error Last;
  } Backoff;

  /// By device, kernel and size class.
  std::map<std::tuple<const Device *, size_t, unsigned>, GroupSizeTrials>
      Tuners;
  /// By device and size class.
  std::map<std::pair<const Device *, unsigned>, Timing> Timings;
  /// Accelerators that have failed to run it.
  std::set<const Device *> FailedDevices;
  uint64_t Runs = 0;

private:
  struct Entry {
    std::vector<Word> Bases;
    std::vector<abi::Span> Spans;
    uint64_t WindowVersion = 0;
    bool IsUsable = false;
    Footprint Data;
  };
  /// The latest footprints: enough for a time loop that rotates its buffers.
  std::array<Entry, 6> Recent;
  size_t Oldest = 0;
  std::map<const Device *, Program> Programs;
};

struct Execution {
  const abi::Unit &Unit;
  const abi::Call &Call;
  UnitRecord &Record;
  UnitMemo &Memo;
  Coherence &View;
  RegionRecord *Region; ///< Null unless there is a report or a trace.
  /// Whether to wait for the kernels and count their time.
  bool IsTimed = false;

  uint64_t MaxItems = 0;
  /// With IsTimed: the time before the last attempt's kernels, which went into
  /// finding footprints and windows that later executions reuse.
  double LearningSeconds = 0;

  Word workPerLaunch() const {
    return Call.Work / std::max<Word>(Call.Launches, 1);
  }
  /// The driver function's launch, if it makes exactly one.
  struct OnlyLaunch {
    std::array<int64_t, 3> Sizes;
    std::vector<Word> Words;
  };
  std::optional<OnlyLaunch> onlyLaunch() const;

  /// Calls the driver function. What it reports counts only once the attempt
  /// has succeeded, in noteSerialLaunches.
  Error drive(abi::Attempt &Into) const;
  void noteSerialLaunches(const abi::Attempt &Done) const;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_EXECUTION_H
