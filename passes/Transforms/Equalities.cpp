//===- Equalities.cpp - Use the invariant that a load equals --------------===//
//
// Behind a test for equality, a loaded integer is the invariant that it was
// compared with. In this loop every iteration then stores the same value:
//
//   if (depth[v] == level) depth[w] = depth[v] + 1;
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transforms.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

Expected<bool> offload::propagateEqualities(Scratch &U) {
  bool Changed = false;
  for (BasicBlock *Block : U.blocks()) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    auto *Test = Branch->isConditional()
                     ? dyn_cast<ICmpInst>(Branch->getCondition())
                     : nullptr;
    if (!Test || !Test->isEquality())
      continue;
    Value *Loaded = Test->getOperand(0), *Known = Test->getOperand(1);
    if (U.isInvariant(Loaded))
      std::swap(Loaded, Known);
    if (!isa<LoadInst>(Loaded) || !Loaded->getType()->isIntegerTy() ||
        U.isInvariant(Loaded) || !U.isInvariant(Known))
      continue;
    BasicBlockEdge Equal(
        Block, Branch->getSuccessor(Test->getPredicate() == CmpInst::ICMP_NE));
    Changed |= Equal.isSingleEdge() &&
               replaceDominatedUsesWith(Loaded, Known, U.Dominators, Equal);
  }
  return Changed;
}
