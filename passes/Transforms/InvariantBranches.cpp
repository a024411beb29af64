//===- InvariantBranches.cpp - Drop host code that a flag turns off -------===//
//
// Code that only the host can run need not keep a loop serial while it is off:
//
//   for (i = 0; i < n; ++i) { if (profiling) start = clock(); ... }
//
// If the condition is invariant, the guard tests it once, and the arm is
// removed.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"
#include "Transforms/Transforms.h"

using namespace llvm;
using namespace offload;

/// Whether the nest would still compute anything without these blocks.
static bool hasOtherWork(ArrayRef<BasicBlock *> Arm, Scratch &U) {
  return any_of(U.body(), [&](Instruction *I) {
    return !is_contained(Arm, I->getParent()) &&
           (isa<StoreInst>(I) ||
            (isa<LoadInst>(I) && !U.isInvariant(I->getOperand(0))) ||
            (isa<BinaryOperator>(I) && I->getType()->isFloatingPointTy()));
  });
}

/// The nearest branch on an invariant that decides whether the block runs, and
/// the successor that leads to it.
static std::pair<BranchInst *, unsigned> flagFor(BasicBlock *Block,
                                                 Scratch &U) {
  for (; Block != U.root().getHeader();
       Block = U.Dominators[Block]->getIDom()->getBlock()) {
    BasicBlock *Before = Block->getSinglePredecessor();
    auto *Branch = Before ? cast<BranchInst>(Before->getTerminator()) : nullptr;
    if (Branch && Branch->isConditional() &&
        U.isInvariant(Branch->getCondition()) &&
        !U.Loops.getLoopFor(Before)->isLoopExiting(Before))
      return {Branch, Branch->getSuccessor(1) == Block};
  }
  return {};
}

Expected<bool> offload::dropDisabledCode(Scratch &U) {
  MapVector<BranchInst *, unsigned> Dropped;
  for (Instruction *I : U.body()) {
    if (canRunOnDevice(*I))
      continue;
    auto [Branch, Side] = flagFor(I->getParent(), U);
    // The nest is refused in any case, and this is its reason.
    if (!Branch || Dropped.insert({Branch, Side}).first->second != Side)
      return false;
  }
  SmallVector<BasicBlock *> Arms;
  for (auto [Branch, Side] : Dropped)
    append_range(Arms, armOf(*Branch, Side, U.Dominators));
  if (Dropped.empty() || !hasOtherWork(Arms, U))
    return false;

  IRBuilder<> Guard(U.prologue().getTerminator()), B(Guard.getContext());
  for (auto [Branch, Side] : Dropped) {
    Value *Flag = Guard.CreateFreeze(Branch->getCondition());
    RequireCall::create(Guard, Side ? Flag : Guard.CreateNot(Flag),
                        RequireKind::RarePath);
    straighten(*Branch, Side, B);
  }
  U.Speculated.HasRarePaths = U.Speculated.AssumesFlagsOff = true;
  return true;
}
