//===- PointerChoices.cpp - Choose values, not addresses ------------------===//

#include "Region/PointerChoices.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

static LoadInst *loadBefore(Instruction *At, LoadInst &Like, Value *Address) {
  auto *Load = cast<LoadInst>(Like.clone());
  Load->setOperand(0, Address);
  Load->insertInto(At->getParent(), At->getIterator());
  return Load;
}

/// Whether the load could equally sit at the top of its block.
static bool startsItsBlock(LoadInst &Load) {
  return all_of(make_range(Load.getParent()->begin(), Load.getIterator()),
                [](Instruction &I) {
                  return !I.mayHaveSideEffects() ||
                         (I.isLifetimeStartOrEnd() &&
                          cast<CallBase>(I).getIntrinsicID() ==
                              Intrinsic::lifetime_start);
                });
}

static bool split(LoadInst &Load, SmallVectorImpl<LoadInst *> &Pending,
                  const SmallPtrSetImpl<const BasicBlock *> &Headers) {
  SmallVector<std::pair<BasicBlock *, Value *>> Choices;
  if (auto *Select = dyn_cast<SelectInst>(Load.getPointerOperand())) {
    Instruction *Then = nullptr, *Else = nullptr;
    SplitBlockAndInsertIfThenElse(Select->getCondition(), Load.getIterator(),
                                  &Then, &Else);
    Choices = {{Then->getParent(), Select->getTrueValue()},
               {Else->getParent(), Select->getFalseValue()}};
  } else if (auto *Phi = dyn_cast<PHINode>(Load.getPointerOperand())) {
    BasicBlock *Block = Phi->getParent();
    if (Block != Load.getParent() || Headers.contains(Block) ||
        Block->isEHPad() || !startsItsBlock(Load) ||
        !all_of(Phi->blocks(), [&](BasicBlock *From) {
          return isa<BranchInst>(From->getTerminator()) &&
                 count(successors(From), Block) == 1;
        }))
      return false;
    for (BasicBlock *From : to_vector(Phi->blocks())) {
      Value *Address = Phi->getIncomingValueForBlock(From);
      if (!From->getSingleSuccessor())
        From = SplitBlockPredecessors(Block, From, "");
      Choices.push_back({From, Address});
    }
  } else {
    return false;
  }

  IRBuilder<> B(Load.getParent(), Load.getParent()->begin());
  PHINode *Merged = B.CreatePHI(Load.getType(), Choices.size());
  for (auto [From, Address] : Choices) {
    Pending.push_back(loadBefore(From->getTerminator(), Load, Address));
    Merged->addIncoming(Pending.back(), From);
  }
  Load.replaceAllUsesWith(Merged);
  Load.eraseFromParent();
  return true;
}

bool offload::splitPointerChoices(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  SmallPtrSet<const BasicBlock *, 16> Headers;
  for (auto [Latch, Header] : BackEdges)
    Headers.insert(Header);

  SmallVector<LoadInst *> Pending;
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple())
      Pending.push_back(Load);
  // Chains of choices share their arms, so splitting them all is exponential.
  size_t Budget = 2 * Pending.size() + 64;
  bool Changed = false;
  for (size_t Next = 0; Next < Pending.size() && Budget; ++Next)
    if (split(*Pending[Next], Pending, Headers)) {
      Changed = true;
      --Budget;
    }
  return Changed;
}
