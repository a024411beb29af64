//===- KeptCalls.cpp - Inline an iteration's larger callees ---------------===//

#include "Scratch/KeptCalls.h"
#include "Support/Limits.h"
#include "Support/Refusal.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

Expected<bool> offload::inlineKeptCalls(Scratch &U, Callees &Called) {
  Function &F = U.function();
  size_t Nests = 0, Size = F.getInstructionCount();
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (const CalleeBody *Body = Called.keptCallee(*Call)) {
        Nests = SaturatingAdd(Nests, Body->Nests);
        Size = SaturatingAdd(Size, Body->Size);
      }
  if (!Nests)
    return false;
  if (Nests > limits::NestsInIteration)
    return refuse(Reason::TooComplex, nullptr, "loops in an iteration's calls");
  if (Size > limits::Instructions)
    return refuse(Reason::TooComplex, nullptr, "instructions in a nest");

  Called.inlineKept(F);
  // A call that a device can make does not throw.
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  // Unlike removeUnreachableBlocks, this keeps the branches to rare paths.
  EliminateUnreachableBlocks(F);
  for (Instruction &I : instructions(F)) {
    I.dropDbgRecords();
    I.dropUnknownNonDebugMetadata({LLVMContext::MD_loop});
  }
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->getLoopDepth() > limits::NestDepth)
      return refuse(Reason::TooComplex, nullptr, "nested loops");
  return true;
}
