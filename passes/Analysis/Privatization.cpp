//===- Privatization.cpp - Arrays that iterations can share after all -----===//

#include "Analysis/Privatization.h"
#include "Analysis/Dependences.h"
#include "Scratch/ForwardSlice.h"

using namespace llvm;
using namespace offload;

/// The subscripts of a contiguous range: all but one dimension of elements are
/// fixed, and the bytes fill each element.
static bool isContiguous(const Array &A, const isl::set &Elements) {
  Box Around = Box::around(Elements, A.Strides);
  std::optional<int64_t> Filled = 1;
  for (const Box::Side &Side : reverse(Around.Sides)) {
    std::optional<int64_t> Span = constantValue(Side.Most.sub(Side.Least));
    if (Span == 0)
      continue;
    if (!Filled || !(Side.Stride == *Filled))
      return false;
    Filled = Span ? std::optional(*Filled * (*Span + 1)) : std::nullopt;
  }
  return isBox(Elements);
}

std::optional<Privatization> offload::asPrivate(Model &M, const Statement &Body,
                                                unsigned Index) {
  const Array &A = M.Arrays[Index];
  if (A.Table || M.isScan() || !isBox(Body.Domain.reset_tuple_id()))
    return std::nullopt;
  // The writes that fill it are those before the first read that is not already
  // covered. Later accesses may be anywhere inside what they filled.
  Privatization Result;
  Result.Kind = Privatization::Private;
  isl::set Filled;
  for (unsigned Each : A.Accesses) {
    const Access &Use = M.Accesses[Each];
    if (!Use.Writes && !isCovered(M, Use, *Body.Parent)) {
      // All of the filling must be over by then.
      if (any_of(Result.Filling, [&](unsigned Write) {
            Loop *L = M.U.Loops.getLoopFor(M.Accesses[Write].Inst->getParent());
            for (; L != Body.Parent; L = L->getParentLoop())
              if (L->contains(Use.Inst))
                return true;
            return false;
          }))
        return std::nullopt;
      break;
    }
    if (!Use.Writes || !Use.Exact)
      continue;
    isl::set Part = M.Symbols->hide(Use.Elements, Body.Parent);
    Filled = Filled.is_null() ? Part : Filled.unite(Part).coalesce();
    Result.Filling.push_back(Each);
  }
  if (Filled.is_null())
    return std::nullopt;

  // Every iteration fills the same range, so the last leaves its final
  // contents.
  isl::set Whole = M.Symbols->hide(Filled);
  isl::set Iterations = toParameters(Body.Domain, Body.Counters);
  if (!Whole.intersect_params(Iterations).is_subset(Filled).is_true() ||
      !isContiguous(A, Whole))
    return std::nullopt;
  for (unsigned Each : A.Accesses) {
    const Access &Use = M.Accesses[Each];
    isl::set Leaves = Use.Footprint.subtract(Whole).params();
    if (isEmpty(Leaves))
      continue;
    if (Use.Exact && !M.Blocks->allowsLongLoops(Leaves.complement()))
      return std::nullopt; // It would fail on every run.
    Result.Straying.push_back(Each);
  }
  return Result;
}

/// Follows a stored value back to a load of the same address, through steps
/// that nothing else uses. Returns null if there is no such load.
static LoadInst *traceUpdate(Model &M, StoreInst &Store, Value *V,
                             SmallVectorImpl<ReductionOp> &Steps) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !I->hasOneUse() || I->getParent() != Store.getParent() ||
      isa<PHINode>(I) || Steps.size() > 8)
    return nullptr;
  Type *Element = Store.getValueOperand()->getType();
  if (const Access *Load = M.accessOf(I)) {
    const Access &Write = *M.accessOf(&Store);
    return Load->Array == Write.Array && Load->Offset == Write.Offset &&
                   I->getType() == Element
               ? cast<LoadInst>(I)
               : nullptr;
  }
  if (isa<ZExtInst, SExtInst, TruncInst, FPExtInst, FPTruncInst>(I))
    return I->getType()->getScalarSizeInBits() >= Element->getScalarSizeInBits()
               ? traceUpdate(M, Store, I->getOperand(0), Steps)
               : nullptr;
  for (Value *Operand : I->operands())
    if (std::optional<ReductionOp> Step = reductionOpOf(*I, Operand)) {
      // A minimum does not survive a conversion.
      if (I->getType() != Element && Element->isIntegerTy() &&
          !isModular(*Step))
        return nullptr;
      Steps.push_back(*Step);
      if (LoadInst *Load = traceUpdate(M, Store, Operand, Steps))
        return Load;
      Steps.pop_back();
    }
  return nullptr;
}

