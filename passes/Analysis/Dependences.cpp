//===- Dependences.cpp - Which instances must keep their order ------------===//

#include "Analysis/Dependences.h"
#include "Region/Independence.h"

using namespace llvm;
using namespace offload;

namespace {

/// What one statement's instances touch in one array; null for nothing.
struct Touches {
  const Statement *Of;
  isl::map Reads, Writes;
};

} // namespace

static void unite(isl::map &Sum, const isl::map &Part) {
  Sum = Sum.is_null() ? Part : Sum.unite(Part).coalesce();
}

static Touches touchesOf(Model &M, const Statement &S, unsigned Array,
                         bool ProvenOnly) {
  Touches Result{&S, {}, {}};
  SmallPtrSet<isl_set *, 16> Groups;
  for (unsigned Index : S.Accesses) {
    const Access &A = M.Accesses[Index];
    if (A.Array != Array || (ProvenOnly && !A.Proven) ||
        !Groups.insert(A.Elements.get()).second)
      continue;
    // An unbounded subscript may leave its row, and so says nothing.
    isl::set Elements = A.Proven ? M.Symbols->hide(A.Elements, S.Parent)
                                 : isl::set::universe(A.Footprint.get_space());
    unite(A.Writes ? Result.Writes : Result.Reads,
          toDomain(Elements, S.Counters)
              .set_tuple_id(isl::dim::in, S.Domain.get_tuple_id())
              .intersect_domain(S.Domain));
  }
  return Result;
}

/// The pairs in which the instance of First runs before that of Second.
static isl::map inOrder(isl::map Pairs, const Statement &First,
                        const Statement &Second) {
  SmallVector<const Loop *, 4> Around;
  for (const Loop *L = First.Parent; L; L = L->getParentLoop())
    if (L->contains(Second.Parent))
      Around.insert(Around.begin(), L);
  isl::map Result = isl::map::empty(Pairs.get_space());
  for (auto [Level, L] : enumerate(Around)) {
    if (!isIndependent(*L))
      Result = Result.unite(
          Pairs.order_lt(isl::dim::in, Level, isl::dim::out, Level));
    Pairs = Pairs.equate(isl::dim::in, Level, isl::dim::out, Level);
  }
  return First.Position < Second.Position ? Result.unite(Pairs) : Result;
}

isl::union_map offload::dependences(Model &M, ArrayRef<Statement> Nest,
                                    unsigned Array, bool ProvenOnly) {
  isl::union_map Result = isl::union_map::empty(isl::ctx(M.Isl.get()));
  if (!M.Arrays[Array].Written)
    return Result;
  SmallVector<Touches> Users;
  for (const Statement &S : Nest)
    if (Touches T = touchesOf(M, S, Array, ProvenOnly);
        !T.Reads.is_null() || !T.Writes.is_null())
      Users.push_back(T);

  for (const Touches &First : Users)
    for (const Touches &Second : Users) {
      if (M.Isl.failed())
        return {};
      isl::map Pairs;
      auto Add = [&](const isl::map &Earlier, const isl::map &Later) {
        if (!Earlier.is_null() && !Later.is_null())
          unite(Pairs, Earlier.apply_range(Later.reverse()));
      };
      Add(First.Writes, Second.Writes);
      Add(First.Writes, Second.Reads);
      Add(First.Reads, Second.Writes);
      if (!Pairs.is_null())
        Result = Result.unite(inOrder(Pairs, *First.Of, *Second.Of).coalesce());
    }
  return Result;
}

isl::union_map offload::dependences(Model &M, ArrayRef<Statement> Nest) {
  isl::union_map Result = isl::union_map::empty(isl::ctx(M.Isl.get()));
  for (unsigned Array = 0; Array < M.Arrays.size(); ++Array)
    Result = Result.unite(dependences(M, Nest, Array));
  return Result.coalesce();
}

/// What a write touched in earlier iterations of L, given the counters of L and
/// of the loops around it.
static isl::set writtenEarlier(Model &M, const Access &Write, const Loop &L) {
  const isl::id &Counter = (*M.Symbols)[M.Values->counter(L)].Id;
  isl::map ByIteration = toDomain(M.Symbols->hide(Write.Elements, &L), Counter);
  isl::id Earlier = M.Isl.id("earlier");
  isl::pw_aff Gap = isl::pw_aff(parameter(Counter))
                        .sub(parameter(Earlier))
                        .add_constant(M.Isl.value(-1));
  return ByIteration.intersect_domain(toDimensions(nonNegative(Gap), Earlier))
      .range();
}

/// The commonest case, which needs no isl.
static bool followsOwnWrite(Model &M, const Access &Read, const Loop &Within) {
  return any_of(M.Arrays[Read.Array].Accesses, [&](unsigned Index) {
    const Access &Write = M.Accesses[Index];
    return Write.Writes && Write.Offset == Read.Offset &&
           Write.Table == Read.Table && Write.Bytes >= Read.Bytes &&
           Within.contains(Write.Inst) &&
           M.U.Loops.getLoopFor(Write.Inst->getParent())->contains(Read.Inst) &&
           M.U.Dominators.dominates(Write.Inst, Read.Inst);
  });
}

