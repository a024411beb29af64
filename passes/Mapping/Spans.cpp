//===- Spans.cpp - The memory that a unit touches -------------------------===//

#include "Mapping/Spans.h"
#include "Analysis/Dependences.h"
#include "Support/Limits.h"

using namespace llvm;
using namespace offload;

using Footprints = function_ref<isl::set(unsigned Access)>;

static isl::set uniteAll(ArrayRef<unsigned> Accesses, Footprints Of) {
  isl::set Result = Of(Accesses[0]);
  SmallPtrSet<isl_set *, 8> Seen{Result.get()};
  SmallVector<isl::set> Alive{Result};
  for (unsigned Each : drop_begin(Accesses))
    if (Seen.insert(Alive.emplace_back(Of(Each)).get()).second)
      Result = Result.unite(Alive.back());
  return Result.coalesce();
}

/// Replaces the nested subscripts by the distance that they add up to. A loop
/// over tiles whose last is cut short fills no box, but it does fill such a
/// range.
static isl::set flatten(const Array &A, const isl::set &Points) {
  ArrayRef<Polynomial> Nested = ArrayRef(A.Strides).drop_front(A.NestedFrom);
  unsigned First = dimensions(Points) - Nested.size();
  isl_aff *Distance =
      isl_aff_zero_on_domain_space(Points.get_space().release());
  for (auto [Index, Stride] : enumerate(Nested))
    Distance = isl_aff_set_coefficient_val(
        Distance, isl_dim_in, First + Index,
        isl_val_int_from_si(isl_set_get_ctx(Points.get()),
                            Stride.constantTerm()));
  return Points.apply(
      isl::map::identity(Points.get_space().map_from_set())
          .project_out(isl::dim::out, First, Nested.size())
          .flat_range_product(isl::manage(isl_map_from_aff(Distance))));
}

static SmallVector<Polynomial, 3> flatStrides(const Array &A) {
  SmallVector<Polynomial, 3> Strides(
      ArrayRef(A.Strides).take_front(A.NestedFrom));
  Strides.push_back(1);
  return Strides;
}

static bool hasTiles(const Array &A) {
  return A.Strides.size() > A.NestedFrom + 2;
}

/// Whether the accesses certainly reach every byte of the box around them.
static bool fillBox(Model &M, ArrayRef<unsigned> Accesses, Footprints Of) {
  SmallVector<unsigned> Certain;
  copy_if(Accesses, std::back_inserter(Certain),
          [&](unsigned Each) { return M.Accesses[Each].Exact; });
  if (Certain.empty())
    return false;
  const Array &A = M.Arrays[M.Accesses[Certain[0]].Array];
  isl::set Reached = uniteAll(Certain, Of);
  return pieces(Reached) <= 4 &&
         (isBox(Reached) || (hasTiles(A) && isBox(flatten(A, Reached)))) &&
         (Certain.size() == Accesses.size() ||
          uniteAll(Accesses, Of).is_subset(Reached).is_true());
}

/// Sets Bytes and Merged, and drops SpanExact if the form cannot keep it.
static void measure(Model &M, SpanPlan &Span, Footprints Of) {
  const Array &A = M.Arrays[Span.Array];
  SmallVector<Polynomial, 3> Strides = A.Strides;
  isl::set Points = uniteAll(Span.Accesses, Of);
  unsigned End = Span.FirstSubscript + Strides.size();
  Points = Points.project_out(isl::dim::set, End, dimensions(Points) - End)
               .project_out(isl::dim::set, 0, Span.FirstSubscript)
               .coalesce();
  if (hasTiles(A) && !Span.HoldsPointers && !isBox(Points)) {
    Points = flatten(A, Points);
    Strides = flatStrides(A);
  }
  Span.Bytes = Box::around(Points, Strides);
  auto &Sides = Span.Bytes.Sides;
  if (Span.HoldsPointers)
    Sides.back().Most = Sides.back().Most.add_constant(M.Isl.value(7));

  // A side that never varies merges into the run at no cost.
  auto Length = [](const Box::Side &Side) {
    return constantValue(Side.Most.sub(Side.Least));
  };
  std::optional<int64_t> Width = Length(Sides.back());
  size_t Strided = 0;
  for (auto *Side = Sides.begin(); Side + 1 != Sides.end(); ++Side)
    if (Length(*Side) != 0)
      std::swap(Sides[Strided++], *Side);
  if (Strided && Width && Sides[Strided - 1].Stride == *Width + 1)
    --Strided;
  if (Strided > 2) {
    Span.Flags &= ~abi::SpanExact;
    Strided = 2;
  }
  Span.Merged = Sides.size() - Strided;
}