/// The minimum or maximum that taking New where it compares so to Old makes.
static std::optional<ReductionOp> extremumOf(CmpInst::Predicate Holds) {
  if (Holds == CmpInst::FCMP_OLT || Holds == CmpInst::FCMP_OGT)
    return Holds == CmpInst::FCMP_OLT ? ReductionOp::Lesser
                                      : ReductionOp::Greater;
  if (!CmpInst::isIntPredicate(Holds) || ICmpInst::isEquality(Holds))
    return std::nullopt;
  if (ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds))
    return CmpInst::isSigned(Holds) ? ReductionOp::SMin : ReductionOp::UMin;
  return CmpInst::isSigned(Holds) ? ReductionOp::SMax : ReductionOp::UMax;
}

/// For `if (x < a[k]) a[k] = x` and `a[k] = x < a[k] ? x : a[k]`, where nothing
/// else depends on the comparison.
static std::optional<ReductionOp> matchExtremum(Model &M, Instruction &Old,
                                                StoreInst &Store) {
  const Access &Read = *M.accessOf(&Old);
  Value *New = Store.getValueOperand();
  auto Compares = find_if(Old.users(), IsaPred<CmpInst>);
  if (Read.Writes || !(Read.Offset == M.accessOf(&Store)->Offset) ||
      Old.getType() != New->getType() || Compares == Old.user_end() ||
      !Compares->hasOneUse())
    return std::nullopt;
  auto *Compare = cast<CmpInst>(*Compares);
  bool Sense = true;
  if (auto *Choice = dyn_cast<SelectInst>(Compare->user_back())) {
    if (Choice != New || !Choice->hasOneUse() || !Old.hasNUses(2) ||
        Choice->getCondition() != Compare ||
        !is_contained(Choice->operands(), &Old) ||
        Old.getParent() != Store.getParent())
      return std::nullopt;
    Sense = Choice->getFalseValue() == &Old;
    New = Sense ? Choice->getTrueValue() : Choice->getFalseValue();
  } else {
    BasicBlock *Test = Old.getParent(), *Arm = Store.getParent();
    Instruction *Branch = Test->getTerminator();
    if (Compare->user_back() != Branch || !Old.hasOneUse() ||
        Arm->getSinglePredecessor() != Test)
      return std::nullopt;
    Sense = Branch->getSuccessor(0) == Arm;
    BasicBlock *Join = Branch->getSuccessor(Sense);
    for (; Arm != Join; Arm = Arm->getSingleSuccessor())
      if (!Arm || !Arm->getSinglePredecessor() ||
          any_of(*Arm, [&](Instruction &I) {
            return &I != &Store && I.mayHaveSideEffects();
          }))
        return std::nullopt;
    if (!Join->phis().empty())
      return std::nullopt;
  }
  if (!is_contained(Compare->operands(), New) || New == &Old)
    return std::nullopt;
  CmpInst::Predicate Holds =
      Sense ? Compare->getPredicate() : Compare->getInversePredicate();
  return extremumOf(Compare->getOperand(0) == New
                        ? Holds
                        : CmpInst::getSwappedPredicate(Holds));
}

