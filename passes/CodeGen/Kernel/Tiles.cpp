//===- Tiles.cpp - Walk a work-group over tiles of the grid ---------------===//
//
// Every thread of a group must meet every barrier. So lanes whose points do not
// exist run all the same: they load from anywhere in the buffers, and store
// nothing.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Kernel/Tiles.h"
#include "CodeGen/Kernel/Staging.h"
#include "CodeGen/Kernel/Traversal.h"
#include "Plan/Lockstep.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace offload;

namespace {

class TileWalk : Traversal {
public:
  TileWalk(Entry &E, BodyEmitter &Body, const TilePlan &Tile);
  void run();

private:
  /// A TilePlan::Held.
  struct Registers {
    SmallVector<AllocaInst *> Lanes;
    AllocaInst *IsChanged;
  };

  std::array<Value *, 2> placeOf(unsigned Lane);
  void bindLane(unsigned Lane);
  void storeIfPresent(const AccessSite &Site, unsigned Lane);
  void loadHelds();
  void storeHelds();
  Value *access(unsigned Statement, AccessSite Site);
  void runStatement(unsigned Index, SmallVector<Value *, 4> Counters);
  isl::union_map schedule();
  Value *hasPoints();
  void runTile();
  void overTiles(unsigned Axes);

  Model &M;
  const TilePlan &Tile;
  const Lockstep &Step;
  Staging Shared;
  std::array<Value *, 2> InGroup{}; ///< Read anew for each phase of a tile.
  std::array<Value *, 2>
      ForAccess{}; ///< The same, for all lanes of one access.
  SmallVector<Registers, 1> Helds;
  /// For each statement, the name of its fills in the schedule.
  SmallVector<isl::id, 2> Fills;
};

} // namespace

TileWalk::TileWalk(Entry &E, BodyEmitter &Body, const TilePlan &Tile)
    : Traversal(E, Body), M(E.P.M), Tile(Tile), Step(Tile.Step),
      Shared(E, Body.Accesses, Tile) {
  Body.HasIdleLanes = true;
  for (const TilePlan::Held &Held : Tile.Helds) {
    Registers &Own = Helds.emplace_back();
    Own.IsChanged = E.slot(B.getInt1Ty());
    for (unsigned Lane = 0; Lane < Tile.lanes(); ++Lane)
      Own.Lanes.push_back(
          E.slot(getLoadStoreType(M.Accesses[Held.Accesses[0]].Inst)));
  }
  for (size_t Index = 0; Index < K.Body.size(); ++Index)
    Fills.push_back(M.Isl.id("fill" + std::to_string(Index)));
}

std::array<Value *, 2> TileWalk::placeOf(unsigned Lane) {
  std::array<Value *, 2> Place{};
  for (auto [Axis, Side] : enumerate(Tile.Sides)) {
    Value *Owner = B.CreateURem(InGroup[Axis], B.getInt64(Side.Owners));
    Place[Axis] = E.Emit.add(E.Emit.multiply(Owner, B.getInt64(Side.Run)),
                             B.getInt64(Side.shift(Lane % Side.Lanes)));
    Lane /= Side.Lanes;
  }
  return Place;
}

void TileWalk::bindLane(unsigned Lane) {
  std::array<Value *, 2> Place = placeOf(Lane);
  for (unsigned Axis = 0; Axis < Step.Axes; ++Axis)
    E.Emit.bind(K.Grid[Axis].Id, E.Emit.add(Shared.Corner[Axis], Place[Axis]));
}

void TileWalk::storeIfPresent(const AccessSite &Site, unsigned Lane) {
  bindLane(Lane);
  Value *Exists = E.Emit.contains(Step.Points.gist(context()));
  for (unsigned Axis = 0; Axis < Step.Axes; ++Axis) {
    Value *End = E.Emit.add(E.Origins[Axis], range(Axis).second);
    Exists = B.CreateAnd(B.CreateICmpSLT(E.Emit.bound(K.Grid[Axis].Id), End),
                         Exists);
    if (const TilePlan::Side &Side = Tile.Sides[Axis];
        Side.Owners < Side.Threads)
      Exists = B.CreateAnd(
          B.CreateICmpULT(InGroup[Axis], B.getInt64(Side.Owners)), Exists);
  }
  E.Emit.when(Exists, [&] { Body.Accesses.emit(Site); });
}

