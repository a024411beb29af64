//===- Cost.cpp - What a variant costs ------------------------------------===//

#include "Mapping/Cost.h"
#include "Mapping/Locality.h"
#include "Mapping/Work.h"

using namespace llvm;
using namespace offload;

namespace {

// Slots of a GPU's compute unit, for one thread.
constexpr double BroadcastSlots = 4, CoalescedSlots = 10, ScatteredSlots = 128;
constexpr double SharedSlots = 2, AtomicSlots = 64, CombineSlots = 50;
constexpr double SpreadSlotsPerByte = 2;
// Cycles that a thread waits.
constexpr double MemoryWait = 500, CombineWait = 200, LaunchWait = 2500;
/// Loads that no store holds up are made several at a time.
constexpr double LoadsInFlight = 4;

/// The cost of some code in one thread.
struct Tally {
  double Slots = 0, Cycles = 0;
  bool Loads = false, Stores = false;

  double latency() const {
    double Wait = Stores ? MemoryWait : MemoryWait / LoadsInFlight;
    return Cycles + (Loads ? Wait : 0);
  }
};

class DeviceEstimate {
public:
  DeviceEstimate(const Plan &P, const Kernel &K, const Variant &V)
      : P(P), M(P.M), K(K), V(V) {}

  void walk(const Node &At);

  Tally Once, PerTrip, PerStrip;
  bool IsSpread = false; ///< A thread makes one trip of each strip.

private:
  void addFill(const Promote &Copy);
  void addStatement(const Node &At);
  void addAccess(const Statement &S, unsigned Index, const Loop *Across,
                 Tally &To) const;

  const Plan &P;
  const Model &M;
  const Kernel &K;
  const Variant &V;
  std::array<double, 2> Lanes = {1, 1};
  DimensionRef Spread; ///< The loop that the threads of a group share.
  SmallVector<const Promote *> Copies;
  SmallVector<unsigned> Updated;
};

} // namespace

void DeviceEstimate::addFill(const Promote &Copy) {
  Tally &To = Copy.Along ? PerStrip : Once;
  To.Slots += std::max(1.0, double(Copy.Rows * Copy.Columns) / V.threads()) *
              (CoalescedSlots + 2 * SharedSlots);
  To.Loads = To.Stores = true;
}

void DeviceEstimate::addAccess(const Statement &S, unsigned Index,
                               const Loop *Across, Tally &To) const {
  const Access &A = M.Accesses[Index];
  for (const Promote *Copy : Copies)
    if (is_contained(Copy->Accesses, Index)) {
      if (Copy->To == Promote::Space::Shared)
        To.Slots += SharedSlots * (Copy->Across ? Lanes[*Copy->Across] : 1);
      return;
    }
  // The optimiser keeps an element in a register, if it knows of no alias.
  bool IsAlone = count_if(S.Accesses, [&](unsigned Each) {
                   return M.Accesses[Each].Array == A.Array &&
                          !(M.Accesses[Each].Offset == A.Offset);
                 }) == 0;
  const Loop *Own = M.U.Loops.getLoopFor(A.Inst->getParent());
  bool Stays = &To == &PerTrip && motionOf(M, A, *Own) == Motion::None;
  bool IsOnlyRead = none_of(M.Arrays[A.Array].Accesses, [&](unsigned Each) {
    return M.Accesses[Each].Writes && Own->contains(M.Accesses[Each].Inst);
  });
  if (is_contained(Updated, Index) || (Stays && (IsAlone || IsOnlyRead)))
    return;
  Motion Step = Across ? motionOf(M, A, *Across) : Motion::None;
  double Slots = Step == Motion::Far    ? ScatteredSlots
                 : Step == Motion::Near ? CoalescedSlots
                                        : BroadcastSlots;
  // A field of neighbouring structs is spread over several cache lines.
  if (int64_t Stride =
          Step == Motion::Near ? std::abs(*strideAlong(M, A, *Across)) : 0;
      Stride > A.Bytes)
    Slots = std::max(Slots, SpreadSlotsPerByte * double(Stride));
  if (P.Privatizations[A.Array].Kind == Privatization::Accumulated)
    Slots = V.Root.as<Reduce>()->BinBytes ? CoalescedSlots : AtomicSlots;
  To.Slots += Slots * Lanes[0] * Lanes[1];
  (A.Writes ? To.Stores : To.Loads) = true;
}

