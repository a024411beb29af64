//===- Tiling.cpp - Tiles of the grid that share their loads --------------===//

#include "Plan/Tiling.h"
#include "Plan/Lockstep.h"

using namespace llvm;
using namespace offload;

namespace {

class Tiler {
public:
  Tiler(Plan &P, const KernelPlan &K, Lockstep Step) : P(P), M(P.M), K(K) {
    Tile.Step = std::move(Step);
    for (const Statement *S : K.Body)
      for (unsigned Each : S->Accesses)
        if (M.Accesses[Each].Writes)
          Written |= abi::Word(1) << M.Accesses[Each].Array;
  }

  std::optional<TilePlan> run();

private:
  using Stage = TilePlan::Stage;

  Motion onAxis(unsigned Statement, const Access &A, unsigned Axis) const {
    if (Axis >= Tile.Step.Axes)
      return Motion::None;
    return motionOf(
        M, A,
        loopAt(*K.Body[Statement], Tile.Step.Members[Statement].Depths[Axis]));
  }
  bool isSteady(const Access &A) const;
  bool canStrip(unsigned Statement, const Loop &L);
  const Loop *loopOf(unsigned Statement, const Access &A) const {
    return movingLoop(M, A, *K.Body[Statement], Tile.Step.Members[Statement]);
  }
  void findStages();
  std::optional<Polynomial> placeOf(unsigned Statement, const Access &A) const;
  bool hold(unsigned Array);
  uint64_t carriedBytes() const;
  bool shapeProduct();
  bool shapeWalk();
  bool fitStrip(unsigned Longest);

  Plan &P;
  Model &M;
  const KernelPlan &K;
  TilePlan Tile;
  abi::Word Written = 0;
};

} // namespace

/// Whether the load can be made early, and by another thread.
bool Tiler::isSteady(const Access &A) const {
  return isAffine(M, A) &&
         !(Written & (abi::Word(1) << A.Array | P.MayEqual[A.Array])) &&
         (!A.Table || isSteady(M.Accesses[*A.Table]));
}

/// Whether the loop can be cut into strips, within which only it advances.
bool Tiler::canStrip(unsigned Index, const Loop &L) {
  const Statement &S = *K.Body[Index];
  if (L.contains(S.Parent)) {
    ArrayRef<isl::pw_aff> Times = K.Times[Index];
    auto IsGiven = [&](unsigned Level) {
      auto IsAt = [&](const KernelPlan::Level &L) { return L.Index == Level; };
      return any_of(K.Host, IsAt) || any_of(K.Grid, IsAt);
    };
    unsigned Level = Times.size() - 1, Depth = L.getLoopDepth() - 1;
    while (Level && (IsGiven(Level) || constantValue(Times[Level])))
      --Level;
    if (IsGiven(Level) || counterOf(S, Times[Level]) != Depth ||
        count_if(Times, [&](auto &Time) { return involves(Time, Depth); }) != 1)
      return false;
    Tile.StripLevels[Index] = Level;
    return true;
  }

  const Domains::LoopBounds &Bounds = M.Blocks->bounds(L);
  Domain Runs = M.Blocks->of(L.getLoopLatch());
  if (!Bounds.Counted || !Bounds.Bounded || !Runs.Exact ||
      L.getExitingBlock() != L.getHeader() ||
      L.getLoopLatch() == L.getHeader() ||
      any_of(*L.getHeader(),
             [](Instruction &I) { return I.mayReadOrWriteMemory(); }))
    return false;
  isl::set Counts = M.Symbols->hide(Runs.Set, &L);
  for (unsigned Depth : Tile.Step.Members[Index].Depths)
    Counts = Counts.project_out_param(S.Counters[Depth]);
  Counts = toDimensions(Counts, (*M.Symbols)[M.Values->counter(L)].Id);
  if (!Counts.is_bounded().is_true())
    return false;
  Tile.LastCounts[&L] = highest(Counts, 0);
  return true;
}

