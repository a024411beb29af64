//===- Kernel.cpp - One kernel, and its variants for each target ----------===//

#include "Mapping/Kernel.h"

using namespace llvm;
using namespace offload;

isl::set Kernel::instances(const Statement &S, unsigned Fixed) const {
  isl::set Result = S.Domain;
  for (const DimensionRef &Dim : Host)
    Result = atCurrentTime(Result, S, *Dim);
  for (const DimensionRef &Dim : ArrayRef(Grid).take_back(Fixed))
    Result = atCurrentTime(Result, S, *Dim);
  return Result;
}

const Node &Kernel::point() const {
  const Node *At = reduction() ? &Root.child() : &Root;
  for (size_t Passed = 0; Passed < Grid.size(); ++Passed)
    At = &At->child();
  return *At;
}

Dimensions Kernel::dimensionsOf(const Statement &S) const {
  Dimensions Result = Host;
  append_range(Result, pathTo(Root, S));
  return Result;
}

bool Kernel::hasChoice() const {
  return any_of(ArrayRef({Flavor::Device, Flavor::Host}), [&](Flavor For) {
    return count_if(Variants, [&](const Variant &V) { return V.For == For; }) >
           1;
  });
}

bool Kernel::takesSizes() const {
  return any_of(Variants, [](const Variant &V) {
    return V.hasGroups() && contains<Lockstep>(V.Root);
  });
}

abi::DriverWords Kernel::words() const {
  return {Parameters.size(), Host.size(), Grid.size(),
          ThreadDepth && hasChoice()};
}

uint64_t offload::scratchPerTrip(const Model &M, const Promote &Copy) {
  constexpr uint64_t CacheLine = 64;
  if (Copy.To != Promote::Space::Packed)
    return 0;
  return alignTo(uint64_t(Copy.Columns) * M.Accesses[Copy.Accesses[0]].Bytes,
                 CacheLine);
}

static SmallVector<isl::id, 3> idsOf(ArrayRef<DimensionRef> Dims) {
  return to_vector<3>(
      map_range(Dims, [](const DimensionRef &Dim) { return Dim->Id; }));
}

void offload::boundKernel(Model &M, Kernel &K) {
  isl::set Points = M.Isl.empty();
  for (const Statement *S : K.Body)
    Points = Points.unite(K.instances(*S, K.Grid.size()).params());
  Box Around = Box::around(toDimensions(Points.coalesce(), idsOf(K.Grid)),
                           SmallVector<Polynomial, 3>(K.Grid.size(), 1));
  K.Launches = Around.Present;
  for (auto [Dim, Side] : zip(K.Grid, Around.Sides)) {
    Dim->Least = Side.Least;
    Dim->Most = Side.Most;
  }
}

void offload::boundKernelLoosely(Model &M, Kernel &K) {
  auto TimesOf = [&](const Dimension &Dim) {
    isl::set All;
    for (const Statement *S : K.Body) {
      isl::set Own =
          S->Domain.apply(isl::map::from_pw_aff(Dim.of(*S))).remove_divs();
      All = All.is_null() ? Own : All.unite(Own).coalesce();
    }
    return All;
  };
  K.Launches = M.Isl.universe();
  for (const DimensionRef &Dim : K.Host)
    K.Launches = K.Launches.intersect(toParameters(TimesOf(*Dim), Dim->Id));
  for (const DimensionRef &Dim : K.Grid) {
    isl::set Times = TimesOf(*Dim);
    K.Launches = K.Launches.intersect(Times.params()).coalesce();
    Dim->Least = lowest(Times, 0);
    Dim->Most = highest(Times, 0);
  }
}

bool offload::isLong(const Model &M, const Loop &L) {
  constexpr unsigned VeryShort = 10;
  return M.U.Evolution->getSmallConstantMaxTripCount(&L) - 1 >= VeryShort;
}

SmallVector<const Loop *, 2> offload::innermostLoops(const Model &M,
                                                     const Statement &S) {
  SmallVector<const Loop *, 2> Result;
  for (const Loop *L : S.Parent->getLoopsInPreorder())
    if (L != S.Parent && is_contained(S.Blocks, L->getHeader()) &&
        count_if(L->getLoopsInPreorder(),
                 [&](const Loop *Each) { return isLong(M, *Each); }) == 1 &&
        isLong(M, *L))
      Result.push_back(L);
  return Result;
}

isl::set offload::countsOf(const Model &M, const Loop &L) {
  return toDimensions(M.Symbols->hide(M.Blocks->of(L.getLoopLatch()).Set, &L),
                      (*M.Symbols)[M.Values->counter(L)].Id);
}

/// The most by which one-dimensional Times spread, over all values of the
/// parameters but the nest's own and the host loops'. Null if unbounded.
static isl::pw_aff greatestSpread(const Model &M, const Kernel &K,
                                  const isl::set &Times) {
  if (!Times.is_bounded().is_true())
    return {};
  isl::set Spreads =
      valuesOf(highest(Times, 0).sub(lowest(Times, 0)), M.Isl.universe());
  SmallVector<isl::id, 3> Host = idsOf(K.Host);
  for (unsigned Index = dimensions(Spreads, isl_dim_param); Index--;) {
    isl::id Id = Spreads.get_dim_id(isl::dim::param, Index);
    if (none_of(Host, [&](auto &Own) { return Own.get() == Id.get(); }) &&
        none_of(M.Symbols->all(), [&](const Symbol &Known) {
          return Known.Kind == Symbol::Parameter && Known.Id.get() == Id.get();
        }))
      Spreads = Spreads.project_out(isl::dim::param, Index, 1);
  }
  return Spreads.is_bounded().is_true() ? highest(Spreads, 0) : isl::pw_aff();
}

void offload::measureLoops(Model &M, Kernel &K) {
  auto Add = [&](const isl::set &Times) {
    if (isl::pw_aff Last = greatestSpread(M, K, Times); !Last.is_null())
      K.Lengths.push_back(Last);
  };
  for (const Statement *S : K.Body) {
    isl::set Instances = K.instances(*S, K.Grid.size());
    for (const Loop *L : innermostLoops(M, *S))
      Add(countsOf(M, *L).intersect_params(
          toParameters(Instances, S->Counters)));
    ArrayRef<DimensionRef> Open = K.Loops[S];
    if (S->InnerDepth || Open.empty())
      continue;
    for (const DimensionRef &Dim : Open.drop_back())
      Instances = atCurrentTime(Instances, *S, *Dim);
    Add(Instances.apply(isl::map::from_pw_aff(Open.back()->of(*S))));
  }
}