void DeviceEstimate::addStatement(const Node &At) {
  const Statement &S = *At.as<Leaf>()->Of;
  // The loop along which neighbouring threads differ.
  const Loop *Across = nullptr;
  DimensionRef Neighbours = Spread;
  if (!Neighbours && !K.Grid.empty() && !V.Shape.Doublings)
    Neighbours = K.Grid[0];
  for (unsigned Depth = 0; Neighbours && Depth < S.Counters.size(); ++Depth)
    if (involves(Neighbours->of(S), Depth) &&
        (!Across || counterOf(S, *Neighbours) != Depth))
      Across = &loopAt(S, Depth);
  SmallVector<const Loop *, 1> Shared;
  for (const Node &Child : At.Children) {
    const InnerLoop &L = *Child.as<InnerLoop>();
    if (L.Bind == Binding::Thread) {
      Shared.push_back(L.Of);
      IsSpread = true;
      Once.Slots += CombineSlots;
      Once.Cycles += CombineWait;
    }
    for (const Node &Fills : Child.Children)
      walk(Fills);
  }

  for (BasicBlock *Block : S.Blocks) {
    unsigned Depth = K.Loops.find(&S)->second.size();
    const Loop *Neighbour = Across;
    for (const Loop *L = M.U.Loops.getLoopFor(Block); L != S.Parent;
         L = L->getParentLoop()) {
      Depth += isLong(M, *L);
      if (is_contained(Shared, L))
        Neighbour = L;
    }
    Tally &To = Depth && Depth >= K.ThreadDepth ? PerTrip : Once;
    for (Instruction &I : *Block) {
      if (S.Omitted.contains(&I))
        continue;
      if (const Access *A = M.accessOf(&I)) {
        addAccess(S, A - M.Accesses.data(), Neighbour, To);
        continue;
      }
      double Slots = I.getType()->isIntegerTy(1) ? 0 : costOf(I);
      To.Slots += Slots * Lanes[0] * Lanes[1];
      To.Cycles += Slots * std::max(Lanes[0] * Lanes[1], 4.0);
    }
  }
}

void DeviceEstimate::walk(const Node &At) {
  if (At.as<Leaf>())
    return addStatement(At);
  DimensionRef Outer = Spread;
  if (const Band *Loop = At.as<Band>()) {
    if (Loop->Bind == Binding::Unrolled || Loop->Bind == Binding::Vector)
      Lanes[Loop->Dim != K.Grid[0]] *= Loop->Count;
    if (Loop->Bind == Binding::Thread && !Loop->Count) {
      Spread = Loop->Dim;
      IsSpread = true;
    }
  } else if (const Promote *Copy = At.as<Promote>()) {
    Copies.push_back(Copy);
    if (Copy->To == Promote::Space::Shared)
      addFill(*Copy);
  } else if (const Reduce *Results = At.as<Reduce>()) {
    for (const Reduce::Update &Each : Results->Updates)
      Updated.append({Each.Load, Each.Store});
    if (Results->Of == Reduce::Kind::Elements) {
      Once.Slots += CombineSlots;
      Once.Cycles += CombineWait;
    } else if (Results->At == Reduce::Level::Launches) {
      Once.Cycles += 3 * LaunchWait;
    }
  }
  for (const Node &Child : At.Children)
    walk(Child);
  Spread = Outer;
}

static abi::Word toWord(double Estimate) { return abi::Word(Estimate) + 1; }

