//===- Split.cpp - Running a unit in pieces -------------------------------===//
//
// Each piece is a small transaction with its own footprint. Halos need no code
// of their own: a piece reads what another device wrote, and Coherence fetches
// just those bytes.
//
//===----------------------------------------------------------------------===//

#include "core/Split.h"

#include "core/Launcher.h"
#include "support/Clock.h"
#include "support/Text.h"

#include <cstring>
#include <list>

namespace offload::rt {

using namespace abi;

static bool canSlice(const Kernel &K) {
  return K.Slice && K.Rank && !K.Names[EntryCount] && !K.Host[EntryCount];
}

bool canSplit(const Unit &U) {
  return !(U.Flags & UnitFallible) &&
         std::none_of(U.Arrays, U.Arrays + U.NumArrays,
                      [](const Array &A) { return A.Flags & WindowFlags; }) &&
         std::all_of(U.Spans, U.Spans + U.NumSpans,
                     [](const SpanInfo &S) { return S.Table == NoTable; }) &&
         std::any_of(U.Kernels, U.Kernels + U.NumKernels, canSlice);
}

static Word outermost(const Kernel &K, const int64_t *Sizes) {
  return Sizes[K.Rank ? K.Rank - 1 : 0];
}

static bool fits(const Execution &Run, const Footprint &Data,
                 const Device &On) {
  uint64_t Bytes = Launcher::workBytes(Run.Unit, On.info());
  for (const Access &A : Data.Accesses) {
    uint64_t Size = A.Hull.size() + 512;
    if (Size > On.info().LargestBuffer)
      return false;
    Bytes += A.MaybeStored.empty() ? Size : 2 * Size + Size / 8;
  }
  return Bytes <= On.capacity() - On.capacity() / 16;
}

static Error findPiece(const Execution &Run, const Kernel &K, const Word *Words,
                       Word First, Word Last, Footprint &Result) {
  std::vector<Span> Spans(Run.Unit.NumSpans);
  if (canSlice(K) && K.Slice(Words, First, Last, Spans.data()))
    return findSliceFootprint(Run.Unit, Run.Call, Spans.data(), K.ExactSlices,
                              Result);
  return findSliceFootprint(Run.Unit, Run.Call, Run.Call.Spans, 0, Result);
}

static Error tooLarge(const Device &On) {
  return {Reason::OutOfMemory,
          "even the smallest piece of the loop needs more than the " +
              formatBytes(On.capacity()) + " of " + On.info().Name};
}

namespace {

/// Looks at every launch without running any, since a unit that has begun to
/// stream may be past undoing.
class Rehearsal final : public Attempt {
public:
  Rehearsal(const Execution &Run, const Device &On) : Run(Run), On(On) {}

  Error launch(const Kernel &K, const int64_t *Sizes,
               const Word *Words) override {
    Word Count = outermost(K, Sizes);
    for (Word At : {Word(0), Count / 2, Count - 1}) {
      Footprint Data;
      OFFLOAD_TRY(findPiece(Run, K, Words, At, At + 1, Data));
      if (!fits(Run, Data, On))
        return tooLarge(On);
    }
    return {};
  }

private:
  const Execution &Run;
  const Device &On;
};

class SplitAttempt final : public Attempt {
public:
  SplitAttempt(Execution &Run, const std::vector<Device *> &Devices);

  Error prepare(const Footprint &Whole);
  Error launch(const Kernel &K, const int64_t *Sizes,
               const Word *Words) override;
  Error finish();

  bool hasLaunched() const { return Count; }
  std::vector<Word> Result;

private:
  /// One device, and what is left of its share of the launch.
  struct Lane {
    Lane(Execution &Run, Device &On) : Kernels(Run, On) {}
    Launcher Kernels;
    std::optional<Timing> Speed;
    Word Next = 0, End = 0, Step = 0;
    Word First = 0; ///< The open piece is [First, Next).
    Footprint Data;
    std::optional<Placement> Piece;
  };

  void divide(Word Extent, bool AmongAll);
  Error openPiece(Lane &L, const Kernel &K, const Word *Words);
  Error makeRoom(Lane &L, bool KeepShared);
  Error runRound(const Kernel &K, const Extents &Sizes, const Word *Words);
  Error combine(const Kernel &K, const Word *Words);

