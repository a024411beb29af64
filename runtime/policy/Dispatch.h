//===- Dispatch.h - Running a unit, or falling back to its serial loops ---===//
//
// The top of the runtime's work for one unit: picks devices, runs the unit, and
// prepares host memory for the serial loops if that fails.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_POLICY_DISPATCH_H
#define OFFLOAD_RUNTIME_POLICY_DISPATCH_H

#include "launch/Verify.h"
#include "memory/Messages.h"
#include "policy/Choice.h"

namespace offload::rt {

/// Everything that belongs to one of the program's threads.
struct ThreadState {
  Coherence View;
  std::vector<std::unique_ptr<UnitMemo>> Memos; ///< By UnitRecord::Index.
  Messages Mpi;
  MigrationState Trend;
  std::optional<Verification> Unverified;
  /// Pages that were readable, kept only while losing one would be noticed.
  std::array<Address, 16> ReadablePages = {};

  /// Serial loops that `auto` is timing. No call marks their end, so the clock
  /// stops at the region's next unit or at its exit.
  struct {
    Timing *For = nullptr;
    double Start = 0, Work = 0;
  } Stopwatch;

  void stopStopwatch();
};

/// One execution of a region, as far as units need to know.
struct RegionRun {
  const abi::Region &Source;
  RegionRecord *Record; ///< Null unless there is a report or a trace.
  bool IsFirstUnit;
  bool HoldsBack = false; ///< See isHeldBack.
};

abi::Outcome runUnit(ThreadState &Thread, const RegionRun &Region,
                     abi::Unit &Unit, const abi::Call &Call);

/// Why no execution of \p Unit will leave the host's one thread, if none will.
Error checkUnit(const abi::Unit &Unit);

/// Whether units may go to one device that runs work-groups well. It starts no
/// driver that the user has not named.
bool hasGpu();

/// See __offload_tiles_time.
bool prefersTimeTiles(abi::Word Work, abi::Word Steps, abi::Word Tiles);

/// False where units could only run on host threads. The program's own OpenMP
/// threads do as well there, need no guard, and would compete with the pool.
bool prefersUnitsToOpenMp();

/// The merge sort does about four times the work of std::sort, which takes an
/// accelerator or many threads to repay.
bool prefersMergeSort();

/// Records that the serial loops are about to run, and makes everything current
/// for them. \p Tag, if not null, replaces the reason's own.
void fallBack(ThreadState &Thread, RegionRecord *Region, abi::Unit &Unit,
              const Error &Why, const char *Tag = nullptr);

/// Records that the unit's guard failed, and that its inner loops will be
/// tried.
void fallInward(RegionRecord *Region, abi::Unit &Unit, const char *Tag);

/// Records that a host loop has gone over to its copy without units.
void recordQuietLoop(RegionRecord *Region, abi::Site &Where);

/// After the serial loops of RunVerify.
void finishVerification(ThreadState &Thread, RegionRecord *Region);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_POLICY_DISPATCH_H
