//===- Epilogue.cpp - Move the results behind the loop --------------------===//
//
// ResultCalls stand in the outermost header, where they keep its phis alive.
// They now move to a single exit block, with copies of what they compute from
// those phis. The host runs that block when the kernels have given the phis'
// last values.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Support/Refusal.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

Expected<bool> offload::buildEpilogue(Scratch &U) {
  Function &F = U.function();
  BasicBlock *Header = U.root().getHeader();
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "epilogue", &F));
  SmallVector<BasicBlock *> Exits;
  U.root().getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    for (BasicBlock *From : to_vector(predecessors(Exit)))
      From->getTerminator()->replaceSuccessorWith(Exit, B.GetInsertBlock());
  }

  bool Understood = true;
  std::function<Value *(Value *)> Copy = [&](Value *V) -> Value * {
    auto *I = dyn_cast<Instruction>(V);
    if (U.isInvariant(V) || (isa<PHINode>(I) && I->getParent() == Header))
      return V;
    if (I->getParent() != Header ||
        (I->mayReadOrWriteMemory() && !isa<ResultCall>(I))) {
      Understood = false;
      return PoisonValue::get(V->getType());
    }
    Instruction *Clone = I->clone();
    for (Use &Operand : Clone->operands())
      Operand = Copy(Operand);
    return B.Insert(Clone);
  };
  for (ResultCall *Result : placeholders<ResultCall>(F)) {
    if (Result->getParent() == Header)
      Copy(Result);
    else
      Understood = false;
    Result->eraseFromParent();
  }
  B.CreateRet(B.getInt64(0));
  if (!Understood)
    return refuse(Reason::IrregularControlFlow);
  U.Evolution.reset();
  removeUnreachableBlocks(F);
  U.S.Passes.removeDeadCode(F);
  removeUnreachableBlocks(F);
  U.S.Passes.normalizeLoops(F);
  U.refresh();
  return true;
}