void TileWalk::loadHelds() {
  InGroup = Shared.placeInGroup();
  for (auto [Held, Own] : zip(Tile.Helds, Helds)) {
    B.CreateStore(B.getFalse(), Own.IsChanged);
    for (auto [Lane, Register] : enumerate(Own.Lanes)) {
      bindLane(Lane);
      bindGiven(Step, Held.Statement);
      B.CreateStore(
          Body.Accesses.loadIfPresent(Shared.siteOf(Held.Accesses[0])),
          Register);
    }
  }
}

void TileWalk::storeHelds() {
  InGroup = Shared.placeInGroup();
  for (size_t Index = 0; Index < Helds.size(); ++Index)
    E.Emit.when(B.CreateLoad(B.getInt1Ty(), Helds[Index].IsChanged), [&] {
      const TilePlan::Held &Held = Tile.Helds[Index];
      for (auto [Lane, Register] : enumerate(Helds[Index].Lanes)) {
        bindLane(Lane);
        bindGiven(Step, Held.Statement);
        AccessSite Site = Shared.siteOf(Held.Accesses[0]);
        Site.Stored = B.CreateLoad(Register->getAllocatedType(), Register);
        storeIfPresent(Site, Lane);
      }
    });
}

Value *TileWalk::access(unsigned Statement, AccessSite Site) {
  unsigned Lane = std::exchange(Site.Lane, std::nullopt).value_or(0);
  for (auto [Held, Own] : zip(Tile.Helds, Helds)) {
    if (!is_contained(Held.Accesses, Site.Index))
      continue;
    AllocaInst *Register = Own.Lanes[Lane];
    if (!Site.Stored)
      return B.CreateLoad(Register->getAllocatedType(), Register);
    B.CreateStore(B.getTrue(), Own.IsChanged);
    return B.CreateStore(Site.Stored, Register);
  }
  if (Value *Staged = Shared.read(Statement, Site.Index, placeOf(Lane)))
    return Staged;

  // Addresses that a load shared with a store would all wait in registers.
  if (!Lane)
    ForAccess = Shared.placeInGroup();
  SaveAndRestore Own(InGroup, ForAccess);
  if (const Access &A = M.Accesses[Site.Index]; isAffine(M, A) && !A.Table) {
    bindLane(Lane);
    for (auto [Axis, Depth] : enumerate(Step.Members[Statement].Depths))
      E.Emit.bind(K.Body[Statement]->Counters[Depth],
                  E.Emit.bound(K.Grid[Axis].Id));
    Site.Offset = E.Emit.emit(A.Offset);
  }
  if (!Site.Stored)
    return Body.Accesses.loadIfPresent(Site);
  storeIfPresent(Site, Lane);
  return nullptr;
}

void TileWalk::runStatement(unsigned Index, SmallVector<Value *, 4> Counters) {
  Shared.fill(Index, nullptr, nullptr);
  SmallVector<SmallVector<Value *, 4>, 0> Lanes;
  for (unsigned Lane = 0; Lane < Tile.lanes(); ++Lane) {
    bindLane(Lane);
    for (auto [Axis, Depth] : enumerate(Step.Members[Index].Depths))
      Counters[Depth] = E.Emit.bound(K.Grid[Axis].Id);
    Lanes.push_back(Counters);
  }
  Body.emit(*K.Body[Index], Lanes,
            [&](const AccessSite &Site) { return access(Index, Site); });
  for (const BodyEmitter::InnerLoop &Copy : Body.InnerLoops)
    if (const auto *Cut = Tile.LastCounts.find(Copy.Original);
        Cut != Tile.LastCounts.end())
      Shared.cutIntoStrips(Index, Copy, Cut->second);
}

