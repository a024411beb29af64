//===- Domains.cpp - The iterations in which each block runs --------------===//

#include "Model/Domains.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

static constexpr unsigned MostDomainPieces = 12;

/// A loop with this many iterations counts as long.
static constexpr int64_t LongTripCount = 24;

isl::set offload::imageOf(SymbolTable &Symbols,
                          ArrayRef<Polynomial> Coordinates,
                          const isl::set &Domain, ArrayRef<int64_t> Widths) {
  isl::set Points = Domain;
  SmallVector<isl::id> Ids;
  for (auto [Index, P] : enumerate(Coordinates)) {
    Ids.push_back(Symbols.Isl.id("d" + std::to_string(Index)));
    isl::pw_aff Past =
        isl::pw_aff(parameter(Ids.back())).sub(Symbols.affine(P));
    isl::set Within = zero(Past);
    if (!Widths.empty() && Widths[Index] > 1)
      Within = nonNegative(Past).intersect(
          nonNegative(Symbols.affine(Widths[Index] - 1).sub(Past)));
    Points = Points.intersect(Within).intersect(Symbols.facts(P));
  }
  return toDimensions(Points, Ids);
}

BasicBlock *offload::startOfStraightLine(BasicBlock *Block) {
  while (Block->getSinglePredecessor() &&
         Block->getSinglePredecessor()->getSingleSuccessor())
    Block = Block->getSinglePredecessor();
  return Block;
}

Box Box::around(const isl::set &Points, ArrayRef<Polynomial> Strides) {
  Box Result{Points.params().coalesce(), {}};
  for (auto [Index, Stride] : enumerate(Strides)) {
    // Far cheaper than optimising over all dimensions.
    isl::set Line =
        Points.project_out(isl::dim::set, Index + 1, Strides.size() - Index - 1)
            .project_out(isl::dim::set, 0, Index)
            .coalesce();
    Result.Sides.push_back({Stride, lowest(Line, 0), highest(Line, 0)});
  }
  return Result;
}

/// Adds "Condition is Sense" to what keeps the loop going: to Stays for this
/// iteration, and to Stayed for the one before. Only a test that, once failed,
/// would fail in all later iterations says which iterations exist.
void Domains::addTest(Loop &L, Value *Condition, bool Sense, Domain &Stays,
                      isl::set &Stayed) {
  Value *Left = nullptr, *Right = nullptr;
  if (match(Condition, m_Not(m_Value(Left))))
    return addTest(L, Left, !Sense, Stays, Stayed);
  if (Sense ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
            : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    addTest(L, Left, Sense, Stays, Stayed);
    return addTest(L, Right, Sense, Stays, Stayed);
  }
  if (!Values.variesIn(Condition, L)) {
    Domain Holds = Values.where(Condition, Sense);
    Stays = {Stays.Set.intersect(Holds.Set), Stays.Exact && Holds.Exact};
    Stayed = Stayed.intersect(Holds.Set);
    return;
  }

  bool WasExact = std::exchange(Stays.Exact, false);
  auto *Test = dyn_cast<ICmpInst>(Condition);
  if (!Test || !Test->getOperand(0)->getType()->isIntegerTy())
    return;
  unsigned Counter = Values.counter(L);
  Polynomial Margin = Symbols.linearize(Values.margin(*Test, Sense));
  if (Symbols.variesIn(Margin, L, Counter))
    return;
  int64_t Slope = Margin.coefficient({Counter});
  if (Test->isEquality()) {
    if (Sense == (Test->getPredicate() == CmpInst::ICMP_EQ) || !Slope ||
        !Symbols.isExact(Margin) || Values.distrusts({Test, true}))
      return;
    // In `for (l = 1; l <= m; l += 2) if (l == m) break;`, l need not meet m.
    if (std::abs(Slope) > 1 && Loops[&L].Bounded && !L.isOutermost())
      return;
    // `i != n` is `i < n`, if i starts below n and lands on it.
    Margin = Margin * (Slope < 0 ? 1 : -1);
    Slope = -std::abs(Slope);
    Polynomial First = Margin - Polynomial({Counter}, Slope);
    isl::set Lands = zero(Symbols.affine(First).mod(Symbols.Isl.value(-Slope)));
    Overshoots.push_back(
        {{Test, true},
         withLastTests(L.getLoopPreheader())
             .Set.intersect(Symbols.facts(First))
             .subtract(Symbols.nonNegative(First).intersect(Lands))});
    Margin = Margin - 1;
  }
  if (Slope > 0) { // It holds throughout if it does at first.
    Margin = Margin - Polynomial({Counter}, Slope);
    Slope = 0;
  }
  Loops[&L].Bounded |= Slope < 0;
  Stays = {Stays.Set.intersect(Symbols.nonNegative(Margin)),
           WasExact && Symbols.isExact(Margin)};
  Stayed = Stayed.intersect(Symbols.nonNegative(Margin - Slope));
}

