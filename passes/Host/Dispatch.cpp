//===- Dispatch.cpp - Put a unit in front of its loop ---------------------===//

#include "Host/Dispatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

/// Compares the device's results on every ordinary way out of the serial loop.
static void verifyOnExit(HostFunction &H, Loop &L, Value *Outcome) {
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  SmallSetVector<Loop::Edge, 4> Distinct(Exits.begin(), Exits.end());
  for (auto [From, To] : Distinct) {
    if (To->isEHPad())
      continue;
    Instruction *Leave = SplitBlockPredecessors(To, From, "")->getTerminator();
    IRBuilder<> B(Leave);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateICmpEQ(Outcome, B.getInt64(abi::RunVerify)),
        Leave->getIterator(), false));
    H.RT.call(B, "verify", H.Frame);
  }
}

void offload::dispatch(HostFunction &H, Loop &L, Scratch &U,
                       const std::optional<LoopCopy> &Inner) {
  BasicBlock *Preheader = L.getLoopPreheader();
  LoopCopy Last = copyLastIteration(L);
  H.Current.insert(L.block_begin(), L.block_end());

  IRBuilder<> B(&H.F.getEntryBlock(), H.F.getEntryBlock().begin());
  AllocaInst *Results = B.CreateAlloca(U.ResultsType);
  H.Own.insert(Results);
  B.SetInsertPoint(Preheader->getTerminator());
  B.SetCurrentDebugLocation(U.Location);
  IRBuilder<> Resume(Last.Entry->getTerminator());
  for (auto [Index, Phi] : enumerate(Last.Header->phis())) {
    B.CreateStore(Phi.getIncomingValue(0),
                  B.CreateStructGEP(U.ResultsType, Results, Index));
    Phi.setIncomingValue(
        0,
        Resume.CreateLoad(Phi.getType(), Resume.CreateStructGEP(
                                             U.ResultsType, Results, Index)));
  }
  SmallVector<Value *> Arguments{H.Frame, Results};
  append_range(Arguments, U.LiveIns);
  Value *Outcome = B.CreateCall(&U.function(), Arguments);
  H.UnitEntries.insert(&U.function());

  Instruction *Jump = Preheader->getTerminator();
  BasicBlock *Serial = Preheader->splitBasicBlock(Jump);
  Preheader->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Preheader);
  SwitchInst *Choice = B.CreateSwitch(Outcome, Serial);
  Choice->addCase(B.getInt64(abi::RunDone), Last.Entry);
  if (Inner)
    Choice->addCase(B.getInt64(abi::RunInner), Inner->Entry);
  // A rare path may read or hand over anything.
  if (U.HasRarePaths)
    H.flush(Jump);
  verifyOnExit(H, L, Outcome);
}