  Execution &Run;
  std::list<Lane> Lanes;
  std::map<Word, std::vector<Word>> States; ///< By the piece's First.
  const Kernel *Yardstick; ///< The kernel on which devices are compared.
  Word Count = 0;
};

} // namespace

SplitAttempt::SplitAttempt(Execution &Run, const std::vector<Device *> &Devices)
    : Run(Run),
      Yardstick(std::find_if(
          Run.Unit.Kernels, Run.Unit.Kernels + Run.Unit.NumKernels, canSlice)) {
  // Devices of one kind get equal shares, which also repeat from run to run.
  bool AreAlike = std::all_of(Devices.begin(), Devices.end(), [&](Device *D) {
    return D->info().Model == Devices[0]->info().Model;
  });
  for (Device *On : Devices) {
    Lane &L = Lanes.emplace_back(Run, *On);
    if (!AreAlike)
      L.Speed.emplace(HistoryKey{Run.Record.Identity, On->info().Model,
                                 floorLog2(Run.Call.Work), "seconds-per-item"});
  }
}

Error SplitAttempt::prepare(const Footprint &Whole) {
  for (Lane &L : Lanes) {
    Device &On = L.Kernels.device();
    if (Rehearsal Check(Run, On); !fits(Run, Whole, On))
      OFFLOAD_TRY(Run.drive(Check));
    OFFLOAD_TRY(L.Kernels.prepare(Whole));
  }
  return {};
}

void SplitAttempt::divide(Word Extent, bool AmongAll) {
  bool IsMeasured = std::all_of(Lanes.begin(), Lanes.end(), [](const Lane &L) {
    return L.Speed && L.Speed->samples() >= Timing::WarmSamples;
  });
  auto WeightOf = [&](const Lane &L) {
    return IsMeasured ? 1 / L.Speed->rate() : 1;
  };
  double Total = 0, Before = 0;
  for (const Lane &L : Lanes)
    Total += WeightOf(L);
  Word Next = 0;
  for (Lane &L : Lanes) {
    Before += WeightOf(L);
    L.Next = Next;
    L.End = Next =
        !AmongAll || &L == &Lanes.back()
            ? Extent
            : std::clamp(Word(double(Extent) * (Before / Total)), Next, Extent);
    L.Step = L.End - L.Next;
  }
}

/// With \p KeepShared, spares the buffers that the open piece needs whole.
Error SplitAttempt::makeRoom(Lane &L, bool KeepShared) {
  RangeSet Keep;
  if (KeepShared)
    for (const Access &A : L.Data.Accesses)
      Keep.add(A.Hull);
  Error Failed;
  Run.View.forEachMirror([&](Mirror &M) {
    if (&M.device() == &L.Kernels.device() && !Failed)
      Failed = M.evictAllBut(Keep, Run.View.Log);
  });
  return Failed;
}

Error SplitAttempt::openPiece(Lane &L, const Kernel &K, const Word *Words) {
  Device &On = L.Kernels.device();
  Word Share = L.End - L.Next;
  for (;; L.Step = divideUp(L.Step, 2)) {
    Word Last = L.Next + std::min(L.Step, Share);
    OFFLOAD_TRY(findPiece(Run, K, Words, L.Next, Last, L.Data));
    if (fits(Run, L.Data, On)) {
      if (L.Step < Share || L.Piece)
        OFFLOAD_TRY(makeRoom(L, /*KeepShared=*/true));
      L.Piece.emplace(Run.View, On, L.Data);
      Error Failed = L.Piece->open(Placement::Undo::None, false);
      if (Failed.reason() == Reason::OutOfMemory) {
        OFFLOAD_TRY(makeRoom(L, /*KeepShared=*/false));
        Failed = L.Piece->open(Placement::Undo::None, false);
      }
      if (Failed.reason() != Reason::OutOfMemory) {
        L.First = std::exchange(L.Next, Last);
        return Failed;
      }
    }
    if (L.Step == 1 || !canSlice(K))
      return tooLarge(On);
  }
}

/// One piece on each device that has any left.
Error SplitAttempt::runRound(const Kernel &K, const Extents &Sizes,
                             const Word *Words) {
  std::vector<Lane *> Busy;
  for (Lane &L : Lanes)
    if (L.Next < L.End) {
      OFFLOAD_TRY(openPiece(L, K, Words));
      Busy.push_back(&L);
    }
  for (Lane *L : Busy) {
    Device &On = L->Kernels.device();
    bool IsTimed = L->Speed && &K == Yardstick &&
                   L->Speed->samples() < Timing::WarmSamples;
    if (IsTimed)
      OFFLOAD_TRY(waitFor(On));
    double Start = IsTimed ? now() : 0;
    OFFLOAD_TRY(L->Kernels.launch(*L->Piece, K, Sizes, Words, Count, L->First,
                                  L->Next));
    OFFLOAD_TRY(IsTimed ? waitFor(On)
                        : persistently(On, [&] { return On.submit(); }));
    if (IsTimed)
      L->Speed->record((now() - Start) / double(L->Next - L->First));
  }
  for (Lane *L : Busy)
    L->Piece->commit();
  for (Lane *L : Busy) {
    OFFLOAD_TRY(L->Piece->publish());
    if (Launcher::Findings Found; K.StateBytes && Run.Call.Result) {
      OFFLOAD_TRY(L->Kernels.collect(Found, /*WantResult=*/true));
      States[L->First] = std::move(Found.Result);
    }
  }
  return {};
}

Error SplitAttempt::combine(const Kernel &K, const Word *Words) {
  Launcher &Kernels = Lanes.front().Kernels;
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
  divide(outermost(K, Sizes), canSlice(K));
  for (Lane &L : Lanes)
    L.Piece.reset();
  while (std::any_of(Lanes.begin(), Lanes.end(),
                     [](const Lane &L) { return L.Next < L.End; }))
    OFFLOAD_TRY(runRound(K, Whole, Words));
  return States.empty() ? Error() : combine(K, Words);
}

Error SplitAttempt::finish() {
  for (Lane &L : Lanes)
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
  Run.View.forEachMirror([&](Mirror &M) {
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
  SplitAttempt Try(Run, Devices);
  OFFLOAD_TRY(Try.prepare(*Whole));

  // Halos and evicted pieces reach the host before the unit is over. That can
  // be undone if the host had everything at the start.
  bool IsRemote = std::any_of(Devices.begin(), Devices.end(),
                              [](Device *D) { return D->info().IsRemote; });
  Journal Own(IsRemote ? UINT64_MAX : 64 * MiB);
  Journal *Outer = View.Log;
  if (!Outer && View.isHostCurrent())
    View.Log = &Own;
  Error Failed = runPieces(Run, Try, Eager);
  Journal *Log = std::exchange(View.Log, Outer);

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
