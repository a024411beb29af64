//===- Ordered.cpp - The loops and sequences at the top of a tree ---------===//

#include "CodeGen/Common/Ordered.h"

using namespace llvm;
using namespace offload;

bool offload::isScanned(const Node &At) {
  const Band *Loop = At.as<Band>();
  return At.as<Sequence>() ||
         (Loop && isOrdered(Loop->Bind) && Loop->Step == 1);
}

namespace {

/// A stop, and the way to it: a rank in a sequence, or else the next band.
struct Route {
  Stop To;
  SmallVector<std::optional<unsigned>, 8> Turns;
};

} // namespace

static void findRoutes(const Node &At, Dimensions Path,
                       SmallVector<std::optional<unsigned>, 8> Turns,
                       std::vector<Route> &Routes) {
  if (!isScanned(At))
    return Routes.push_back({{At, std::move(Path)}, std::move(Turns)});
  Turns.emplace_back();
  if (const Band *Loop = At.as<Band>())
    Path.push_back(Loop->Dim);
  for (auto [Rank, Child] : enumerate(At.Children)) {
    if (At.as<Sequence>())
      Turns.back() = Rank;
    findRoutes(Child, Path, Turns, Routes);
  }
}

static isl::map timesOf(const Route &Way, isl::set Domain, size_t Levels) {
  const Leaf *Own = Way.To.At.as<Leaf>();
  if (!Own)
    Domain = toDimensions(
        Domain, to_vector(map_range(Way.To.Path, [](const DimensionRef &Dim) {
          return Dim->Id;
        })));
  isl::map Times = isl::map::from_domain(Domain);
  for (size_t Level = 0, Passed = 0; Level < Levels; ++Level) {
    isl::pw_aff Time;
    if (Level >= Way.Turns.size() || Way.Turns[Level])
      Time =
          constantOn(Domain, Level < Way.Turns.size() ? *Way.Turns[Level] : 0);
    else if (Own)
      Time = Way.To.Path[Passed++]->of(*Own->Of);
    else
      Time = dimension(Domain, Passed++);
    Times = Times.flat_range_product(isl::map::from_pw_aff(Time));
  }
  return Times;
}

void offload::scanOrdered(Emitter &Emit, IslContext &Isl, const Node &Root,
                          const isl::set &Context, StopDomain DomainOf,
                          StopVisitor Visit) {
  std::vector<Route> Routes;
  findRoutes(Root, {}, {}, Routes);
  size_t Levels = 1;
  for (const Route &Way : Routes)
    Levels = std::max(Levels, Way.Turns.size());
  isl::union_map Schedule = isl::union_map::empty(isl::ctx(Isl.get()));
  for (auto [Index, Way] : enumerate(Routes))
    Schedule = Schedule.unite(
        timesOf(Way, DomainOf(Way.To), Levels)
            .set_tuple_id(isl::dim::in,
                          Isl.id("stop" + std::to_string(Index), &Way.To)));
  Emit.scan(Schedule, Context, [&](const isl::id &Name, Emitter::Counters Of) {
    Visit(*static_cast<Stop *>(isl_id_get_user(Name.get())), Of);
  });
}
