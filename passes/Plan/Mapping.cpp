//===- Mapping.cpp - Split a schedule into host loops, grids and threads --===//
//
// Going down the levels of a schedule: a level of constants separates kernels.
// Any later level on which all remaining dependences have distance zero can be
// an axis of a grid, since both ends of each then run on one thread, in order.
// If there is none, the level is a host loop, and what it orders is settled.
//
//===----------------------------------------------------------------------===//

#include "Plan/Schedule.h"

using namespace llvm;
using namespace offload;

namespace {

using Group = SmallVector<unsigned>; // Of statements.

class Mapper {
public:
  Mapper(Model &M, ArrayRef<Statement> Nest, const Schedule &Times)
      : M(M), Nest(Nest), Times(Times) {}

  void map(const Group &Members, unsigned Level, isl::union_map Dependences,
           KernelPlan Outer);
  void addKernel(const Group &Members, unsigned Level,
                 SmallVector<unsigned> Axes, KernelPlan K);

  SmallVector<KernelPlan, 0> Kernels;

private:
  isl::union_map timesAt(const Group &Members, ArrayRef<unsigned> Levels) const;
  isl::union_map sameTime(const Group &Members, unsigned Level,
                          const isl::union_map &Pairs) const;
  bool isFixedBy(const Group &Members, unsigned Level,
                 ArrayRef<unsigned> Others) const;
  int contiguity(const Group &Members, unsigned Level,
                 bool WritesOnly = false) const;
  bool isConstant(const Group &Members, unsigned Level) const {
    return all_of(Members, [&](unsigned S) {
      return constantValue(Times[S][Level]).has_value();
    });
  }

  Model &M;
  ArrayRef<Statement> Nest;
  const Schedule &Times;
};

} // namespace

static SmallVector<unsigned> hostLevels(const KernelPlan &K) {
  return to_vector(map_range(K.Host, [](auto &Level) { return Level.Index; }));
}

isl::union_map Mapper::timesAt(const Group &Members,
                               ArrayRef<unsigned> Levels) const {
  isl::union_map Result = isl::union_map::empty(isl::ctx(M.Isl.get()));
  for (unsigned S : Members) {
    isl::map Own = isl::map::from_domain(Nest[S].Domain);
    for (unsigned Level : Levels)
      Own = Own.flat_range_product(isl::map::from_pw_aff(Times[S][Level]));
    Result = Result.unite(Own);
  }
  return Result;
}

isl::union_map Mapper::sameTime(const Group &Members, unsigned Level,
                                const isl::union_map &Pairs) const {
  isl::union_pw_aff Time = Times[Members[0]][Level];
  for (unsigned S : drop_begin(Members))
    Time = Time.union_add(isl::union_pw_aff(Times[S][Level]));
  return Pairs.eq_at(isl::multi_union_pw_aff(Time));
}

/// Whether the level is no loop at all, once the others are given.
bool Mapper::isFixedBy(const Group &Members, unsigned Level,
                       ArrayRef<unsigned> Others) const {
  return all_of(Members, [&](unsigned S) {
    return constantValue(Times[S][Level]) ||
           timesAt({S}, Others)
               .reverse()
               .apply_range(timesAt({S}, Level))
               .is_single_valued()
               .is_true();
  });
}

/// Positive if a step along the level mostly moves accesses to the next
/// element.
int Mapper::contiguity(const Group &Members, unsigned Level,
                       bool WritesOnly) const {
  constexpr int64_t CacheLine = 128;
  int Score = 0;
  for (unsigned Index : Members) {
    const Statement &S = Nest[Index];
    const Loop *Along = nullptr, *L = S.Parent;
    unsigned Counters = 0;
    for (unsigned Depth = S.Counters.size(); Depth--; L = L->getParentLoop())
      if (involves(Times[Index][Level], Depth)) {
        Along = L;
        ++Counters;
      }
    if (Counters != 1)
      continue;
    unsigned Counter = M.Values->counter(*Along);
    for (unsigned Each : S.Accesses) {
      const Access &A = M.Accesses[Each];
      if (WritesOnly && !A.Writes)
        continue;
      int Step = 0;
      for (const auto &[Factors, Coefficient] : A.Offset)
        if (is_contained(Factors, Counter) && Step >= 0)
          Step = Factors.size() == 1 && std::abs(Coefficient) <= CacheLine ? 1
                                                                           : -1;
      Score += Step * int(M.U.Loops.getLoopDepth(A.Inst->getParent()));
    }
  }
  return Score;
}

void Mapper::addKernel(const Group &Members, unsigned Level,
                       SmallVector<unsigned> Axes, KernelPlan K) {
  for (unsigned Axis : Axes)
    K.Grid.push_back(
        {{Axis, M.Isl.id("g" + std::to_string(K.Grid.size()))}, {}, {}});
  SmallVector<unsigned> Given = hostLevels(K);
  append_range(Given, Axes);
  int Rival = INT_MIN;
  for (unsigned S : Members) {
    K.Body.push_back(&Nest[S]);
    K.Times.push_back(Times[S]);
    SmallVector<unsigned> Known = Given;
    for (unsigned Later = Level; Later < Times[S].size(); ++Later)
      if (!is_contained(Known, Later) && !isFixedBy({S}, Later, Known)) {
        Known.push_back(Later);
        Rival = std::max(Rival, contiguity(Members, Later));
      }
    K.ThreadDepth = std::max<unsigned>(
        K.ThreadDepth, Known.size() - Given.size() + Nest[S].InnerDepth);
  }
  K.Contiguous = !Axes.empty() && contiguity(Members, Axes[0]) >= Rival;
  K.Scattered =
      !Axes.empty() && std::max(Rival, contiguity(Members, Axes[0])) <= 0 &&
      none_of(K.Body, [](const Statement *S) { return S->InnerDepth; });
  Kernels.push_back(std::move(K));
}

