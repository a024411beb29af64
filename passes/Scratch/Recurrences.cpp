//===- Recurrences.cpp - What loops carry between iterations --------------===//

#include "Scratch/Recurrences.h"

using namespace llvm;
using namespace offload;

static ReductionOp productFor(const Type *T) {
  return T->isIntegerTy() ? ReductionOp::Multiply : ReductionOp::FMultiply;
}

Constant *Reduction::identity(unsigned Word) const {
  Type *T = Phis[Word]->getType();
  // Starting every run from the best so far changes no minimum. The identity of
  // fmin and fmax is NaN, which finite math and traps do not allow.
  if (!Combine || isFloatExtremum(*Combine))
    return nullptr;
  return identityOf(IsLinear && Word == 1 ? productFor(T) : *Combine, T);
}

SmallVector<Value *, 3> Reduction::combine(IRBuilderBase &B,
                                           ArrayRef<Value *> Earlier,
                                           ArrayRef<Value *> Later) const {
  assert(Earlier.size() == Phis.size() && Later.size() == Phis.size());
  if (Combine && IsLinear) {
    ReductionOp Times = productFor(Phis[0]->getType());
    Value *Scaled = offload::combine(B, Times, Earlier[0], Later[1]);
    return {offload::combine(B, *Combine, Scaled, Later[0]),
            offload::combine(B, Times, Earlier[1], Later[1])};
  }
  if (Combine)
    return {offload::combine(B, *Combine, Earlier[0], Later[0])};

  // Threads interleave, so the iteration numbers say which update really came
  // second. It wins if it would have in the serial loop.
  Value *InOrder = B.CreateICmpULT(Earlier.back(), Later.back());
  Value *TakesLater = InOrder;
  if (Improves) {
    Value *Beats = B.CreateCmp(*Improves, Later[0], Earlier[0]);
    TakesLater = B.CreateSelect(
        InOrder, Beats,
        B.CreateNot(B.CreateCmp(*Improves, Earlier[0], Later[0])));
  }
  TakesLater = B.CreateAnd(TakesLater, B.CreateIsNotNull(Later.back()));
  SmallVector<Value *, 3> Result;
  for (auto [Old, New] : zip(Earlier, Later))
    Result.push_back(B.CreateSelect(TakesLater, New, Old));
  return Result;
}
