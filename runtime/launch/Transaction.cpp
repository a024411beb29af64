//===- Transaction.cpp - A unit commits whole or leaves no trace ----------===//

#include "launch/Transaction.h"

#include "device/DeviceTimer.h"
#include "launch/Launcher.h"
#include "launch/Pipelining.h"
#include "support/Clock.h"

#include <cstring>

namespace offload::rt {

using namespace abi;

namespace {

/// Windows grow geometrically, so only a chain of indirections takes many.
constexpr unsigned MostAttempts = 48;
constexpr Word OverlappedWork = 30000000;

class WholeAttempt final : public Attempt {
public:
  WholeAttempt(Execution &Run, Device &On, const Footprint &Data)
      : Run(Run), On(On), Data(Data), Place(Run.View, On, Data),
        Kernels(Run, On) {}

  Error open(Placement::Undo Level) {
    OFFLOAD_TRY(Kernels.prepare(Data));
    if (Kernels.failsCleanly())
      Level = Placement::Undo::None;
    return Place.open(Level, Run.Unit.Flags & UnitHostRelocates);
  }

  Error launch(const Kernel &K, const int64_t *Sizes,
               const Word *Words) override {
    Extents Whole = {Word(Sizes[0]), Word(Sizes[1]), Word(Sizes[2])};
    // Without a grid, a GPU's version shares each inner loop in one work-group.
    bool IsShared = Run.Unit.Flags & UnitNeedsGpu && !K.Rank && hasTrips(K);
    Run.MaxItems = std::max(Run.MaxItems,
                            IsShared ? Words[K.NumWords - 1] : itemsOf(Whole));
    Word Last = divideUp(Whole[K.Rank ? K.Rank - 1 : 0], IsPilot ? 64 : 1);
    OFFLOAD_TRY(Kernels.launch(Place, K, Whole, Words, ++Count, 0, Last));
    Kernels.countLaunch();
    return IsPilot || Kernels.hasFailed() ? Error(Reason::RarePath, "")
                                          : Error();
  }

  /// One attempt at a unit. If it fails, its only effect is to fill in Found.
  Error complete(bool Eager);

  Launcher::Findings Found;
  bool IsPilot = false; ///< Runs a small sample to learn windows, then fails.

private:
  Error runKernels(bool Wait);
  Error bringHome();

