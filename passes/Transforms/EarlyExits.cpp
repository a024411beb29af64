//===- EarlyExits.cpp - Separate a loop's count from its other exits ------===//
//
// An exit of the outermost loop that depends on data becomes a StayCall:
//
//   for (i = 0; i < n && a[i] != key; ++i)
//   ->  for (i = 0; i < n; ++i) stay(a[i] != key);
//
// If the loop stores nothing, it is a search for the first iteration that does
// not stay. Otherwise the unit fails when there is one.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"
#include "Support/Refusal.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

/// Splits "Condition is Sense" into the part that only tests counters,
/// Parts[0], and the part that tests data, Parts[1]. Either may stay null.
static void splitCondition(Value *Condition, bool Sense, Value *(&Parts)[2],
                           IRBuilder<> &B, Scratch &U) {
  Value *Left = nullptr, *Right = nullptr;
  if (match(Condition, m_Not(m_Value(Left))))
    return splitCondition(Left, !Sense, Parts, B, U);
  if (Sense ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
            : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    splitCondition(Left, Sense, Parts, B, U);
    return splitCondition(Right, Sense, Parts, B, U);
  }
  Value *&Part = Parts[!dependsOnCountersOnly(Condition, U)];
  Value *Holds = Sense ? Condition : B.CreateNot(Condition);
  Part = Part ? B.CreateLogicalAnd(Part, Holds) : Holds;
}

Expected<bool> offload::removeEarlyExits(Scratch &U) {
  for (CheckCall *Check : placeholders<CheckCall>(U.function())) {
    Value *Holds = Check->holds();
    if (match(Holds, m_One()))
      Check->eraseFromParent();
    else if (Check->kind() == CheckKind::Output && !U.isInvariant(Holds) &&
             dependsOnCountersOnly(Holds, U))
      return refuse(Reason::InputOutput, Check, U.Speculated.OutputFunction);
  }

  Loop &Root = U.root();
  SmallVector<BasicBlock *> Exiting;
  Root.getExitingBlocks(Exiting);
  IRBuilder<> B(U.function().getContext());
  bool Counted = false, Changed = false;
  for (BasicBlock *Block : Exiting) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    unsigned Leaving = Root.contains(Branch->getSuccessor(0));
    Value *Parts[2] = {};
    B.SetInsertPoint(Branch);
    if (U.Loops.getLoopFor(Block) == &Root &&
        U.Dominators.dominates(Block, Root.getLoopLatch()))
      splitCondition(Branch->getCondition(), Leaving == 1, Parts, B, U);
    auto [Counting, Early] = Parts;
    Counted |= Counting != nullptr;
    if (Counting && !Early)
      continue;
    Changed = true;
    if (Counting) {
      if (Leaving == 0)
        Branch->swapSuccessors();
      Branch->setCondition(Counting);
    } else {
      Early = straighten(*Branch, Leaving, B);
    }
    StayCall::create(B, Early);
  }
  if (!Counted) {
    // A call that devices lack explains more than the loop's bound does.
    if (Error E = checkLegality(U).takeError())
      return E;
    return refuse(Reason::UnknownTripCount);
  }
  if (Changed)
    if (Error E = U.simplify())
      return E;
  return Changed;
}
