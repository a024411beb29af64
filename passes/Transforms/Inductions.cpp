//===- Inductions.cpp - Find the induction variables and their steps ------===//
//
// Fills in Recurrences::Steps. Where only ScalarEvolution knows a step, as for
// a counter that an iteration increments twice, code for it is added before the
// loop.
//
//===----------------------------------------------------------------------===//

#include "Support/Compat.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

Expected<bool> offload::findInductions(Scratch &U) {
  ScalarEvolution &SE = *U.Evolution;
  SCEVExpander Expander = makeExpander(SE);
  Inductions &Result = U.Carried.Steps;
  for (Loop *L : U.Loops.getLoopsInPreorder())
    for (PHINode &Phi : L->getHeader()->phis()) {
      const auto *Walk = Phi.getType()->isIntegerTy()
                             ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi))
                             : nullptr;
      if (!Walk || Walk->getLoop() != L || !Walk->isAffine())
        continue;
      Value *Next = Phi.getIncomingValueForBlock(L->getLoopLatch());
      Value *Step = nullptr;
      bool Adds = match(Next, m_c_Add(m_Specific(&Phi), m_Value(Step)));
      bool NoWrap = Walk->hasNoSignedWrap() ||
                    (Adds && cast<Instruction>(Next)->hasNoSignedWrap()) ||
                    match(Next, m_NSWSub(m_Specific(&Phi), m_ConstantInt()));
      if (!Adds || !L->isLoopInvariant(Step)) {
        Instruction *At = L->getLoopPreheader()->getTerminator();
        if (SE.isLoopInvariant(Walk->getOperand(1), &U.root()))
          At = U.prologue().getTerminator();
        if (!Expander.isSafeToExpandAt(Walk->getOperand(1), At) ||
            SE.containsAddRecurrence(Walk->getOperand(1)))
          continue;
        Step = Expander.expandCodeFor(Walk->getOperand(1), Phi.getType(), At);
      }
      Result[&Phi] = {Phi.getIncomingValueForBlock(L->getLoopPreheader()), Step,
                      NoWrap};
    }
  return true;
}
