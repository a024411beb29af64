//===- Accumulation.cpp - Arrays that iterations only add to --------------===//
//
// An array reduction. If each access is part of one associative update, and
// nothing else uses the values, the order of the updates does not matter:
//
//   for (i = 0; i < n; ++i) bins[key[i]] += x[i];
//
// Threads then update copies that are merged, or the array itself atomically.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Privatization.h"

using namespace llvm;
using namespace offload;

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
  // The window must bound rows, since spans do not give their hull as one
  // array.
  if ((A.Table &&
       any_of(A.Accesses,
              [&](unsigned Each) { return M.Accesses[Each].Proven; })) ||
      A.Accesses.size() % 2)
    return std::nullopt;
  Privatization Result;
  Result.Kind = Privatization::Accumulated;
  if (M.isCursor(A)) {
    Result.Merge = Privatization::Merging::Scan;
    Result.Element = M.Accesses[A.Accesses[0]].Inst->getType();
    Result.Granule = M.Accesses[A.Accesses[0]].Bytes;
    Result.Ordered = true;
    return Result;
  }
  SmallVector<ReductionOp> Steps;
  // Loads and stores alternate, so no other access comes between a pair.
  for (size_t Pair = 0; Pair < A.Accesses.size(); Pair += 2) {
    Instruction *Load = M.Accesses[A.Accesses[Pair]].Inst;
    const Access &Write = M.Accesses[A.Accesses[Pair + 1]];
    auto *Store = dyn_cast<StoreInst>(Write.Inst);
    size_t Before = Steps.size();
    SmallVector<ReductionOp> Own;
    if (!Store || M.accessOf(Load)->Table != Write.Table)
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
        Write.Bytes < 4 ||
        (Rounds && !A.Table &&
         all_of(
             Write.Subscripts,
             [&](const Polynomial &P) { return M.Symbols->isExact(P); }));
  }
  return Result;
}