void Mapper::map(const Group &Members, unsigned Level,
                 isl::union_map Dependences, KernelPlan Outer) {
  unsigned Levels = Times[Members[0]].size();
  if (M.Isl.failed())
    return;
  if (Level == Levels)
    return addKernel(Members, Level, {}, Outer);

  if (isConstant(Members, Level)) {
    std::map<int64_t, Group> Parts;
    for (unsigned S : Members)
      Parts[*constantValue(Times[S][Level])].push_back(S);
    if (Parts.size() == 1)
      return map(Members, Level + 1, Dependences, Outer);
    Outer.Order.push_back(0);
    for (const auto &[Time, Part] : Parts) {
      isl::union_set Own = isl::union_set::empty(isl::ctx(M.Isl.get()));
      for (unsigned S : Part)
        Own = Own.unite(isl::set::universe(Nest[S].Domain.get_space()));
      map(Part, Level + 1,
          Dependences.intersect_domain(Own).intersect_range(Own), Outer);
      ++*Outer.Order.back();
    }
    return;
  }

  SmallVector<unsigned> Axes, Given = hostLevels(Outer);
  for (unsigned Later = Level; Later < Levels; ++Later)
    if (!isFixedBy(Members, Later, Given) &&
        Dependences.is_subset(sameTime(Members, Later, Dependences))
            .is_true()) {
      Axes.insert(Axes.begin(), Later);
      Given.push_back(Later);
    }
  if (!Axes.empty()) {
    // Scattered stores cost more than scattered loads, which tiles can cure.
    auto Merit = [&](unsigned Axis) {
      return std::pair(contiguity(Members, Axis),
                       contiguity(Members, Axis, /*WritesOnly=*/true));
    };
    auto *Fastest = max_element(
        Axes, [&](unsigned A, unsigned B) { return Merit(A) < Merit(B); });
    std::rotate(Axes.begin(), Fastest, Fastest + 1);
    if (Axes.size() > 3)
      Axes.erase(Axes.begin() + 1, Axes.end() - 2);
    return addKernel(Members, Level, Axes, Outer);
  }

  size_t Before = Kernels.size();
  KernelPlan Inner = Outer;
  Inner.Host.push_back(
      {Level, M.Isl.id("h" + std::to_string(Outer.Host.size()))});
  Inner.Order.push_back(std::nullopt);
  map(Members, Level + 1, sameTime(Members, Level, Dependences), Inner);
  if (all_of(drop_begin(Kernels, Before),
             [](const KernelPlan &K) { return K.Grid.empty(); })) {
    Kernels.truncate(Before);
    addKernel(Members, Level, {}, Outer);
  }
}

SmallVector<KernelPlan, 0>
offload::mapToKernels(Model &M, ArrayRef<Statement> Nest, const Schedule &Times,
                      const isl::union_map &Dependences) {
  Mapper Map(M, Nest, Times);
  Map.map(to_vector(seq<unsigned>(Nest.size())), 0, Dependences, {});
  return std::move(Map.Kernels);
}

KernelPlan offload::mapWhole(Model &M, const Statement &Body) {
  Schedule Times = writtenOrder(Body);
  Mapper Map(M, Body, Times);
  SmallVector<unsigned> Axes;
  for (unsigned Depth = Body.Counters.size(); Depth--;)
    Axes.push_back(2 * Depth);
  Map.addKernel({0}, 0, Axes, {});
  return std::move(Map.Kernels[0]);
}

isl::set KernelPlan::instances(unsigned Statement, unsigned Axes) const {
  isl::set Result = Body[Statement]->Domain;
  auto Fix = [&](const Level &L) {
    Result = Result.intersect(Times[Statement][L.Index].bind(L.Id));
  };
  for_each(Host, Fix);
  for_each(ArrayRef(Grid).take_back(Axes), Fix);
  return Result;
}

void offload::boundKernel(Model &M, KernelPlan &K) {
  isl::set Threads = M.Isl.empty();
  for (unsigned S = 0; S < K.Body.size(); ++S)
    Threads = Threads.unite(K.instances(S, K.Grid.size()).params());
  SmallVector<isl::id, 3> Ids;
  for (KernelPlan::Axis &Axis : K.Grid)
    Ids.push_back(Axis.Id);
  Box Around = Box::around(toDimensions(Threads.coalesce(), Ids),
                           SmallVector<Polynomial, 3>(Ids.size(), 1));
  K.Launches = Around.Present;
  for (auto [Axis, Side] : zip(K.Grid, Around.Sides)) {
    Axis.Least = Side.Least;
    Axis.Most = Side.Most;
  }
}
