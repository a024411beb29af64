//===- SplitBlocks.cpp - End a block after each side effect ---------------===//
//
// Statements are made of whole blocks. With a block for each store, the model
// can cut a loop's body between any two of them.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transforms.h"

using namespace llvm;
using namespace offload;

Expected<bool> offload::splitAfterEffects(Scratch &U) {
  constexpr size_t MostCuts = 64;
  SmallVector<Instruction *> Effects = U.body();
  erase_if(Effects, [](Instruction *I) {
    return !I->mayHaveSideEffects() || I->isLifetimeStartOrEnd();
  });
  SmallPtrSet<BasicBlock *, 16> Cut;
  for (Instruction *I : reverse(Effects))
    if (Cut.insert(I->getParent()).second || Effects.size() <= MostCuts)
      I->getParent()->splitBasicBlock(I->getNextNode());
  U.refresh();
  return true;
}