void Tiler::findStages() {
  for (unsigned Index = 0; Index < K.Body.size(); ++Index)
    for (unsigned Each : K.Body[Index]->Accesses) {
      const Access &A = M.Accesses[Each];
      Type *T = getLoadStoreType(A.Inst);
      if (!isSteady(A) || T->getScalarSizeInBits() != 8 * A.Bytes ||
          !isPowerOf2_32(A.Bytes) || A.Bytes > 8 ||
          any_of(M.Arrays, [&](Array &Rows) { return Rows.Table == A.Array; }))
        continue;
      Motion X = onAxis(Index, A, 0), Y = onAxis(Index, A, 1);
      const Loop *Along = loopOf(Index, A);
      if (!Along && !K.ThreadDepth && X == Motion::Far && Y == Motion::Near)
        Tile.Stages.push_back({Index, Each, nullptr, 0, true});
      if (!Along || !K.ThreadDepth ||
          (X != Motion::None && Y != Motion::None) || !canStrip(Index, *Along))
        continue;
      Stage &S = Tile.Stages.emplace_back(Stage{Index, Each, Along, {}, false});
      if (X != Y)
        S.Axis = X == Motion::None;
      S.Transposed = std::max(X, Y) == Motion::Far;
    }
}

/// The offset in terms of host loops and axes, if nothing else moves it. That
/// can be compared between statements in different loops.
std::optional<Polynomial> Tiler::placeOf(unsigned Index,
                                         const Access &A) const {
  const Lockstep::Member &Member = Tile.Step.Members[Index];
  SmallVector<isl_id *> Levels;
  for (const KernelPlan::Level &Level : K.Host)
    Levels.push_back(Level.Id.get());
  for (const KernelPlan::Level &Level : K.Grid)
    Levels.push_back(Level.Id.get());
  Polynomial Place = A.Offset;
  for (auto [Depth, Id] : enumerate(Member.Given))
    if (!Id.is_null())
      Place = Place.substitute(
          M.Values->counter(loopAt(*K.Body[Index], Depth)),
          Polynomial::symbol(M.Symbols->all().size() +
                             (find(Levels, Id.get()) - Levels.begin())));
  return Place.isValid() ? std::optional(Place) : std::nullopt;
}

/// Succeeds if each point has elements of the array to itself, which all of the
/// kernel's accesses name in the same way.
bool Tiler::hold(unsigned Array) {
  struct Element {
    Polynomial Place;
    std::optional<Polynomial> Row;
    Type *Of;
    int64_t Bytes;
  };
  if (P.MayEqual[Array] & ~(abi::Word(1) << Array))
    return false;
  SmallVector<Element, 2> Elements;
  size_t First = Tile.Helds.size();
  for (unsigned Index = 0; Index < K.Body.size(); ++Index)
    for (unsigned Each : K.Body[Index]->Accesses) {
      const Access &A = M.Accesses[Each];
      if (A.Array != Array)
        continue;
      const Access *Table = A.Table ? &M.Accesses[*A.Table] : nullptr;
      std::optional<Polynomial> Place = placeOf(Index, A);
      if (!isAffine(M, A) || loopOf(Index, A) || !Place)
        return false;
      Element New{*Place, {}, getLoadStoreType(A.Inst), A.Bytes};
      if (Table && (Table->Table || !isSteady(*Table) ||
                    !(New.Row = placeOf(Index, *Table))))
        return false;
      auto *Known = find_if(Elements, [&](const Element &Old) {
        Polynomial Ahead = New.Place - Old.Place;
        return !(New.Row == Old.Row) || !Ahead.isConstant() ||
               (Ahead.constantTerm() < Old.Bytes &&
                -Ahead.constantTerm() < New.Bytes);
      });
      if (Known == Elements.end()) {
        Elements.push_back(New);
        Tile.Helds.push_back({Index, {Each}});
      } else if (Known->Place == New.Place && Known->Row == New.Row &&
                 Known->Of == New.Of) {
        Tile.Helds[First + (Known - Elements.begin())].Accesses.push_back(Each);
      } else {
        return false;
      }
    }
  return true;
}

/// What a lane keeps in registers from one iteration to the next.
uint64_t Tiler::carriedBytes() const {
  uint64_t Bytes = 0;
  for (const TilePlan::Held &Held : Tile.Helds)
    Bytes += std::max(M.Accesses[Held.Accesses[0]].Bytes, 4U);
  for (const auto &Inner : Tile.LastCounts)
    for (PHINode &Phi : Inner.first->getHeader()->phis())
      if (!M.Steps.count(&Phi))
        Bytes += std::max(Phi.getType()->getScalarSizeInBits() / 8, 4U);
  return std::max<uint64_t>(Bytes, 4);
}

