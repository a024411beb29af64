//===- Split.cpp - Dividing a unit among devices --------------------------===//

#include "launch/Split.h"

#include "launch/DeviceShare.h"
#include "support/Clock.h"

#include <cstring>
#include <list>

namespace offload::rt {

using namespace abi;

bool canSplit(const Unit &U) {
  return !(U.Flags & UnitFallible) &&
         std::none_of(U.Arrays, U.Arrays + U.NumArrays,
                      [](const Array &A) { return A.Flags & WindowFlags; }) &&
         std::all_of(U.Spans, U.Spans + U.NumSpans,
                     [](const SpanInfo &S) { return S.Table == NoTable; }) &&
         std::any_of(U.Kernels, U.Kernels + U.NumKernels, canSlice);
}

namespace {

class SplitAttempt final : public Attempt {
public:
  SplitAttempt(Execution &Run, const std::vector<Device *> &Devices,
               const Footprint &Whole);

  Error prepare();
  Error launch(const Kernel &K, const int64_t *Sizes,
               const Word *Words) override;
  Error finish();

  bool hasLaunched() const { return Count; }
  std::vector<Word> Result;

private:
  struct TimedShare : DeviceShare {
    using DeviceShare::DeviceShare;
    std::optional<Timing> Speed; ///< Only among devices that differ.
  };

  void divide(Word Extent, bool AmongAll);
  Error launchPiece(TimedShare &L, const Kernel &K, const Extents &Sizes,
                    const Word *Words);
  Error runRound(const Kernel &K, const Extents &Sizes, const Word *Words);
  Error combine(const Kernel &K, const Word *Words);

