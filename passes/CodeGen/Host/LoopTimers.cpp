//===- LoopTimers.cpp - The calls that time loops for the report ----------===//

#include "CodeGen/Host/LoopTimers.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

LoopBorder::LoopBorder(Loop &L) {
  // A loop that a computed goto enters has no preheader.
  if (BasicBlock *Before = L.getLoopPreheader())
    Entry = Before->getTerminator();
  else
    for (BasicBlock *From : predecessors(L.getHeader()))
      if (!L.contains(From))
        Entry = From->getTerminator();
  SmallVector<BasicBlock *> Blocks;
  L.getUniqueExitBlocks(Blocks);
  for (BasicBlock *Block : Blocks)
    if (!Block->isEHPad())
      Exits.emplace_back(Block);
}

void LoopTimers::addRefused(LoopBorder Border, Constant *Record) {
  if (Record)
    Timers.push_back({std::move(Border), Record, false});
}

void LoopTimers::addUnit(LoopBorder Border, Constant *Record) {
  Timers.push_back({std::move(Border), Record, true});
}

void LoopTimers::emit(HostFunction &H) const {
  auto CallIfWatched = [&](Instruction *Before, StringRef Name, Value *Record) {
    IRBuilder<> B(Before);
    Value *IsWatched = B.CreateIsNotNull(B.CreateLoad(
        B.getInt64Ty(), H.inFrame(B, offsetof(abi::Frame, Private))));
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        IsWatched, Before->getIterator(), false,
        MDBuilder(H.F.getContext()).createUnlikelyBranchWeights()));
    H.RT.call(B, Name, {H.Frame, Record});
  };
  for (const Timer &Each : Timers) {
    if (!Each.IsUnit && Each.Border.Entry)
      CallIfWatched(cast<Instruction>(Each.Border.Entry), "begin_loop",
                    Each.Record);
    for (Value *Exit : Each.Border.Exits)
      if (Exit)
        CallIfWatched(&*cast<BasicBlock>(Exit)->getFirstInsertionPt(),
                      Each.IsUnit ? "end_unit" : "end_loop", Each.Record);
  }
}