/// Every staged value serves a row or a column of a thread's points.
bool Tiler::shapeProduct() {
  constexpr unsigned Threads = 16, LongestRun = 4, WidestLoad = 16;
  constexpr uint64_t RegisterBytes = 256, MostInstructions = 4096;
  unsigned Widest = 1;
  bool Shared[2] = {};
  for (const Stage &S : Tile.Stages)
    if (S.Axis) {
      Shared[*S.Axis] = true;
      Widest = std::max(Widest, M.Accesses[S.Access].Bytes);
    }
  uint64_t Lanes = std::min(RegisterBytes / carriedBytes(),
                            MostInstructions / Tile.Step.Instructions);
  if (!Shared[0] || !Shared[1] || Lanes < 4)
    return false;
  for (unsigned Axis : {0, 1}) {
    unsigned Own = 1U << ((Log2_64(Lanes) + Axis) / 2);
    Tile.Sides[Axis] = {Threads, Threads, Own,
                        std::min({Own, LongestRun, WidestLoad / Widest})};
  }
  return fitStrip(16);
}

/// A few threads each walk a row or a column, and a whole group feeds them.
bool Tiler::shapeWalk() {
  bool Rows = false, Columns = false;
  for (const Stage &S : Tile.Stages) {
    Motion Step = motionOf(M, M.Accesses[S.Access], *S.Along);
    Rows |= S.Transposed && Step == Motion::Near;
    Columns |= S.Axis && !S.Transposed && Step == Motion::Far;
  }
  Tile.Sides[0] = {64, 16, 1, 1};
  Tile.OnlyIfNarrow = !Rows;
  return (Rows || Columns) && fitStrip(128);
}

bool Tiler::fitStrip(unsigned Longest) {
  // Every OpenCL device has this much. A thread's loads wait in registers.
  constexpr uint64_t SharedBytes = 32 * 1024 - 256, MostLoads = 40;
  for (Tile.Strip = Longest; Tile.Strip >= divideCeil(Longest, 4);
       Tile.Strip /= 2) {
    uint64_t Bytes = 0, Loads = 0;
    for (const Stage &S : Tile.Stages) {
      Bytes += alignTo(uint64_t(Tile.rows(S)) * Tile.pitch(S) *
                           M.Accesses[S.Access].Bytes,
                       16);
      Loads += divideCeil(Tile.rows(S) * Tile.columns(S), Tile.threads());
    }
    if (Bytes <= SharedBytes && Loads <= MostLoads)
      return true;
  }
  return false;
}

std::optional<TilePlan> Tiler::run() {
  constexpr size_t MostInstructions = 256;
  if (Tile.Step.Instructions > MostInstructions)
    return std::nullopt;
  findStages();
  if (Tile.Stages.empty())
    return std::nullopt;
  if (!K.ThreadDepth) {
    Tile.Sides = {{{32, 32, 1, 1}, {8, 8, 4, 1}}};
    return fitStrip(1) ? std::optional(Tile) : std::nullopt;
  }

  // A store in a loop would have to test, each time, whether its point exists.
  abi::Word Repeated = 0;
  for (const Statement *S : K.Body)
    for (unsigned Each : S->Accesses)
      if (const Access &A = M.Accesses[Each];
          A.Writes && M.U.Loops.getLoopDepth(A.Inst->getParent()) >
                          K.Host.size() + K.Grid.size())
        Repeated |= abi::Word(1) << A.Array;
  for (unsigned Array = 0; Array < M.Arrays.size(); ++Array)
    if (Repeated >> Array & 1 && !hold(Array))
      return std::nullopt;
  if (!(Tile.Step.Axes == 2 ? shapeProduct() : shapeWalk()))
    return std::nullopt;
  // A loop that is known to be short would leave most of each strip unused.
  unsigned Trips =
      M.U.Evolution->getSmallConstantMaxTripCount(Tile.Stages[0].Along);
  return Trips && Trips < Tile.Strip / 4 ? std::nullopt : std::optional(Tile);
}

std::optional<TilePlan> offload::planTiles(Plan &P, const KernelPlan &K) {
  unsigned Axes = std::min<size_t>(K.Grid.size(), 2);
  if (Axes < (K.ThreadDepth ? 1 : 2))
    return std::nullopt;
  std::optional<Lockstep> Step = findLockstep(P, K, 0, Axes);
  return Step ? Tiler(P, K, std::move(*Step)).run() : std::nullopt;
}