  Execution &Run;
  std::list<TimedShare> Shares;
  std::map<Word, std::vector<Word>> States; ///< By the piece's First.
  const Kernel *Reference; ///< The kernel on which devices are compared.
  Word Count = 0;
};

} // namespace

SplitAttempt::SplitAttempt(Execution &Run, const std::vector<Device *> &Devices,
                           const Footprint &Whole)
    : Run(Run),
      Reference(std::find_if(
          Run.Unit.Kernels, Run.Unit.Kernels + Run.Unit.NumKernels, canSlice)) {
  // Devices of one kind get equal shares, which also repeat from run to run.
  bool AreAlike = std::all_of(Devices.begin(), Devices.end(), [&](Device *D) {
    return D->info().Model == Devices[0]->info().Model;
  });
  for (Device *On : Devices) {
    TimedShare &L = Shares.emplace_back(Run, *On, Whole);
    if (!AreAlike)
      L.Speed.emplace(HistoryKey{Run.Record.Identity, On->info().Model,
                                 floorLog2(Run.Call.Work), "seconds-per-item"});
  }
}

Error SplitAttempt::prepare() {
  for (DeviceShare &L : Shares)
    OFFLOAD_TRY(L.prepare());
  return {};
}

void SplitAttempt::divide(Word Extent, bool AmongAll) {
  bool IsMeasured =
      std::all_of(Shares.begin(), Shares.end(), [](const TimedShare &L) {
        return L.Speed && L.Speed->samples() >= Timing::WarmSamples;
      });
  auto WeightOf = [&](const TimedShare &L) {
    return IsMeasured ? 1 / L.Speed->rate() : 1;
  };
  double Total = 0, Before = 0;
  for (const TimedShare &L : Shares)
    Total += WeightOf(L);
  Word Next = 0;
  for (TimedShare &L : Shares) {
    Before += WeightOf(L);
    Word End =
        !AmongAll || &L == &Shares.back()
            ? Extent
            : std::clamp(Word(double(Extent) * (Before / Total)), Next, Extent);
    L.assign(std::exchange(Next, End), End);
  }
}

Error SplitAttempt::launchPiece(TimedShare &L, const Kernel &K,
                                const Extents &Sizes, const Word *Words) {
  Device &On = L.Kernels.device();
  auto Launch = [&] { return L.launch(K, Sizes, Words, Count); };
  if (!L.Speed || &K != Reference ||
      L.Speed->samples() >= Timing::WarmSamples) {
    OFFLOAD_TRY(Launch());
    return withRetry(On, [&] { return On.submit(); });
  }
  DeviceTimer Timer(On);
  double Seconds = 0;
  OFFLOAD_TRY(Timer.time(Launch));
  OFFLOAD_TRY(Timer.addTo(Seconds));
  L.Speed->record(std::max(Seconds, 1e-9) / double(L.length()));
  return {};
}

/// One piece on each device that has any left.
Error SplitAttempt::runRound(const Kernel &K, const Extents &Sizes,
                             const Word *Words) {
  std::vector<TimedShare *> Busy;
  for (TimedShare &L : Shares)
    if (L.hasMore()) {
      OFFLOAD_TRY(L.open(K, Sizes, Words));
      Busy.push_back(&L);
    }
  for (TimedShare *L : Busy) {
    OFFLOAD_TRY(launchPiece(*L, K, Sizes, Words));
    L->Kernels.countLaunch();
  }
  for (DeviceShare *L : Busy)
    L->commit();
  for (DeviceShare *L : Busy) {
    OFFLOAD_TRY(L->publish());
    if (Launcher::Findings Found; K.StateBytes && Run.Call.Result) {
      OFFLOAD_TRY(L->Kernels.collect(Found, /*WantResult=*/true));
      States[L->first()] = std::move(Found.Result);
    }
  }
  return {};
}

Error SplitAttempt::combine(const Kernel &K, const Word *Words) {
  Launcher &Kernels = Shares.front().Kernels;
  Result = std::move(States.extract(States.begin()).mapped());
  for (const auto &[First, State] : std::exchange(States, {})) {
    Result.insert(Result.end(), State.begin(), State.end());
    OFFLOAD_TRY(Kernels.combine(K, Words, Result));
    Launcher::Findings Found;
    OFFLOAD_TRY(Kernels.collect(Found, /*WantResult=*/true));
    Result = std::move(Found.Result);
  }
  return {};
}

Error SplitAttempt::launch(const Kernel &K, const int64_t *Sizes,
                           const Word *Words) {
  Extents Whole = {Word(Sizes[0]), Word(Sizes[1]), Word(Sizes[2])};
  Run.MaxItems = std::max(Run.MaxItems, itemsOf(Whole));
  ++Count;
  divide(Whole[K.Rank ? K.Rank - 1 : 0], canSlice(K));
  Error Failed;
  while (!Failed &&
         std::any_of(Shares.begin(), Shares.end(),
                     [](const DeviceShare &L) { return L.hasMore(); }))
    Failed = runRound(K, Whole, Words);
  for (DeviceShare &L : Shares)
    L.finishWriteBacks();
  OFFLOAD_TRY(Failed);
  return States.empty() ? Error() : combine(K, Words);
}

Error SplitAttempt::finish() {
  for (DeviceShare &L : Shares)
    OFFLOAD_TRY(waitFor(L.Kernels.device()));
  return {};
}

static Error runPieces(Execution &Run, SplitAttempt &Try, bool Eager) {
  double Start = now(), Copying = threadMeter().TransferSeconds;
  OFFLOAD_TRY(Run.drive(Try));
  if (Eager || Run.IsTimed)
    OFFLOAD_TRY(Try.finish());
  Meter &Totals = threadMeter();
  Totals.KernelSeconds += now() - Start - (Totals.TransferSeconds - Copying);
  Error Failed;
  Run.View.forEachCache([&](DeviceCache &M) {
    if (Eager && !Failed)
      Failed = M.writeBack(Range::all(), Run.View.Log);
  });
  return Failed;
}

Error runSplit(Execution &Run, const std::vector<Device *> &Devices,
               bool Eager) {
  Coherence &View = Run.View;
  const Footprint *Whole;
  bool IsNew;
  OFFLOAD_TRY(Run.Memo.footprint(Run.Unit, Run.Call, View, Whole, IsNew));
  SplitAttempt Try(Run, Devices, *Whole);
  OFFLOAD_TRY(Try.prepare());

  // Halos and evicted pieces reach the host before the unit is over. That can
  // be undone if the host had everything at the start.
  bool IsRemote = std::any_of(Devices.begin(), Devices.end(),
                              [](Device *D) { return D->info().IsRemote; });
  UndoLog Own(IsRemote ? UINT64_MAX : 64 * MiB);
  UndoLog *Outer = View.Log;
  if (!Outer && View.isHostCurrent())
    View.Log = &Own;
  Error Failed = runPieces(Run, Try, Eager);
  UndoLog *Log = std::exchange(View.Log, Outer);

  if (Failed && Try.hasLaunched()) {
    auto Lost = std::find_if(Devices.begin(), Devices.end() - 1,
                             [](Device *D) { return D->isLost(); });
    if (!Log || !Log->canUndo())
      dieOfLoss(**Lost, Failed);
    Log->undo();
    View.forget(Range::all());
  }
  OFFLOAD_TRY(Failed);
  if (!Try.Result.empty())
    std::memcpy(Run.Call.Result, Try.Result.data(),
                Try.Result.size() * sizeof(Word));
  Run.noteSerialLaunches(Try);
  return {};
}

} // namespace offload::rt
