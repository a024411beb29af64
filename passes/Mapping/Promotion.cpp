//===- Promotion.cpp - Accesses that can go to faster memory --------------===//

#include "Mapping/Promotion.h"
#include "Mapping/Locality.h"

using namespace llvm;
using namespace offload;

static abi::Word writtenArrays(const Model &M, const Kernel &K) {
  abi::Word Written = 0;
  for (const Statement *S : K.Body)
    for (unsigned Each : S->Accesses)
      if (M.Accesses[Each].Writes)
        Written |= abi::Word(1) << M.Accesses[Each].Array;
  return Written;
}

/// Whether the load can be made early, and by another thread.
static bool isSteady(const Plan &P, const Access &A, abi::Word Written) {
  return isAffine(P.M, A) &&
         !(Written & (abi::Word(1) << A.Array | P.MayEqual[A.Array])) &&
         (!A.Table || isSteady(P, P.M.Accesses[*A.Table], Written));
}

/// For a loop of the schedule: it must be the statement's innermost, and each
/// counter must be the time of a band, so that a fill knows them all.
static bool findBandRows(const Kernel &K, Promote &Load) {
  const Statement &S = *Load.In;
  const Dimensions &Loops = K.Loops.find(&S)->second;
  Dimensions All = K.dimensionsOf(S);
  unsigned Depth = Load.Along->getLoopDepth() - 1;
  if (Loops.empty() || counterOf(S, *Loops.back()) != Depth ||
      count_if(All, [&](auto &Dim) { return involves(Dim->of(S), Depth); }) !=
          1)
    return false;
  for (unsigned Other = 0; Other < S.Counters.size(); ++Other)
    if (!Load.Facts->of(S).IsGiven[Other] &&
        none_of(Loops, [&](auto &Dim) { return counterOf(S, *Dim) == Other; }))
      return false;
  Load.AlongBand = Loops.back();
  isl::set Rows = Load.Facts->of(S).Instances.apply(
      isl::map::from_pw_aff(Load.AlongBand->of(S)));
  Load.FirstRow = lowest(Rows, 0);
  Load.LastRow = highest(Rows, 0);
  return true;
}

/// For a loop inside a statement: its header must be able to run again at the
/// start of each strip.
static bool findInnerRows(const Model &M, Promote &Load) {
  const Loop &L = *Load.Along;
  const Domains::LoopBounds &Bounds = M.Blocks->bounds(L);
  if (!Bounds.Counted || !Bounds.Bounded ||
      !M.Blocks->of(L.getLoopLatch()).Exact ||
      L.getExitingBlock() != L.getHeader() ||
      L.getLoopLatch() == L.getHeader() ||
      any_of(*L.getHeader(),
             [](Instruction &I) { return I.mayReadOrWriteMemory(); }))
    return false;
  isl::set Counts = countsOf(M, L);
  for (unsigned Depth : Load.Facts->of(*Load.In).Depths)
    Counts = Counts.project_out_param(Load.In->Counters[Depth]);
  if (!Counts.is_bounded().is_true())
    return false;
  Load.FirstRow = lowest(Counts, 0);
  Load.LastRow = highest(Counts, 0);
  return true;
}

static Promotions findSharedLoads(const Plan &P, const Kernel &K,
                                  const UniformityRef &Facts) {
  const Model &M = P.M;
  abi::Word Written = writtenArrays(M, K);
  Promotions Result;
  for (const Statement *S : K.Body)
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      if (!isSteady(P, A, Written) ||
          getLoadStoreType(A.Inst)->getScalarSizeInBits() != 8 * A.Bytes ||
          !isPowerOf2_32(A.Bytes) || A.Bytes > 8 ||
          any_of(M.Arrays, [&](auto &Rows) { return Rows.Table == A.Array; }))
        continue;
      Motion X = motionOf(M, A, Facts->loop(*S, 0));
      Motion Y = Facts->Dims.size() > 1 ? motionOf(M, A, Facts->loop(*S, 1))
                                        : Motion::None;
      Promote Load;
      Load.In = S;
      Load.Accesses = {Each};
      Load.Facts = Facts;
      Load.Along = movingLoop(M, A, *S, *Facts);
      Load.Transposed = X == Motion::Far || Y == Motion::Far;
      if (X != Motion::None || Y != Motion::None)
        Load.Across = X == Motion::None;
      bool IsShared = !Load.Along && X == Motion::Far && Y == Motion::Near;
      if (K.ThreadDepth)
        IsShared = Load.Along && (X == Motion::None || Y == Motion::None) &&
                   (Load.Along->contains(S->Parent) ? findBandRows(K, Load)
                                                    : findInnerRows(M, Load));
      else if (Load.Along)
        IsShared = false;
      if (IsShared)
        Result.push_back(std::move(Load));
    }
  return Result;
}

