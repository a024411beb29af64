//===- ReferenceCounts.cpp - Leave out the counting of shared pointers ----===//

#include "Transforms/ReferenceCounts.h"
#include "Region/NamedCalls.h"
#include "Scratch/Placeholders.h"
#include "Support/Refusal.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;
using namespace offload;

/// The deepest loop of the outer nest that holds all the calls. With its checks
/// in there, the loops around it stay perfectly nested.
static Loop &itemLoop(ArrayRef<CallInst *> Calls, Scratch &U) {
  Loop *Item = &U.root();
  while (Item->getSubLoops().size() == 1) {
    Loop *Child = Item->getSubLoops()[0];
    if (Child->getExitingBlock() != Child->getHeader() ||
        !U.Evolution->hasLoopInvariantBackedgeTakenCount(Child) ||
        !all_of(Calls, [&](CallInst *Call) {
          return Child->contains(Call) &&
                 Call->getParent() != Child->getHeader();
        }))
      break;
    Item = Child;
  }
  return *Item;
}

Expected<bool> offload::skipReferenceCounts(Scratch &U) {
  SmallVector<CallInst *> Calls;
  for (Instruction *I : U.body())
    if (auto *Call = dyn_cast<CallInst>(I); Call && referenceCountStep(*Call))
      Calls.push_back(Call);
  if (Calls.empty())
    return false;

  IRBuilder<> B(&U.prologue(), U.prologue().begin());
  Type *Count = B.getInt32Ty();
  Value *Held = B.CreateAlloca(Count);
  Loop &Item = itemLoop(Calls, U);
  BasicBlock *Header = Item.getHeader();
  B.SetInsertPoint(Header, Header->getFirstInsertionPt());
  B.CreateStore(B.getInt32(0), Held);
  for (CallInst *Call : Calls) {
    B.SetInsertPoint(Call);
    Value *Now =
        B.CreateAdd(B.CreateLoad(Count, Held),
                    ConstantInt::getSigned(Count, referenceCountStep(*Call)));
    B.CreateStore(Now, Held);
    if (referenceCountStep(*Call) < 0)
      CheckCall::create(B, B.CreateIsNotNeg(Now), CheckKind::Assumed);
    Call->eraseFromParent();
  }
  B.SetInsertPoint(Item.getLoopLatch()->getTerminator());
  CheckCall::create(B, B.CreateIsNull(B.CreateLoad(Count, Held)),
                    CheckKind::Assumed);
  U.Speculated.SkipsReferenceCounts = U.Speculated.HasRarePaths = true;
  return true;
}

Error offload::checkKeepsNoPointer(Scratch &U) {
  if (!U.Speculated.SkipsReferenceCounts)
    return Error::success();
  for (Instruction *I : U.body()) {
    bool Keeps = false;
    if (auto *Store = dyn_cast<StoreInst>(I))
      Keeps = Store->getValueOperand()->getType()->isPointerTy() &&
              !isPrivate(baseOf(Store->getPointerOperand(), U));
    else if (isa<PHINode>(I) && I->getParent() == U.root().getHeader())
      Keeps = I->getType()->isPointerTy() &&
              !isa<SCEVAddRecExpr>(U.Evolution->getSCEV(I));
    if (Keeps)
      return refuse(Reason::VolatileOrAtomic, I);
  }
  return Error::success();
}