static void addSpan(Plan &P, ArrayRef<unsigned> Accesses, abi::Word Flags) {
  Model &M = P.M;
  auto Whole = [&](unsigned Each) { return M.Accesses[Each].Footprint; };
  if (P.speculates())
    Flags |= abi::SpanSpeculative;
  SmallVector<unsigned, 3> Chain{M.Accesses[Accesses[0]].Array};
  while (std::optional<unsigned> Table = M.Arrays[Chain.back()].Table)
    Chain.push_back(*Table);

  SpanPlan Span{};
  Span.Accesses.assign(Accesses.begin(), Accesses.end());
  for (unsigned Array : reverse(Chain)) {
    Span.Array = Array;
    Span.HoldsPointers = Array != Chain[0];
    Span.Flags =
        Span.HoldsPointers ? (Flags & ~abi::SpanWrite) | abi::SpanRead : Flags;
    measure(M, Span, Whole);
    if ((Span.Flags & abi::SpanWrite) && !(Span.Flags & abi::SpanExact))
      Span.Flags |= abi::SpanRead;
    P.Spans.push_back(Span);
    Span.Table = P.Spans.size() - 1;
    Span.FirstSubscript += M.Arrays[Array].Strides.size();
  }
}

/// Writes that leave gaps, such as to two fields of a struct, are still cheaper
/// to bring back as a few exact spans than through a mask.
static void addWrites(Plan &P, ArrayRef<unsigned> Writes) {
  constexpr size_t MostParts = 6, MostWrites = 32;
  Model &M = P.M;
  auto Whole = [&](unsigned Each) { return M.Accesses[Each].Footprint; };
  if (fillBox(M, Writes, Whole))
    return addSpan(P, Writes, abi::SpanWrite | abi::SpanExact);
  SmallVector<SmallVector<unsigned>> Parts;
  for (unsigned Write : Writes) {
    if (Writes.size() == 1 || Writes.size() > MostWrites ||
        Parts.size() > MostParts || !fillBox(M, Write, Whole))
      return addSpan(P, Writes, abi::SpanWrite);
    auto *Part = find_if(Parts, [&](SmallVector<unsigned> Members) {
      Members.push_back(Write);
      return fillBox(M, Members, Whole);
    });
    (Part == Parts.end() ? Parts.emplace_back() : *Part).push_back(Write);
  }
  for (ArrayRef<unsigned> Part : Parts)
    addSpan(P, Part, abi::SpanWrite | abi::SpanExact);
}

static void planArray(Plan &P, unsigned Index) {
  Model &M = P.M;
  const Array &A = M.Arrays[Index];
  const Privatization &Priv = P.Privatizations[Index];
  if (A.Temporary)
    return;
  if (Priv.Kind == Privatization::Private)
    return addSpan(P, Priv.Filling, abi::SpanWrite | abi::SpanExact);

  // Neighbours, whose subscripts differ by constants, share a span. So do the
  // reads through clamped or wrapped subscripts.
  std::map<std::pair<abi::Word, std::vector<Polynomial>>, SmallVector<unsigned>>
      Classes;
  Coverage Earlier(M, M.U.root());
  for (unsigned Each : A.Accesses) {
    const Access &Use = M.Accesses[Each];
    if (!Use.Proven || (!Use.Writes && Priv.Kind == Privatization::Accumulated))
      continue;
    abi::Word Mode = Use.Writes ? abi::SpanWrite : abi::SpanRead;
    if (!Use.Writes && A.Written && Earlier.isCovered(Use))
      Mode = 0;
    // Such a read matters only if another launch, on another device, wrote it.
    if (!Mode && P.Kernels.size() == 1 && P.Kernels[0]->Host.empty())
      continue;
    std::vector<Polynomial> Key;
    for (const Polynomial &Subscript : Use.Subscripts) {
      Polynomial Moving;
      for (const auto &[Factors, Coefficient] : Subscript)
        if (!Factors.empty() &&
            (*M.Symbols)[Factors[0]].Kind != Symbol::Variant)
          Moving = Moving + Polynomial(Factors, Coefficient);
      Key.push_back(Moving);
    }
    for (const Access *Row = &Use; Row->Table; Row = &M.Accesses[*Row->Table])
      Key.push_back(M.Accesses[*Row->Table].Subscripts.back());
    Classes[{Mode, Key}].push_back(Each);
  }
  for (const auto &[Key, Members] : Classes) {
    auto Whole = [&](unsigned Each) { return M.Accesses[Each].Footprint; };
    if (Priv.Kind == Privatization::Accumulated)
      addSpan(P, Members, abi::SpanWrite);
    else if (Key.first == abi::SpanWrite)
      addWrites(P, Members);
    else
      addSpan(P, Members,
              Key.first |
                  (fillBox(M, Members, Whole) ? abi::SpanExact : abi::Word(0)));
  }
}