void Domains::bound(Loop &L) {
  isl::set Stayed = Symbols.Isl.universe();
  Loops[&L].Continues = Stayed;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (BasicBlock *Block : Exiting) {
    if (U.Loops.getLoopFor(Block) != &L ||
        !U.Dominators.dominates(Block, L.getLoopLatch())) {
      Loops[&L].Counted = false;
      continue;
    }
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    Domain Stays{Symbols.Isl.universe(), true};
    addTest(L, Branch->getCondition(), L.contains(Branch->getSuccessor(0)),
            Stays, Stayed);
    PassedTests[Block] = Stays;
    Loops[&L].Continues = Loops[&L].Continues.intersect(Stays.Set);
    Loops[&L].Counted &= Stays.Exact;
  }
  Loops[&L].Entered =
      Symbols.zero(Polynomial::symbol(Values.counter(L))).unite(Stayed);
}

Domain Domains::reach(BasicBlock *Block) {
  Loop *L = U.Loops.getLoopFor(Block);
  if (L && L->getHeader() == Block) {
    bound(*L);
    Domain Before = Reached[L->getLoopPreheader()];
    return {Before.Set.intersect(
                Symbols.nonNegative(Polynomial::symbol(Values.counter(*L)))),
            Before.Exact && Loops[L].Counted};
  }
  // What an inner loop leads to is seen from before that loop.
  auto Outside = [&](BasicBlock *From) {
    for (Loop *Inner = U.Loops.getLoopFor(From); !Inner->contains(Block);
         Inner = Inner->getParentLoop())
      From = Inner->getLoopPreheader();
    return From;
  };
  BasicBlock *Above = Outside(U.Dominators[Block]->getIDom()->getBlock());
  if (U.PostDominators.dominates(Block, Above))
    return Reached[Above];

  Domain Result{Symbols.Isl.empty(), true};
  for (BasicBlock *From : predecessors(Block)) {
    Domain Edge = Outside(From) == From
                      ? Values.Edges[{From, Block}]
                      : Domain{Reached[Outside(From)].Set, false};
    Result = {Result.Set.unite(Edge.Set), Result.Exact && Edge.Exact};
  }
  Result.Set = Result.Set.coalesce();
  if (pieces(Result.Set) > MostDomainPieces)
    return {Reached[Above].Set, false};
  return Result;
}

Domains::Domains(Scratch &U, SymbolTable &Symbols, Integers &Values)
    : U(U), Symbols(Symbols), Values(Values) {
  Reached[&U.prologue()] = {Symbols.Isl.universe(), true};
  for (BasicBlock *Block : U.blocks()) {
    Domain Here = reach(Block);
    Reached[Block] = Here;
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    for (auto [Index, Next] : enumerate(successors(Block))) {
      Domain Edge = Here;
      if (!U.Loops.getLoopFor(Block)->contains(Next))
        continue;
      if (Branch->isConditional() &&
          Branch->getSuccessor(0) != Branch->getSuccessor(1)) {
        Domain Taken = PassedTests.count(Block)
                           ? PassedTests[Block]
                           : Values.where(Branch->getCondition(), Index == 0);
        Edge = {Here.Set.intersect(Taken.Set), Here.Exact && Taken.Exact};
      }
      Values.Edges[{Block, Next}] = Edge;
    }
  }

  LongLoops = Symbols.Isl.universe();
  for (Loop *L : U.Loops.getLoopsInPreorder()) {
    isl::set Long = LongLoops.intersect(Symbols.hide(
        of(L->getLoopLatch())
            .Set.intersect(Symbols.nonNegative(
                Polynomial::symbol(Values.counter(*L)) - LongTripCount))));
    if (!isEmpty(Long) && pieces(Long) <= MostDomainPieces)
      LongLoops = Long;
  }
}

Domain Domains::withLastTests(BasicBlock *Block) const {
  Domain Result = Reached.lookup(Block);
  for (Loop *L = U.Loops.getLoopFor(Block); L; L = L->getParentLoop()) {
    SmallVector<BasicBlock *> Exiting;
    L->getExitingBlocks(Exiting);
    if (any_of(Exiting, [&](BasicBlock *Test) {
          return PassedTests.count(Test) &&
                 !U.Dominators.properlyDominates(Test, Block);
        }))
      Result.Set = Result.Set.intersect(bounds(*L).Entered).coalesce();
  }
  return Result;
}