/// A level that is cut becomes three: the strip, zero for its fills and one for
/// the rest, and the level itself.
isl::union_map TileWalk::schedule() {
  isl::union_map Schedule = isl::union_map::empty(isl::ctx(M.Isl.get()));
  isl::val Length = M.Isl.value(Tile.Strip);
  for (unsigned Index = 0; Index < K.Body.size(); ++Index) {
    const isl::set &Instances = Step.Members[Index].Instances;
    auto TimesWith = [&](std::optional<unsigned> FillLevel) {
      SmallVector<isl::pw_aff, 8> Result;
      for (auto [Level, Time] : enumerate(K.Times[Index])) {
        if (is_contained(make_second_range(Tile.StripLevels), Level))
          Result.append({Time.scale_down(Length).floor(),
                         constantOn(Instances, Level != FillLevel)});
        Result.push_back(Time);
      }
      return Result;
    };
    Schedule = Schedule.unite(timesOf(Instances, TimesWith(std::nullopt)));
    auto Cut = Tile.StripLevels.find(Index);
    if (Cut == Tile.StripLevels.end())
      continue;
    SmallVector<isl::pw_aff, 4> ToFirst;
    for (unsigned Depth = 0; Depth < dimensions(Instances); ++Depth) {
      isl::pw_aff Counter = dimension(Instances, Depth);
      ToFirst.push_back(involves(K.Times[Index][Cut->second], Depth)
                            ? Counter.scale_down(Length).floor().scale(Length)
                            : Counter);
    }
    isl::set Firsts = timesOf(Instances, ToFirst)
                          .range()
                          .set_tuple_id(Instances.get_tuple_id());
    Schedule = Schedule.unite(timesOf(Firsts, TimesWith(Cut->second))
                                  .set_tuple_id(isl::dim::in, Fills[Index]));
  }
  return Schedule;
}

Value *TileWalk::hasPoints() {
  isl::set Within = context();
  for (unsigned Axis = 0; Axis < Step.Axes; ++Axis) {
    isl::id Corner = M.Isl.id("corner" + std::to_string(Axis));
    E.Emit.bind(Corner, Shared.Corner[Axis]);
    isl::pw_aff Place =
        isl::pw_aff(parameter(K.Grid[Axis].Id)).sub(parameter(Corner));
    Within = Within.intersect(nonNegative(Place))
                 .intersect(nonNegative(Place.neg().add_constant(
                     M.Isl.value(Tile.Sides[Axis].size() - 1))));
  }
  return E.Emit.contains(anyPoint(Step, Within));
}

void TileWalk::runTile() {
  loadHelds();
  InGroup = Shared.placeInGroup();
  E.Emit.scan(schedule(), anyPoint(Step, context()),
              [&](const isl::id &Name, Emitter::Counters Of) {
                size_t Filled = find_if(Fills,
                                        [&](const isl::id &Fill) {
                                          return Fill.get() == Name.get();
                                        }) -
                                Fills.begin();
                unsigned Index = Filled < Fills.size() ? Filled : indexOf(Name);
                const Statement &S = *K.Body[Index];
                SmallVector<Value *, 4> Counters = Of();
                for (auto [Id, Counter] : zip(S.Counters, Counters))
                  E.Emit.bind(Id, Counter);
                if (Filled == Fills.size())
                  return runStatement(Index, Counters);
                for (auto [Depth, Counter] : enumerate(Counters))
                  Shared.fill(Index, &loopAt(S, Depth), Counter);
              });
  storeHelds();
  // PoCL 6.0 mixes up threads that branch apart on the way to a loop's test.
  Shared.barrier();
}

void TileWalk::overTiles(unsigned Axes) {
  if (!Axes)
    return E.Emit.when(hasPoints(), [&] { runTile(); });
  unsigned Axis = Axes - 1;
  Value *Size = B.getInt64(Tile.Sides[Axis].size());
  auto [First, End] = range(Axis);
  rolledLoop(E.Emit.add(First, E.Emit.multiply(E.groupIndex(Axis), Size)), End,
             E.Emit.multiply(E.groupCount(Axis), Size), [&](Value *Start) {
               Shared.Corner[Axis] = E.Emit.add(E.Origins[Axis], Start);
               overTiles(Axis);
             });
}

void TileWalk::run() {
  overAxes(Step.Axes, K.Grid.size(), [&] { overTiles(Step.Axes); });
}

void offload::walkTiles(Entry &E, BodyEmitter &Body, const TilePlan &Tile) {
  TileWalk(E, Body, Tile).run();
}