/// The plan stays right when In is Out, if each read is of what its own
/// instance writes, as in `out[i] = f(in[i])`, or of what nothing writes, such
/// as another field. No new dependence arises then.
static bool mayEqual(Plan &P, unsigned Out, unsigned In) {
  Model &M = P.M;
  const Array &Target = M.Arrays[Out], &Source = M.Arrays[In];
  if (!Target.Written || Source.Written || !Target.Base || !Source.Base ||
      Target.Checked || Source.Checked || M.isScan() ||
      P.Privatizations[Out].Kind != Privatization::Disjoint)
    return false;
  // With work arrays, one thread runs a whole iteration, in order. It may then
  // copy a line in, transform it and copy it back.
  bool IsWhole = any_of(P.Privatizations, [](const Privatization &Each) {
    return Each.Kind == Privatization::Private;
  });
  auto IsApart = [&](const Access &Read) {
    return Target.Strides == Source.Strides && !Target.NestedFrom &&
           !Source.NestedFrom && all_of(Target.Accesses, [&](unsigned Each) {
             return !M.Accesses[Each].Writes ||
                    M.Accesses[Each]
                        .Footprint.is_disjoint(Read.Footprint)
                        .is_true();
           });
  };
  for (const Statement &S : *P.Order.Nest)
    for (unsigned Each : S.Accesses) {
      const Access &Read = M.Accesses[Each];
      BasicBlock *Home = Read.Inst->getParent();
      if (Read.Array == In && IsWhole && readsWhatItWrites(M, S, In, Out))
        return true;
      if (Read.Array == In && !IsApart(Read) &&
          (!is_contained(S.Blocks, Home) ||
           none_of(S.Accesses, [&](unsigned Other) {
             const Access &Write = M.Accesses[Other];
             return Write.Array == Out && Write.Writes &&
                    Write.Bytes == Read.Bytes && Write.Offset == Read.Offset &&
                    Target.Strides == Source.Strides &&
                    Read.Elements.is_subset(Write.Elements).is_true();
           })))
        return false;
    }
  return true;
}

/// The dependence test compared subscripts, not addresses.
static void requireNesting(Plan &P, unsigned Index) {
  Model &M = P.M;
  const Array &A = M.Arrays[Index];
  SmallVector<unsigned> Proven;
  copy_if(A.Accesses, std::back_inserter(Proven),
          [&](unsigned Each) { return M.Accesses[Each].Proven; });
  if (!A.Written || !A.NestedFrom || Proven.empty() ||
      !P.Privatizations[Index].comparesSubscripts())
    return;
  isl::set Points = uniteAll(
      Proven, [&](unsigned Each) { return M.Accesses[Each].Footprint; });
  Points = Points.project_out(isl::dim::set, 0,
                              dimensions(Points) - A.Strides.size());
  P.MustNest.push_back(Box::around(flatten(A, Points), flatStrides(A)));
}

/// In `out[i] = f(in[i])`, each element is read before its only store.
static bool precedesStores(Plan &P, const Access &Load) {
  Model &M = P.M;
  for (auto [Index, Out] : enumerate(M.Arrays)) {
    if (!(P.MayEqual[Load.Array] >> Index & 1))
      continue;
    SmallVector<unsigned, 1> Stores;
    copy_if(Out.Accesses, std::back_inserter(Stores),
            [&](unsigned Each) { return M.Accesses[Each].Writes; });
    if (Stores.size() != 1)
      return false;
    const Access &Store = M.Accesses[Stores[0]];
    const Loop *L = M.U.Loops.getLoopFor(Store.Inst->getParent());
    SmallVector<isl::id, 4> Counters;
    for (const Loop *Around = L; Around; Around = Around->getParentLoop())
      Counters.push_back((*M.Symbols)[M.Values->counter(*Around)].Id);
    if (L != M.U.Loops.getLoopFor(Load.Inst->getParent()) ||
        !M.U.Dominators.dominates(Load.Inst, Store.Inst) ||
        !toDomain(M.Symbols->hide(Store.Elements, L), Counters)
             .is_injective()
             .is_true())
      return false;
  }
  return true;
}