/// A host thread takes one tile after another, so only latency counts.
static void estimateOnHost(Variant &V) {
  // Cycles for one trip of one point: from memory, and from registers.
  constexpr double Plain = 1, InRegisters = 0.125, PackedElement = 2;
  abi::Shape &Shape = V.Shape;
  double Points = double(Shape.Tile[0] * Shape.Tile[1]);
  double Cycles = Points * Plain;
  if (contains<Promote>(V.Root)) {
    // Tiles at the edges cost only as much as they cover, so the runtime is
    // told of the smallest piece of work.
    forEach<Band>(V.Root, [&](const Band &Loop, auto &) {
      if (Loop.Bind == Binding::Serial && Loop.Step > 1)
        Shape.Tile[Loop.Dim == V.Root.as<Band>()->Dim ? 1 : 0] = Loop.Step;
    });
    Points = double(Shape.Tile[0] * Shape.Tile[1]);
    Cycles = Points * InRegisters + PackedElement * double(Shape.Tile[1]);
    Shape.Latency.Once = toWord(2 * Points);
  }
  Shape.Latency.PerStrip = abi::Word(Cycles);
}

void offload::estimateCost(const Plan &P, const Kernel &K,
                           const TargetInfo &Target, Variant &V) {
  constexpr double Addressing = 16;
  abi::Shape &Shape = V.Shape;
  for (abi::Word *Size : {&Shape.Tile[0], &Shape.Tile[1], &Shape.Strip})
    *Size = std::max<abi::Word>(*Size, 1);
  if (Target.Kind == Flavor::Host)
    return estimateOnHost(V);
  DeviceEstimate Sum(P, K, V);
  Sum.walk(V.Root);
  double Trips = Sum.IsSpread ? 1 : double(Shape.Strip);
  Shape.Issue = {toWord(Sum.Once.Slots + Addressing),
                 toWord(Sum.PerStrip.Slots + Trips * Sum.PerTrip.Slots)};
  Shape.Latency = {
      toWord(Sum.Once.Cycles + MemoryWait),
      toWord(Sum.PerStrip.latency() + Trips * Sum.PerTrip.latency())};
}

bool offload::canWin(const Variant &V, const Kernel &K,
                     const TargetInfo &Target) {
  constexpr double Margin = 0.9;
  // Which of these can run depends on more than their costs.
  if (K.reduction())
    return true;
  using Sizes = SmallVector<abi::Word, 6>;
  auto SizesUpTo = [](std::optional<int64_t> Last) {
    return Last ? Sizes{abi::Word(*Last + 1)}
                : Sizes{8, 64, 1 << 9, 1 << 12, 1 << 18};
  };
  auto Extents = [&](size_t Axis) {
    if (Axis >= K.Grid.size())
      return Sizes{1};
    return SizesUpTo(
        constantValue(K.Grid[Axis]->Most.sub(K.Grid[Axis]->Least)));
  };
  Sizes Lengths = SizesUpTo(K.Lengths.size() == 1 ? constantValue(K.Lengths[0])
                                                  : std::nullopt);
  Sizes Xs = Extents(0), Ys = Extents(1), Zs = Extents(2);
  for (abi::Word Trips : K.ThreadDepth ? Lengths : Sizes{1})
    for (abi::Word X : Xs)
      for (abi::Word Y : Ys)
        for (abi::Word Z : Zs) {
          const abi::Word Launch[] = {X, Y, Z};
          auto Best = [&](const abi::Shape &Of) {
            double Least = std::numeric_limits<double>::infinity();
            for (abi::Word Times = 0; Times <= Of.Doublings; ++Times)
              Least = std::min(
                  Least, abi::costOf(Of, Target.Typical, Launch, Trips, Times));
            return Least;
          };
          if (all_of(K.Variants, [&](const Variant &Rival) {
                return Rival.For != V.For ||
                       Best(V.Shape) < Margin * Best(Rival.Shape);
              }))
            return true;
        }
  return false;
}
