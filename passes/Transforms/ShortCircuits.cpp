//===- ShortCircuits.cpp - Make running && and || into reductions ---------===//
//
// In `all = all && test(i)`, whether an iteration runs its test depends on all
// the earlier ones. If the test has no side effects it can always run, and
// `all &= test(i)` is a plain reduction. Kernels may then read what the serial
// loop would not, which Speculations::SkipsTests records.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transforms.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

/// The outermost phi whose truth the condition is, if there is one.
static PHINode *flagOf(Value *Condition, Scratch &U) {
  if (auto *Test = dyn_cast<ICmpInst>(Condition);
      Test && Test->getPredicate() == CmpInst::ICMP_NE &&
      match(Test->getOperand(1), m_Zero()))
    Condition = Test->getOperand(0);
  match(Condition, m_Trunc(m_Value(Condition)));
  auto *Flag = dyn_cast<PHINode>(Condition);
  return Flag && Flag->getParent() == U.root().getHeader() ? Flag : nullptr;
}

Expected<bool> offload::ignoreShortCircuits(Scratch &U) {
  for (BasicBlock *Block : U.blocks()) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    PHINode *Flag =
        Branch->isConditional() ? flagOf(Branch->getCondition(), U) : nullptr;
    if (!Flag)
      continue;
    unsigned Skips = Branch->getSuccessor(0)->getUniqueSuccessor() ==
                     Branch->getSuccessor(1);
    BasicBlock *Join = Branch->getSuccessor(Skips),
               *Test = Branch->getSuccessor(1 - Skips);
    auto *Result = dyn_cast<PHINode>(&Join->front());
    if (Test->getUniqueSuccessor() != Join || !Test->getSinglePredecessor() ||
        !hasSingleElement(Join->phis()) || Result->getNumOperands() != 2 ||
        Result->getIncomingValueForBlock(Block) !=
            ConstantInt::getBool(Join->getContext(), !Skips) ||
        !match(Flag->getIncomingValueForBlock(U.root().getLoopLatch()),
               m_ZExtOrSelf(m_Specific(Result))) ||
        any_of(*Test, [](Instruction &I) { return I.mayHaveSideEffects(); }))
      continue;
    IRBuilder<> B(Test->getTerminator());
    Value *Before = Branch->getCondition(),
          *Now = Result->getIncomingValueForBlock(Test);
    Result->setIncomingValueForBlock(
        Test, B.CreateBinOp(Skips ? Instruction::And : Instruction::Or, Before,
                            B.CreateFreeze(Now)));
    Branch->setCondition(B.getInt1(Skips));
    U.Speculated.SkipsTests = true;
  }
  return U.Speculated.SkipsTests;
}
