//===- Simplify.cpp - Clean up what the front end wrote -------------------===//

#include "Region/Simplify.h"
#include "Region/PointerChoices.h"
#include "Support/Limits.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace offload;

/// Hints would stand between a branch and its condition, or pass for effects.
static void dropHints(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Hint = dyn_cast<IntrinsicInst>(&I);
    if (!Hint)
      continue;
    switch (Hint->getIntrinsicID()) {
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
      Hint->replaceAllUsesWith(Hint->getArgOperand(0));
      break;
    case Intrinsic::is_constant:
      Hint->replaceAllUsesWith(ConstantInt::getBool(
          F.getContext(), isa<ConstantData>(Hint->getArgOperand(0))));
      break;
    default:
      // LLVM 19 lacks this one, with which -Og keeps variables alive.
      if (Hint->getCalledFunction()->getName() != "llvm.fake.use")
        continue;
    }
    Hint->eraseFromParent();
  }
}

/// C++20 compares iterators as `(a <=> b) < 0`.
static void foldThreeWayComparisons(Function &F) {
  using namespace PatternMatch;
  for (Instruction &I : instructions(F)) {
    auto *Test = dyn_cast<ICmpInst>(&I);
    Value *Same = nullptr, *Less = nullptr;
    if (!Test || Test->isUnsigned() || !match(Test->getOperand(1), m_Zero()) ||
        !match(Test->getOperand(0),
               m_SExtOrSelf(
                   m_Select(m_Value(Same), m_Zero(),
                            m_Select(m_Value(Less), m_AllOnes(), m_One())))))
      continue;
    auto *Equality = dyn_cast<ICmpInst>(Same),
         *Order = dyn_cast<ICmpInst>(Less);
    if (Equality && Order && Equality->getPredicate() == CmpInst::ICMP_EQ &&
        ICmpInst::isLT(Order->getPredicate()) &&
        equal(Equality->operand_values(), Order->operand_values()))
      Test->replaceAllUsesWith(IRBuilder<>(Test).CreateICmp(
          Order->isSigned() || Test->isEquality()
              ? Test->getPredicate()
              : Test->getUnsignedPredicate(),
          Order->getOperand(0), Order->getOperand(1)));
  }
}

/// flang builds a descriptor by inserting into a constant, and InstSimplify
/// does not look that far. The constant has the type and often a stride.
static bool foldExtractedFields(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (auto *Field = dyn_cast<ExtractValueInst>(&I);
        Field && !Field->use_empty() && !Field->getType()->isAggregateType())
      if (Value *Known = FindInsertedValue(Field->getAggregateOperand(),
                                           Field->getIndices())) {
        Field->replaceAllUsesWith(Known);
        Changed = true;
      }
  return Changed;
}

void offload::simplifyForAnalysis(Function &F, Session &S) {
  dropHints(F);
  S.Passes.simplify(F);
  if (foldExtractedFields(F))
    S.Passes.simplify(F);
  foldThreeWayComparisons(F);
  for (unsigned Round = 0; Round < 3 && splitPointerChoices(F); ++Round)
    S.Passes.simplify(F);
  if (any_of(F, [](BasicBlock &Block) {
        return any_of(Block.phis(), [](PHINode &Phi) {
          return any_of(Phi.incoming_values(), IsaPred<ConstantInt>);
        });
      }))
    S.Passes.threadJumps(F, limits::UsualThreading);
}
