//===- Position.cpp - Where a walk of the tree has got to -----------------===//

#include "CodeGen/Kernel/Position.h"

using namespace llvm;
using namespace offload;

Position::Position(Entry &E) : E(&E), Fixed(E.K.Host), Known(E.K.Launches) {
  for (auto [Dim, Origin, Extent] : zip(E.K.Grid, E.Origins, E.Extents)) {
    Range Whole{Origin, E.Emit.add(Origin, Extent)};
    if (Dim == E.K.Grid.back())
      Whole = {E.Emit.add(Origin, E.Control.First),
               E.Emit.add(Origin, E.Control.Last)};
    Ranges[Dim.get()] = {Whole, Dim->Least, Dim->Most, {}, {}};
  }
}

/// A complicated context costs more time than it saves tests.
void Position::assume(const isl::set &Fact) {
  if (isl::set Both = Known.intersect(Fact); pieces(Both) <= 2)
    Known = Both;
}

static isl::set atMost(const isl::pw_aff &Left, const isl::pw_aff &Right) {
  return nonNegative(Right.sub(Left));
}

Position Position::fixed(const DimensionRef &Dim, Value *Time) const {
  E->Emit.bind(Dim->Id, Time);
  Position Result = *this;
  Result.Fixed.push_back(Dim);
  if (const auto *Old = Ranges.find(Dim.get());
      Old != Ranges.end() && !Old->second.Least.is_null())
    Result.assume(atMost(Old->second.Least, parameter(Dim->Id))
                      .intersect(atMost(parameter(Dim->Id), Old->second.Most)));
  Result.Ranges.erase(Dim.get());
  return Result;
}

Position Position::narrowed(const DimensionRef &Dim, Range To) const {
  IslContext &Isl = E->P.M.Isl;
  Position Result = *this;
  Interval &Own = Result.Ranges[Dim.get()];
  Own.Values = To;
  E->Emit.bind(Own.First = Isl.freshId("first"), To.First);
  E->Emit.bind(Own.End = Isl.freshId("end"), To.End);
  return Result;
}

Position Position::bounded(const Node &Loop) const {
  const DimensionRef &Dim = Loop.as<Band>()->Dim;
  if (Ranges.count(Dim.get()))
    return *this;
  isl::set Times = toDimensions(occupied(Loop, Dim), Dim->Id);
  Position Result = *this;
  Interval &Own = Result.Ranges[Dim.get()];
  Own.Least = lowest(Times, 0);
  Own.Most = highest(Times, 0);
  Emitter &Emit = E->Emit;
  Value *Any = Emit.contains(Times.params().gist(context()));
  Value *Zero = E->B.getInt64(0);
  Own.Values = {
      E->B.CreateSelect(Any, Emit.emit(Own.Least), Zero),
      E->B.CreateSelect(Any, Emit.add(Emit.emit(Own.Most), E->B.getInt64(1)),
                        Zero)};
  return Result;
}

Position Position::inLockstep(const Uniformity &Facts) const {
  Position Result = *this;
  Result.Lanes = &Facts;
  Result.Known = Known.intersect(Facts.Points);
  for (const DimensionRef &Dim : Facts.Dims)
    Result.Known = Result.Known.project_out_param(Dim->Id);
  return Result;
}

bool Position::isLane(const Dimension *Dim) const {
  return Lanes && any_of(Lanes->Dims, [&](const DimensionRef &Own) {
           return Own.get() == Dim;
         });
}

isl::set Position::instances(const Statement &S) const {
  isl::set Result = Lanes ? Lanes->of(S).Instances : S.Domain;
  for (const DimensionRef &Dim : Fixed)
    Result = atCurrentTime(Result, S, *Dim);
  for (const auto &[Dim, Own] : Ranges) {
    if (Own.First.is_null() || isLane(Dim))
      continue;
    auto On = [&](const isl::id &Id) {
      return isl::manage(isl_pw_aff_param_on_domain_id(
          isl::set::universe(S.Domain.get_space()).release(), Id.copy()));
    };
    Result = Result.intersect(Dim->of(S).ge_set(On(Own.First)))
                 .intersect(Dim->of(S).lt_set(On(Own.End)));
  }
  return Result;
}

isl::set Position::occupied(const Node &Root,
                            ArrayRef<DimensionRef> Path) const {
  isl::set Result = E->P.M.Isl.empty();
  for (const Statement *S : statementsOf(Root)) {
    isl::set Own = instances(*S);
    for (const DimensionRef &Dim : Path)
      Own = atCurrentTime(Own, *S, *Dim);
    Result = Result.unite(Own.params());
  }
  return Result.coalesce();
}

isl::set Position::context() const {
  // Only what the kernel takes may appear in its code.
  isl::set Context = Known;
  for (const Symbol &A : E->P.M.Symbols->all())
    if (A.Kind == Symbol::Parameter && A.Value && !isa<Constant>(A.Value) &&
        !E->K.Parameters.contains(A.Value))
      Context = Context.project_out_param(A.Id);
  return Context;
}

Position::Givens Position::givens(const Statement &S) const {
  Givens Result;
  for (const DimensionRef &Dim : E->K.dimensionsOf(S))
    if (is_contained(Fixed, Dim) || isLane(Dim.get()))
      if (std::optional<unsigned> Depth = counterOf(S, *Dim))
        Result.push_back({S.Counters[*Depth], Dim->Id});
  return Result;
}

void offload::bindGivens(Emitter &Emit, const Position::Givens &Pairs) {
  for (const auto &[Counter, Time] : Pairs)
    Emit.bind(Counter, Emit.bound(Time));
}