std::optional<Privatization> offload::asAccumulated(Model &M, unsigned Index) {
  const Array &A = M.Arrays[Index];
  if (A.Table || A.Accesses.size() % 2)
    return std::nullopt;
  Privatization Result;
  Result.Kind = Privatization::Accumulated;
  SmallVector<ReductionOp> Steps;
  // Loads and stores alternate, so no other access comes between a pair.
  for (size_t Pair = 0; Pair < A.Accesses.size(); Pair += 2) {
    Instruction *Load = M.Accesses[A.Accesses[Pair]].Inst;
    const Access &Write = M.Accesses[A.Accesses[Pair + 1]];
    auto *Store = dyn_cast<StoreInst>(Write.Inst);
    size_t Before = Steps.size();
    SmallVector<ReductionOp> Own;
    if (!Store)
      return std::nullopt;
    if (std::optional<ReductionOp> Extremum = matchExtremum(M, *Load, *Store))
      Own = {*Extremum};
    else if (traceUpdate(M, *Store, Store->getValueOperand(), Own) != Load)
      return std::nullopt;
    append_range(Steps, Own);
    if (Steps.size() == Before || !all_equal(Steps) ||
        (Result.Element && Result.Element != Load->getType()) ||
        Load->getType()->getScalarSizeInBits() != 8 * Write.Bytes ||
        !isPowerOf2_32(Write.Bytes) || Write.Alignment < Write.Bytes)
      return std::nullopt;
    Result.Element = Load->getType();
    Result.Granule = Write.Bytes;
    Result.Combine = Steps[0];
    bool Rounds = rounds(Steps[0]);
    if (Rounds && M.U.S.Opts.StrictFp)
      return std::nullopt;
    // Only sums into bins that the data selects may vary from run to run, and
    // devices have no narrow atomics.
    Result.Ordered |=
        Write.Bytes < 4 || (Rounds && all_of(
                                          Write.Subscripts,
                                          [&](const Polynomial &P) {
                                            return M.Symbols->isExact(P);
                                          }));
  }
  return Result;
}

std::optional<Privatization> offload::asMarked(Model &M, unsigned Index) {
  const Array &A = M.Arrays[Index];
  if (A.Read || A.Table)
    return std::nullopt;
  // Aligned stores of one size are the same element, or do not overlap.
  Value *Mark = M.Accesses[A.Accesses[0]].Inst->getOperand(0);
  if (!M.U.isInvariant(Mark) || !all_of(A.Accesses, [&](unsigned Each) {
        const Access &Use = M.Accesses[Each];
        return Use.Inst->getOperand(0) == Mark && isPowerOf2_32(Use.Bytes) &&
               Use.Alignment >= Use.Bytes;
      }))
    return std::nullopt;
  Privatization Result;
  Result.Kind = Privatization::Marked;
  return Result;
}

std::optional<Privatization> offload::asClaimed(Model &M, const Statement &Body,
                                                unsigned Index) {
  const Array &A = M.Arrays[Index];
  // It is only worth a try if no collision is certain.
  SmallVector<PHINode *> Moving(
      make_pointer_range(Body.Parent->getHeader()->phis()));
  ForwardSlice Iteration(Moving, *Body.Parent, M.U);
  Statement Certain = Body;
  erase_if(Certain.Accesses, [&](unsigned Each) {
    return !all_of(M.Accesses[Each].Subscripts,
                   [&](const Polynomial &P) { return M.Symbols->isExact(P); });
  });
  if (!isEmpty(dependences(M, Certain, Index, /*ProvenOnly=*/true)))
    return std::nullopt;

  Privatization Result;
  Result.Kind = Privatization::Claimed;
  Result.Granule = 8;
  for (unsigned Each : A.Accesses) {
    const Access &Use = M.Accesses[Each];
    if (Use.Writes && !Iteration.Data.contains(getPointerOperand(Use.Inst)))
      return std::nullopt;
    Result.Granule =
        MinAlign(Result.Granule, MinAlign(Use.Bytes, Use.Alignment.value()));
  }
  return Result;
}
