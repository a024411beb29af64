//===- Pipelining.cpp - Overlapping a launch with its own copies ----------===//

#include "launch/Pipelining.h"

#include "launch/DeviceShare.h"
#include "launch/Split.h"

namespace offload::rt {

using namespace abi;

constexpr Word LeastPieces = 3;

/// Whether a piece's data moves as cheaply as that part of the whole would. It
/// does not if the piece is a few columns of a matrix, or if the compiler could
/// not tell exactly what it writes.
static bool isCompact(const Footprint &Piece, const Footprint &Whole,
                      bool SendsHome) {
  return std::all_of(
      Piece.Accesses.begin(), Piece.Accesses.end(), [&](const Access &A) {
        auto All = std::find_if(
            Whole.Accesses.begin(), Whole.Accesses.end(),
            [&](const Access &Each) { return Each.Hull.contains(A.Hull); });
        if (All == Whole.Accesses.end() || A.Touched.count() > 8)
          return false;
        // Each piece would leave its own patch in the device cache, and later
        // units would not recognise that together they cover the whole.
        return A.Written.empty() || (2 * A.Hull.size() < All->Hull.size() &&
                                     All->MaybeStored.contains(A.MaybeStored) &&
                                     (SendsHome || A.StoredRuns.empty()));
      });
}

/// Whether the serial loops would put right anything that pieces have written.
static bool onlyOverwrites(const Footprint &Whole) {
  return std::all_of(
      Whole.Accesses.begin(), Whole.Accesses.end(), [](const Access &A) {
        return A.Written.empty() || (A.Needed.empty() && A.NeededRuns.empty());
      });
}

static Error runOverlapped(Execution &Run, DeviceShare &L, const Extents &Sizes,
                           const Word *Words) {
  const Kernel &K = Run.Unit.Kernels[0];
  DeviceTimer Timer(L.Kernels.device());
  auto Launch = [&] { return L.launch(K, Sizes, Words, 1); };
  while (L.hasMore()) {
    OFFLOAD_TRY(L.open(K, Sizes, Words));
    OFFLOAD_TRY(Run.IsTimed ? Timer.time(Launch) : Launch());
    L.commit();
    OFFLOAD_TRY(L.publish());
  }
  return Timer.addTo(threadMeter().KernelSeconds);
}

std::optional<Error> tryPipelined(Execution &Run, Device &On) {
  const DeviceInfo &Info = On.info();
  const Unit &U = Run.Unit;
  Coherence &View = Run.View;
  // A reduction would wait for each piece's result.
  if (!Info.HasCopyQueues || Run.Call.Items < LeastPieces * Info.Threads ||
      View.Log || !canSplit(U) || U.Kernels[0].StateBytes)
    return std::nullopt;
  const Footprint *Whole;
  std::optional<Execution::OnlyLaunch> Only = Run.onlyLaunch();
  if (bool IsNew; !Only ||
                  Run.Memo.footprint(U, Run.Call, View, Whole, IsNew) ||
                  !fits(Run, *Whole, On))
    return std::nullopt;

  bool SendsHome = U.Flags & UnitEndsRegion && !Mappings::Exist;
  uint64_t Up = 0, Down = 0;
  for (const Access &A : Whole->Accesses) {
    Up += View.bytesAway(&On, A);
    Down += SendsHome ? (A.Written - A.MaybeStored).bytes() : 0;
  }
  // Roughly, a GPU runs this many instructions while a byte crosses the link.
  constexpr Word WorkPerByte = 64;
  uint64_t Hidden = std::min(Up, Down) + Run.Call.Work / WorkPerByte;
  const Kernel &K = U.Kernels[0];
  Extents Sizes = {Word(Only->Sizes[0]), Word(Only->Sizes[1]),
                   Word(Only->Sizes[2])};
  Word Extent = Sizes[K.Rank - 1];
  Word Step = pipelineStep(Info, K, Sizes, Up + Down);
  if (Footprint First; 10 * Hidden < Up + Down ||
                       divideUp(Extent, Step) < LeastPieces ||
                       findPiece(Run, K, Only->Words.data(), 0, Step, First) ||
                       !isCompact(First, *Whole, SendsHome))
    return std::nullopt;

  bool CanUndo = View.isHostCurrent() && (!SendsHome || onlyOverwrites(*Whole));
  DeviceShare L(Run, On, *Whole);
  if (L.prepare() || L.assignPipelined(Extent, Step, SendsHome))
    return std::nullopt;
  Run.MaxItems = std::max(Run.MaxItems, itemsOf(Sizes));
  Error Failed = runOverlapped(Run, L, Sizes, Only->Words.data());
  L.finishWriteBacks();
  if (!Failed) {
    L.Kernels.countLaunch();
  } else if (L.Kernels.hasLaunched()) {
    if (!CanUndo)
      dieOfLoss(On, Failed);
    View.forget(Range::all());
  }
  return Failed;
}

} // namespace offload::rt