static isl::set exposedElements(Model &M, const Access &Read,
                                const Loop &Within) {
  constexpr unsigned MostWritesTried = 16;
  isl::set Left = Read.Elements;
  unsigned Tried = 0;
  bool ComesFirst = true;
  for (unsigned Index : M.Arrays[Read.Array].Accesses) {
    const Access &Write = M.Accesses[Index];
    ComesFirst &= &Write != &Read;
    if (!Write.Writes || !Write.Exact)
      continue;
    Loop *Common = M.U.Loops.getLoopFor(Write.Inst->getParent());
    while (!Common->contains(Read.Inst))
      Common = Common->getParentLoop();
    if (!Within.contains(Common) || (!ComesFirst && Common == &Within))
      continue;
    if (++Tried > MostWritesTried)
      break;
    if (ComesFirst)
      Left = Left.subtract(M.Symbols->hide(Write.Elements, Common));
    // Only a read at a place that the outer loops do not move is worth it.
    for (; Common != &Within && isWorkArrayAccess(M, Read) && !isEmpty(Left);
         Common = Common->getParentLoop())
      Left = Left.subtract(writtenEarlier(M, Write, *Common));
    if (isEmpty(Left))
      break;
  }
  return Left;
}

bool Coverage::isCovered(const Access &Read) {
  return Read.Proven && isEmpty(exposed(Read));
}

// Whatever covers a group at one member's place does so at each later one's.
isl::set Coverage::exposed(const Access &Read) {
  if (followsOwnWrite(M, Read, Within))
    return isl::set::empty(Read.Elements.get_space());
  auto [Known, IsNew] = ByGroup.try_emplace(Read.Elements.get());
  if (IsNew)
    Known->second = exposedElements(M, Read, Within);
  return Known->second;
}

bool offload::mayPrecede(Model &M, unsigned First, unsigned Second,
                         const Loop &Within) {
  const Loop *L = M.U.Loops.getLoopFor(M.Accesses[First].Inst->getParent());
  while (!L->contains(M.Accesses[Second].Inst))
    L = L->getParentLoop();
  return First < Second || !L->contains(&Within);
}

bool offload::readsInitialValues(Model &M, const Statement &Body,
                                 unsigned Read) {
  unsigned Array = M.Accesses[Read].Array;
  auto Only = [&](unsigned Index) {
    Statement One = Body;
    One.Accesses = {Index};
    return touchesOf(M, One, Array, /*ProvenOnly=*/false);
  };
  isl::map Readers = Only(Read).Reads.reverse();
  isl::space Instances = Body.Domain.get_space();
  return all_of(M.Arrays[Array].Accesses, [&](unsigned Write) {
    if (!M.Accesses[Write].Writes)
      return true;
    isl::map Earlier = mayPrecede(M, Write, Read, *Body.Parent)
                           ? isl::map::lex_le(Instances)
                           : isl::map::lex_lt(Instances);
    return Only(Write)
        .Writes.apply_range(Readers)
        .intersect(Earlier)
        .is_empty()
        .is_true();
  });
}

bool offload::readsWhatItWrites(Model &M, const Statement &S, unsigned In,
                                unsigned Out) {
  if (!(M.Arrays[In].Strides == M.Arrays[Out].Strides))
    return false;
  isl::map Read = touchesOf(M, S, In, /*ProvenOnly=*/false).Reads;
  isl::map Written = touchesOf(M, S, Out, /*ProvenOnly=*/false).Writes;
  return !Read.is_null() && !Written.is_null() &&
         Read.is_subset(Written).is_true();
}

bool offload::isWorkArrayAccess(Model &M, const Access &A) {
  unsigned Outermost = M.Values->counter(M.U.root());
  return !A.Table && none_of(A.Offset, [&](const auto &Term) {
    return is_contained(Term.first, Outermost);
  });
}

bool offload::isBox(const isl::set &Points) {
  // Eliminating more can take minutes, in few of the operations that count.
  constexpr unsigned MostExistentials = 2;
  if (existentials(Points) > std::max(MostExistentials, dimensions(Points)))
    return false;
  unsigned Rank = dimensions(Points);
  isl::set Box = isl::set::universe(Points.get_space());
  for (unsigned Index = 0; Index < Rank; ++Index) {
    isl::set Line =
        Points.project_out(isl::dim::set, Index + 1, Rank - Index - 1)
            .project_out(isl::dim::set, 0, Index);
    // Everything between two of its points.
    isl::space Space = Line.get_space();
    Line = Line.apply(isl::map::lex_le(Space))
               .intersect(Line.apply(isl::map::lex_ge(Space)));
    Box = Box.intersect(Line.insert_dims(isl::dim::set, 0, Index)
                            .add_dims(isl::dim::set, Rank - Index - 1));
  }
  return Box.is_subset(Points).is_true();
}