  Execution &Run;
  Device &On;
  const Footprint &Data;
  Placement Place;
  Launcher Kernels;
  Word Count = 0;
};

} // namespace

static Error explain(uint32_t Failures) {
  if (Failures & FailMiss)
    return {Reason::UnboundedIndex,
            "subscripts that depend on data kept leaving the copied range"};
  if (Failures & FailRarePath)
    return {Reason::RarePath,
            "an iteration reached a break, return, assert, throw or message, "
            "or a call or pointer that only the host can follow"};
  if (Failures & FailConflict)
    return {Reason::ConflictingIterations,
            "two iterations touched the same element"};
  if (Failures)
    return {Reason::OrderSensitiveValue,
            "a floating-point value, such as NaN, -0.0 or one that overflows, "
            "needs the serial loop"};
  return {};
}

Error WholeAttempt::runKernels(bool Wait) {
  auto Drive = [this] {
    Error Stopped = Run.drive(*this);
    return Kernels.hasFailed() ? Error() : Stopped;
  };
  if (DeviceTimer Timer(On); Run.IsTimed) {
    OFFLOAD_TRY(Timer.time(Drive));
    OFFLOAD_TRY(Timer.addTo(threadMeter().KernelSeconds));
  } else {
    OFFLOAD_TRY(Drive());
    OFFLOAD_TRY(
        withRetry(On, [&] { return Wait ? On.finish() : On.submit(); }));
  }
  OFFLOAD_TRY(Kernels.collect(Found, Run.Call.Result));
  return explain(Found.Status.Failures);
}

/// Called only if host memory was current before the unit, so undoing the
/// stores to it restores that state.
Error WholeAttempt::bringHome() {
  UndoLog Log;
  Error Failed;
  for (const Access &A : Data.Accesses)
    if (!Failed)
      Failed = Run.View.cacheFor(On, A).writeBack(A.Written, &Log);
  if (Failed) {
    Log.undo();
    for (const Access &A : Data.Accesses)
      Run.View.forget(A.Hull);
  }
  return Failed;
}

Error WholeAttempt::complete(bool Eager) {
  if (Error Failed = runKernels(Eager)) {
    bool IsClean = !Kernels.hasLaunched() ||
                   (Kernels.failsCleanly() && Found.Status.Failures);
    if (!IsClean && Place.rollBack())
      dieOfLoss(On, Failed);
    Place.abandon();
    return Failed;
  }
  // Lets copies of this unit's arrays overlap later kernels. Recording would
  // break up a batch of short launches, and without an event they merely wait.
  Event Done;
  if (Run.Call.Work >= OverlappedWork)
    (void)On.record(Done, /*IsTimed=*/false);
  Place.commit(Done);
  if (Eager)
    OFFLOAD_TRY(bringHome());
  if (Error Failed = Place.publish())
    dieOfLoss(On, Failed);
  if (!Found.Result.empty())
    std::memcpy(Run.Call.Result, Found.Result.data(),
                Found.Result.size() * sizeof(Word));
  Run.noteSerialLaunches(*this);
  return {};
}

static Placement::Undo undoFor(const Execution &Run, bool IsNewFootprint) {
  const Unit &U = Run.Unit;
  if (!(U.Flags & UnitFallible))
    return Run.View.Log ? Placement::Undo::Safe : Placement::Undo::None;
  bool MayMiss = IsNewFootprint && std::any_of(U.Arrays, U.Arrays + U.NumArrays,
                                               [](const Array &A) {
                                                 return A.Flags & ArrayChecked;
                                               });
  return MayMiss ? Placement::Undo::Cheap : Placement::Undo::Safe;
}

/// On host threads, an attempt that only finds windows may take as long as the
/// serial loop. If each update of a histogram is a miss, it takes far longer.
static bool needsPilot(const Execution &Run, const Device &On) {
  constexpr Word LeastWork = 1000000;
  const Unit &U = Run.Unit;
  return On.info().InPlace && Run.Memo.Learned.empty() &&
         Run.Call.Work >= LeastWork &&
         std::any_of(U.Arrays, U.Arrays + U.NumArrays,
                     [](const Array &A) { return A.Flags & ArrayChecked; });
}

Error runWhole(Execution &Run, Device &On, bool Eager) {
  if (std::optional<Error> Outcome = tryPipelined(Run, On))
    return *Outcome;
  Windows &Learned = Run.Memo.Learned;
  Learned.expireFor(Run.Call);
  // Verification compares whole windows, and one from another execution may
  // reach past the array into memory that the runtime itself changes.
  if (Run.View.Log)
    Learned.clear();
  bool Inherited = !Learned.empty(), Evicted = false;
  bool IsPilot = needsPilot(Run, On);
  uint32_t Failures = 0;
  auto Clock = [&] {
    return Run.IsTimed ? now() - threadMeter().StartupSeconds : 0;
  };
  double Start = Clock();
  for (unsigned Attempts = 1;; ++Attempts) {
    const Footprint *Data = nullptr;
    bool IsNew;
    Error Failed =
        Run.Memo.footprint(Run.Unit, Run.Call, Run.View, Data, IsNew);
    if (!Failed) {
      WholeAttempt Try(Run, On, *Data);
      Try.IsPilot = IsPilot;
      Run.LearningSeconds = Clock() - Start;
      if (!(Failed = Try.open(undoFor(Run, IsNew)))) {
        Failed = Try.complete(Eager);
        Failures = Try.Found.Status.Failures;
        if (IsPilot && !Failures) {
          IsPilot = false;
          continue;
        }
        if (!(Failures & FailMiss) || Attempts >= MostAttempts)
          return Failed;
        Learned.learn(Run.Unit, Run.Call, Try.Found.Misses.data());
        continue;
      }
    }

    Reason Why = Failed.reason();
    if (Why == Reason::BuildFailed || Why == Reason::DeviceError ||
        Why == Reason::MisalignedData)
      return Failed;
    if (std::exchange(Inherited, false)) {
      // What another execution reached may have nothing to do with this one.
      Learned.clear();
    } else if (Why == Reason::OutOfMemory && !std::exchange(Evicted, true)) {
      Run.View.flush();
    } else {
      Learned.clear();
      // A wild subscript may only have been computed past a failed check.
      return Failures & ~FailMiss ? explain(Failures & ~FailMiss) : Failed;
    }
  }
}

} // namespace offload::rt