/// The offset in terms of the host loops and the grid, so that it can be
/// compared between statements in different loops.
static std::optional<Polynomial> placeOf(const Model &M, const Kernel &K,
                                         const Statement &S, const Access &A) {
  Polynomial Place = A.Offset;
  unsigned StandIn = M.Symbols->all().size();
  for (const DimensionRef &Dim : concat<const DimensionRef>(K.Host, K.Grid)) {
    if (std::optional<unsigned> Depth = counterOf(S, *Dim))
      Place = Place.substitute(M.Values->counter(loopAt(S, *Depth)),
                               Polynomial::symbol(StandIn));
    ++StandIn;
  }
  return Place.isValid() ? std::optional(Place) : std::nullopt;
}

/// Succeeds if each point has elements of the array to itself, which all of the
/// kernel's accesses name in the same way.
static bool hold(const Plan &P, const Kernel &K, const UniformityRef &Facts,
                 unsigned Array, Promotions &Held) {
  struct Element {
    Polynomial Place;
    std::optional<Polynomial> Row;
    Type *Of;
    int64_t Bytes;
  };
  const Model &M = P.M;
  if (P.MayEqual[Array] & ~(abi::Word(1) << Array))
    return false;
  SmallVector<Element, 2> Elements;
  size_t First = Held.size();
  for (const Statement *S : K.Body)
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      if (A.Array != Array)
        continue;
      const Access *Table = A.Table ? &M.Accesses[*A.Table] : nullptr;
      std::optional<Polynomial> Place = placeOf(M, K, *S, A);
      if (!isAffine(M, A) || movingLoop(M, A, *S, *Facts) || !Place)
        return false;
      Element New{*Place, {}, getLoadStoreType(A.Inst), A.Bytes};
      if (Table && (Table->Table || !isSteady(P, *Table, writtenArrays(M, K)) ||
                    !(New.Row = placeOf(M, K, *S, *Table))))
        return false;
      auto *Known = find_if(Elements, [&](const Element &Old) {
        Polynomial Ahead = New.Place - Old.Place;
        return !(New.Row == Old.Row) || !Ahead.isConstant() ||
               (Ahead.constantTerm() < Old.Bytes &&
                -Ahead.constantTerm() < New.Bytes);
      });
      if (Known == Elements.end()) {
        Elements.push_back(New);
        Promote &Own = Held.emplace_back();
        Own.In = S;
        Own.Accesses = {Each};
        Own.Facts = Facts;
      } else if (Known->Place == New.Place && Known->Row == New.Row &&
                 Known->Of == New.Of) {
        Held[First + (Known - Elements.begin())].Accesses.push_back(Each);
      } else {
        return false;
      }
    }
  return true;
}

static std::optional<Promotions>
findHeldElements(const Plan &P, const Kernel &K, const UniformityRef &Facts) {
  const Model &M = P.M;
  abi::Word Repeated = 0;
  for (const Statement *S : K.Body)
    for (unsigned Each : S->Accesses)
      if (const Access &A = M.Accesses[Each];
          A.Writes && M.U.Loops.getLoopDepth(A.Inst->getParent()) >
                          K.Host.size() + K.Grid.size())
        Repeated |= abi::Word(1) << A.Array;
  Promotions Held;
  for (unsigned Array = 0; Array < M.Arrays.size(); ++Array)
    if (Repeated >> Array & 1 && !hold(P, K, Facts, Array, Held))
      return std::nullopt;
  return Held;
}

std::optional<TileContents> offload::findTileContents(const Plan &P,
                                                      const Kernel &K) {
  constexpr size_t MostInstructions = 256;
  UniformityRef Facts = findUniformity(P, K, ArrayRef(K.Grid).take_front(2));
  if (!Facts || Facts->Instructions > MostInstructions)
    return std::nullopt;
  Promotions Loads = findSharedLoads(P, K, Facts);
  if (Loads.empty())
    return std::nullopt;
  std::optional<Promotions> Held =
      K.ThreadDepth ? findHeldElements(P, K, Facts) : Promotions();
  if (!Held)
    return std::nullopt;
  return TileContents{Facts, std::move(Loads), std::move(*Held)};
}

bool TileContents::isProduct() const {
  return all_of(ArrayRef({0U, 1U}), [&](unsigned Axis) {
    return any_of(Loads, [&](auto &Load) { return Load.Across == Axis; });
  });
}

unsigned TileContents::widest(const Model &M) const {
  unsigned Bytes = 1;
  for (const Promote &Load : Loads)
    if (Load.Across)
      Bytes = std::max(Bytes, M.Accesses[Load.Accesses[0]].Bytes);
  return Bytes;
}