void offload::planSpans(Plan &P) {
  P.MayEqual.resize(P.M.Arrays.size());
  for (unsigned Index = 0; Index < P.M.Arrays.size(); ++Index) {
    planArray(P, Index);
    requireNesting(P, Index);
    for (unsigned Other = 0; Other < P.M.Arrays.size(); ++Other)
      if (mayEqual(P, Index, Other)) {
        P.MayEqual[Index] |= abi::Word(1) << Other;
        P.MayEqual[Other] |= abi::Word(1) << Index;
      }
  }
  for (const Kernel *K : P.Kernels)
    for (const Statement *S : K->Body)
      for (unsigned Each : S->Accesses)
        if (const Access &A = P.M.Accesses[Each];
            K->ThreadDepth && P.MayEqual[A.Array] &&
            !P.M.Arrays[A.Array].Written && precedesStores(P, A))
          P.EarlyLoads.insert(Each);
}

static SlicePlan planSlice(Plan &P, const Kernel &K) {
  Model &M = P.M;
  SlicePlan Slice{M.Isl.id("first"), M.Isl.id("last"), {}};
  const Dimension &Slowest = *K.Grid.back();
  isl::pw_aff Step = isl::pw_aff(parameter(Slowest.Id)).sub(Slowest.Least);
  isl::set Within =
      nonNegative(Step.sub(parameter(Slice.First)))
          .intersect(nonNegative(isl::pw_aff(parameter(Slice.Last))
                                     .sub(Step)
                                     .add_constant(M.Isl.value(-1))));
  DenseMap<unsigned, isl::set> Reached;
  for (const Statement *S : K.Body) {
    isl::set Runs =
        toParameters(K.instances(*S, 1).intersect_params(Within), S->Counters)
            .project_out_param(Slowest.Id);
    for (unsigned Each : S->Accesses) {
      isl::set Part =
          M.Symbols->hide(M.Accesses[Each].Elements.intersect_params(Runs));
      if (auto [Known, New] = Reached.try_emplace(Each, Part); !New)
        Known->second = Known->second.unite(Part);
    }
  }

  // Only real launches are sliced. Testing for that would make the function
  // need the counters of the host loops.
  isl::set Launched = K.Launches;
  for (const Symbol &A : M.Symbols->all())
    if (A.Kind == Symbol::Parameter && !K.Parameters.contains(A.Value))
      Launched = Launched.project_out_param(A.Id);

  auto Sliced = [&](unsigned Each) { return Reached.lookup(Each); };
  for (SpanPlan Span : P.Spans) {
    erase_if(Span.Accesses,
             [&](unsigned Each) { return !Reached.count(Each); });
    if (Span.Accesses.empty()) {
      Slice.Spans.emplace_back();
      continue;
    }
    if ((Span.Flags & abi::SpanExact) && !fillBox(M, Span.Accesses, Sliced))
      Span.Flags &= ~abi::SpanExact;
    measure(M, Span, Sliced);
    if (!K.Host.empty()) {
      Span.Bytes.Present = Span.Bytes.Present.gist_params(Launched);
      for (Box::Side &Side : Span.Bytes.Sides)
        for (isl::pw_aff *End : {&Side.Least, &Side.Most})
          *End = isl::manage(
              isl_pw_aff_gist_params(End->release(), Launched.copy()));
    }
    Slice.Spans.push_back(Span);
  }
  return Slice;
}

void offload::planSlices(Plan &P) {
  if (P.isFallible() || P.M.isScan() || P.reducesOutOfOrder() ||
      P.Order.From == Schedule::Origin::Wavefront || P.M.Isl.failed() ||
      any_of(P.M.Arrays, [](const Array &A) { return A.Table.has_value(); }) ||
      any_of(P.Privatizations, [](const Privatization &S) {
        return S.Kind != Privatization::Disjoint;
      }))
    return;
  // Splitting is optional, so it has a small budget of its own.
  P.M.Isl.allow(limits::SchedulerOperations);
  for (Kernel *K : P.Kernels)
    if (!K->Grid.empty())
      K->Slice = planSlice(P, *K);
  if (P.M.Isl.failed())
    for (Kernel *K : P.Kernels)
      K->Slice.reset();
  P.M.Isl.allow(0);
}