Domain Domains::of(BasicBlock *Block) const {
  Block = startOfStraightLine(Block);
  if (auto Known = Finished.find(Block); Known != Finished.end())
    return Known->second;
  Domain Result = withLastTests(Block);
  Result.Set = Result.Set.intersect(bounds(U.root()).Continues).coalesce();
  if (!Result.Set.is_null()) // Or it would outlast the budget that ran out.
    Finished[Block] = Result;
  return Result;
}

bool Domains::allowsLongLoops(const isl::set &Parameters) const {
  return !isEmpty(LongLoops.intersect(Parameters));
}

/// For such as `i * n + j` in unsigned arithmetic, the guard adds up the range
/// of each product.
bool Domains::dischargeProduct(const Obligation &O, Assumptions &Result) {
  std::map<Monomial, Polynomial> ByStride;
  for (const auto &[M, Coefficient] : O.P) {
    Monomial Stride, Rest;
    for (unsigned Factor : M)
      (Symbols.isInvariant(Monomial{Factor}) ? Stride : Rest).push_back(Factor);
    // One factor of an invariant product may bound the counters beside it, as
    // n does in `(n - 1 - i) * n`.
    if (Rest.empty() && !Stride.empty())
      for (const auto &[Other, Unused] : O.P) {
        Monomial Shared;
        copy_if(Other, std::back_inserter(Shared),
                [&](unsigned A) { return Symbols.isInvariant(Monomial{A}); });
        if (Shared.size() < Other.size() && Shared.size() + 1 == M.size() &&
            std::includes(M.begin(), M.end(), Shared.begin(), Shared.end())) {
          Rest.clear();
          std::set_difference(M.begin(), M.end(), Shared.begin(), Shared.end(),
                              std::back_inserter(Rest));
          Stride = Shared;
        }
      }
    ByStride[Stride] = ByStride[Stride] + Polynomial(Rest, Coefficient);
  }
  SmallVector<Polynomial> Strides, Subscripts;
  for (const auto &[Stride, Subscript] : ByStride) {
    Strides.emplace_back(Stride, 1);
    Subscripts.push_back(Subscript);
  }
  isl::set Points =
      Symbols.hide(imageOf(Symbols, Subscripts, withLastTests(O.At).Set));
  if (!Points.is_bounded().is_true())
    return false;
  Result.Ranges.push_back({Box::around(Points, Strides), O.Least, O.Most});
  return true;
}

Assumptions Domains::discharge(std::set<Reading> &Distrusted) {
  Assumptions Result{Symbols.Isl.empty(), {}};
  isl::set Possible = Symbols.Isl.universe();
  for (const Symbol &A : Symbols.all())
    if (A.Value && !A.IsUnsigned &&
        A.Value->getType()->getIntegerBitWidth() < 64) {
      int64_t Half = int64_t(1)
                     << (A.Value->getType()->getIntegerBitWidth() - 1);
      isl::pw_aff Value = parameter(A.Id);
      Possible =
          Possible.intersect(nonNegative(Value.add(Symbols.affine(Half))))
              .intersect(nonNegative(Symbols.affine(Half - 1).sub(Value)));
    }

  auto Exclude = [&](Reading Cause, const isl::set &Points) {
    isl::set Bad = Symbols.hide(Points);
    if (isEmpty(Bad.intersect(Possible)))
      return;
    if (LongLoops.is_subset(Bad).is_true())
      Distrusted.insert(Cause);
    else
      Result.Wrapping = Result.Wrapping.unite(Bad).coalesce();
  };
  for (const auto &[Cause, Points] : Overshoots)
    Exclude(Cause, Points);
  std::set<std::tuple<Reading, Polynomial, BasicBlock *>> Done;
  for (const Obligation &O : Values.Obligations) {
    if (!Done.insert({O.Cause, O.P, O.At}).second)
      continue;
    if (!Symbols.isExact(O.P)) {
      if (!dischargeProduct(O, Result))
        Distrusted.insert(O.Cause);
      continue;
    }
    isl::set Outside = Symbols.Isl.empty();
    if (O.Least)
      Outside = Symbols.nonNegative(Polynomial(*O.Least - 1) - O.P);
    if (O.Most)
      Outside = Outside.unite(Symbols.nonNegative(O.P - *O.Most - 1));
    Exclude(O.Cause, withLastTests(O.At).Set.intersect(Outside));
  }
  return Result;
}
