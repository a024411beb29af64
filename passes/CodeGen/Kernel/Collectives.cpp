//===- Collectives.cpp - Combine values across a work-group ---------------===//

#include "CodeGen/Kernel/Collectives.h"

using namespace llvm;
using namespace offload;

Monoid offload::elementwise(IRBuilder<> &B, ArrayRef<ReductionOp> Ops,
                            const Operands &Like) {
  Monoid Result;
  for (auto [Op, V] : zip(Ops, Like))
    Result.Identity.push_back(identityOf(Op, V->getType()));
  Result.Combine = [&B, Ops = to_vector(Ops)](const Operands &Left,
                                              const Operands &Right) {
    Operands Both;
    for (auto [Op, First, Second] : zip(Ops, Left, Right))
      Both.push_back(combine(B, Op, First, Second));
    return Both;
  };
  return Result;
}

/// The values of the thread at that lane of the subgroup.
static Operands shuffle(Entry &E, const Operands &Own, Value *Lane) {
  IRBuilder<> &B = E.B;
  Operands Result;
  for (Value *V : Own) {
    bool IsNarrow = !V->getType()->isPointerTy() &&
                    V->getType()->getScalarSizeInBits() <= 32;
    Type *Bits = IsNarrow ? B.getInt32Ty() : B.getInt64Ty();
    Value *Other =
        E.callTogether(IsNarrow ? neutral::Shuffle32 : neutral::Shuffle64, Bits,
                       {B.CreateTrunc(toWord(B, B.CreateFreeze(V)), Bits),
                        B.CreateTrunc(Lane, B.getInt32Ty())});
    Result.push_back(
        fromWord(B, B.CreateZExt(Other, B.getInt64Ty()), V->getType()));
  }
  return Result;
}

static Operands choose(IRBuilder<> &B, Value *Condition, const Operands &Then,
                       const Operands &Else) {
  Operands Result;
  for (auto [First, Second] : zip(Then, Else))
    Result.push_back(B.CreateSelect(Condition, First, Second));
  return Result;
}

/// A butterfly: after each step, blocks of twice as many lanes agree.
static Combined combineLanes(Entry &E, const Monoid &How, const Operands &Own,
                             Value *Lane, unsigned Lanes) {
  IRBuilder<> &B = E.B;
  Combined Result{Own, How.Identity};
  for (unsigned Bit = 1; Bit < Lanes; Bit *= 2) {
    Operands Other = shuffle(E, Result.Total, B.CreateXor(Lane, Bit));
    Value *IsUpper = B.CreateIsNotNull(B.CreateAnd(Lane, Bit));
    Result.Before =
        How.Combine(choose(B, IsUpper, Other, How.Identity), Result.Before);
    Result.Total = How.Combine(choose(B, IsUpper, Other, Result.Total),
                               choose(B, IsUpper, Result.Total, Other));
  }
  return Result;
}

Combined offload::combineInGroup(Entry &E, const Monoid &How,
                                 const Operands &Own) {
  IRBuilder<> &B = E.B;
  Value *Width = B.getInt64(neutral::Subgroup);
  Value *Lane = B.CreateURem(E.InGroup, Width);
  Combined Inner = combineLanes(E, How, Own, Lane, neutral::Subgroup);

  BasicBlock *Alone = B.GetInsertBlock(), *Several = nullptr;
  Combined Outer;
  E.Emit.when(B.CreateICmpUGT(E.groupSize(), Width), [&] {
    unsigned Most = (E.V.threads() << E.V.Shape.Doublings) / neutral::Subgroup;
    Value *Subgroup = B.CreateUDiv(E.InGroup, Width);
    Value *Index = B.CreateURem(Lane, B.getInt64(Most));
    SmallVector<Value *, 4> Arrays;
    for (size_t Word = 0; Word < Own.size(); ++Word)
      Arrays.push_back(E.shared(B.getInt64Ty(), Most));
    E.barrier(); // Others may still be reading the last totals.
    E.Emit.when(B.CreateIsNull(Lane), [&] {
      for (auto [Total, Array] : zip(Inner.Total, Arrays))
        B.CreateStore(toWord(B, Total),
                      B.CreateInBoundsGEP(B.getInt64Ty(), Array, Subgroup));
    });
    E.barrier();
    Value *Exists = B.CreateICmpULT(B.CreateMul(Index, Width), E.groupSize());
    Value *From = B.CreateSelect(Exists, Index, B.getInt64(0));
    Operands Totals;
    for (auto [V, Array] : zip(Own, Arrays))
      Totals.push_back(fromWord(
          B,
          B.CreateLoad(B.getInt64Ty(),
                       B.CreateInBoundsGEP(B.getInt64Ty(), Array, From)),
          V->getType()));
    Outer = combineLanes(E, How, choose(B, Exists, Totals, How.Identity), Lane,
                         Most);
    Outer.Before =
        How.Combine(shuffle(E, Outer.Before, Subgroup), Inner.Before);
    Several = B.GetInsertBlock();
  });

  auto Join = [&](const Operands &IfAlone, const Operands &IfSeveral) {
    Operands Result;
    for (auto [First, Second] : zip(IfAlone, IfSeveral)) {
      PHINode *Phi = B.CreatePHI(First->getType(), 2);
      Phi->addIncoming(First, Alone);
      Phi->addIncoming(Second, Several);
      Result.push_back(Phi);
    }
    return Result;
  };
  return {Join(Inner.Total, Outer.Total), Join(Inner.Before, Outer.Before)};
}

Value *offload::broadcast(Entry &E, Value *Own) {
  IRBuilder<> &B = E.B;
  Value *Cell = E.shared(B.getInt64Ty(), 1);
  E.Emit.when(B.CreateIsNull(E.InGroup),
              [&] { B.CreateStore(toWord(B, Own), Cell); });
  E.barrier();
  return fromWord(B, B.CreateLoad(B.getInt64Ty(), Cell), Own->getType());
}

void offload::dropPromisesAfter(Value *Running) {
  SetVector<Value *> Reached;
  Reached.insert(Running);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    cast<Instruction>(Reached[Next])->dropPoisonGeneratingFlags();
    Reached.insert(Reached[Next]->user_begin(), Reached[Next]->user_end());
  }
}
