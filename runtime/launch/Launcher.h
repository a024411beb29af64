//===- Launcher.h - Running a unit's kernels on one device ----------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_LAUNCHER_H
#define OFFLOAD_RUNTIME_LAUNCH_LAUNCHER_H

#include "launch/AuxBuffers.h"
#include "launch/Geometry.h"
#include "launch/Placement.h"
#include "launch/Variants.h"

namespace offload::rt {

/// Turns each launch of a driver function into the entries that abi/Kernel.h
/// lists, and owns the work buffer and the Aux buffers that they need.
class Launcher {
public:
  Launcher(Execution &Run, Device &On) : Run(Run), On(On), Aux(Run, On) {}

  Device &device() const { return On; }

  /// Builds and allocates all that any launch needs, so that none fails for
  /// lack of it.
  Error prepare(const Footprint &Data);

  /// Whether its kernels write nothing if they report a failure.
  bool failsCleanly() const { return IsSparse; }

  /// Queues the outermost extent's [First, Last) of launch number \p Count.
  Error launch(const Placement &Place, const abi::Kernel &K, Extents Sizes,
               const Word *Words, Word Count, Word First, Word Last);

  /// For the report, where the pieces of a launch may count as one.
  void countLaunch();

  /// Folds \p States, two results of \p K in order, into the result.
  Error combine(const abi::Kernel &K, const Word *Words,
                const std::vector<Word> &States);

  /// What the kernels have reported. Waits for them if there is any.
  struct Findings {
    abi::Status Status = {};
    std::vector<abi::Miss> Misses;
    std::vector<Word> Result; ///< Empty if no launch had states.
  };
  Error collect(Findings &Found, bool WantResult);

  /// Whether a kernel has raised a failure, where it costs nothing to know.
  bool hasFailed() const;
  bool hasLaunched() const { return Launched; }

  /// The device memory that prepare takes, for a unit without Aux buffers.
  static uint64_t workBytes(const abi::Unit &Unit, const DeviceInfo &Info);

private:
  /// What kernels are told about an array's Aux buffer.
  using SliceSource = FunctionRef<AuxBuffers::Slices(size_t Array)>;

  bool updatesSparsely() const;
  Word tripsOf(const abi::Kernel &K, const Word *Words) const;
  Word binBytes(const abi::Kernel &K) const;
  void choose(const abi::Kernel &K, Extents Sizes, const Word *Words);
  Word threadsFor(const abi::Kernel &K, uint64_t Items) const;
  void bind(const Placement *Place, const abi::Kernel &K, const Word *Words,
            SliceSource SlicesOf);
  Error runRange(const Placement &Place, const abi::Kernel &K, Extents Sizes,
                 const Word *Words);
  Error runSparse(const Placement &Place, const abi::Kernel &K, uint64_t Items,
                  const Word *Words);
  Error addToEarlierCuts(const abi::Kernel &K, bool IsFirst);
  Error merge(const abi::Kernel &K, bool Scanned);
  Error fold(const abi::Kernel &K, uint64_t Items);
  Error foldInGroups(const abi::Kernel &K);
  Error scanCounts(const abi::Kernel &K, Word Threads, Word States);
  Error combineStates(const abi::Kernel &K, Word Count, Word States);
  Error runMain(const abi::Kernel &K, Extents Sizes, uint64_t Items);
  Error runFlat(const abi::Kernel &K, abi::Entry Which, uint64_t Threads);
  Error issue(const abi::Kernel &K, const Function &Target, Grid Shape);
  Function entry(const abi::Kernel &K, abi::Entry Which) const;
  unsigned workersFor(const abi::Kernel &K, uint64_t Items) const;

  Execution &Run;
  Device &On;
  const Program *Code = nullptr;
  const Footprint *Data = nullptr;
  Buffer Work;
  AuxBuffers Aux;
  bool IsSparse = false;
  Word ResultAt = 0, CutsAt = 0, StatesAt = 0, ResultBytes = 0;
  Word OpenStates = 0; ///< Of a kernel that resumes.
  abi::Control Control = {};
  Arguments Values;
  size_t ControlAt = 0;
  bool Launched = false;
  ChosenVariant Chosen = {}; ///< For the launch that is being issued.
  Buffer Scratch;
  uint64_t ScratchBytes = 0; ///< For each host thread.
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_LAUNCHER_H