uint64_t TileContents::carriedBytes(const Model &M) const {
  constexpr unsigned Register = 4;
  uint64_t Bytes = 0;
  for (const Promote &Element : Held)
    Bytes += std::max(M.Accesses[Element.Accesses[0]].Bytes, Register);
  SmallPtrSet<const Loop *, 2> Seen;
  for (const Promote &Load : Loads)
    if (Load.Along && !Load.AlongBand && Seen.insert(Load.Along).second)
      for (PHINode &Phi : Load.Along->getHeader()->phis())
        if (!M.Steps.count(&Phi))
          Bytes += std::max(Phi.getType()->getScalarSizeInBits() / 8, Register);
  return std::max<uint64_t>(Bytes, Register);
}

unsigned offload::fitSharedMemory(const Model &M, Promotions &Loads,
                                  const TileSides &Sides, unsigned GroupThreads,
                                  unsigned Longest, const TargetInfo &Target) {
  constexpr uint64_t MostLoads = 40; // A thread's loads wait in registers.
  for (unsigned Strip = Longest; Strip >= divideCeil(Longest, 4); Strip /= 2) {
    uint64_t Bytes = 0, PerThread = 0;
    for (Promote &Load : Loads) {
      Load.To = Promote::Space::Shared;
      Load.Rows = Load.Along ? Strip : Sides[1].size();
      Load.Pitch = Load.Columns = Load.Across ? Sides[*Load.Across].size() : 1;
      // Padding spreads a column over the banks, and keeps runs aligned.
      if (Load.Across && Load.Transposed)
        Load.Pitch += Sides[*Load.Across].Run;
      Bytes += alignTo(uint64_t(Load.Rows) * Load.Pitch *
                           M.Accesses[Load.Accesses[0]].Bytes,
                       16);
      PerThread += divideCeil(Load.Rows * Load.Columns, GroupThreads);
    }
    if (Bytes > Target.SharedBytes || PerThread > MostLoads)
      continue;
    // A loop that is known to be short would leave most of each strip unused.
    unsigned Trips =
        Loads[0].Along
            ? M.U.Evolution->getSmallConstantMaxTripCount(Loads[0].Along)
            : 0;
    return Trips && Trips < Strip / 4 ? 0 : Strip;
  }
  return 0;
}

/// Puts the fills between two barriers. Others may still be reading the last
/// strip at the first, and may not have stored their part at the second.
template <class Filter>
static bool addFills(Node &Barriered, const Promotions &Loads, Filter IsDue) {
  if (none_of(Loads, IsDue))
    return false;
  for (const Promote &Load : reverse(Loads))
    if (IsDue(Load))
      Barriered.insertAbove(Load);
  Barriered.insertAbove(Barrier{});
  return true;
}

void offload::promoteToShared(Node &Point, const Promotions &Loads,
                              unsigned Strip) {
  for (Node &Child : Point.Children)
    promoteToShared(Child, Loads, Strip);
  StatementList Below = statementsOf(Point);
  const Leaf *Own = Point.as<Leaf>();
  const Band *Loop = Point.as<Band>();
  SmallPtrSet<const llvm::Loop *, 2> Seen;
  for (const Promote &Load : Loads)
    if (Own && Load.In == Own->Of && Load.Along && !Load.AlongBand &&
        Seen.insert(Load.Along).second) {
      Node Fills{Barrier{}};
      addFills(Fills, Loads, [&](const Promote &Other) {
        return Other.In == Load.In && Other.Along == Load.Along;
      });
      Fills.insertAbove(
          InnerLoop{Load.Along, Binding::Serial, Strip, Load.LastRow});
      Point.Children.push_back(std::move(Fills));
    }

  Node Filled{Barrier{}, {Point}};
  if (!addFills(Filled, Loads, [&](const Promote &Load) {
        return is_contained(Below, Load.In) &&
               (Own ? !Load.Along : Loop && Load.AlongBand == Loop->Dim);
      }))
    return;
  if (Loop)
    Filled.insertAbove(Band{Loop->Dim, Binding::Serial, Strip});
  Point = std::move(Filled);
}

void offload::layOutTile(Node &Point, Lockstep Tile, const TileSides &Sides) {
  for (auto [Axis, Dim] : enumerate(Tile.Facts->Dims)) {
    const TileSide &Side = Sides[Axis];
    if (Side.Run > 1)
      Point.insertAbove(Band{Dim, Binding::Vector, 1, Side.Run});
    if (Side.Threads > 1)
      Point.insertAbove(
          Band{Dim, Binding::Thread, Side.Run, Side.Threads, unsigned(Axis)});
    if (Side.Lanes > Side.Run)
      Point.insertAbove(Band{Dim, Binding::Unrolled, Side.Run * Side.Threads,
                             Side.Lanes / Side.Run});
  }
  Point.insertAbove(std::move(Tile));
}
