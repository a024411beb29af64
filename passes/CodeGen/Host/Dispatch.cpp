//===- Dispatch.cpp - Put a unit in front of its loop ---------------------===//

#include "CodeGen/Host/Dispatch.h"
#include "CodeGen/Host/Unit.h"
#include "Region/Markers.h"
#include "Region/Versions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

/// Compares the device's results on every ordinary way out of a serial loop.
static void verifyOnExit(HostFunction &H, ArrayRef<BasicBlock *> Blocks,
                         Value *Outcome) {
  BlockSet Inside(Blocks.begin(), Blocks.end());
  SmallSetVector<Loop::Edge, 4> Exits;
  for (BasicBlock *From : Blocks)
    for (BasicBlock *To : successors(From))
      if (!Inside.contains(To) && !To->isEHPad())
        Exits.insert({From, To});
  for (auto [From, To] : Exits) {
    Instruction *Leave = SplitBlockPredecessors(To, From, "")->getTerminator();
    IRBuilder<> B(Leave);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateICmpEQ(Outcome, B.getInt64(abi::RunVerify)),
        Leave->getIterator(), false));
    H.RT.call(B, "verify", H.Frame);
  }
}

/// Makes a copy of the serial loop show its scalars to OFFLOAD_VERIFY.
static void sampleScalars(HostFunction &H, const LoopCopy &Copy,
                          AllocaInst *Results) {
  IRBuilder<> B(Copy.Header, Copy.Header->getFirstInsertionPt());
  for (auto [Index, Phi] : enumerate(Copy.Header->phis())) {
    // Kernels start an uninitialised variable at zero.
    if (isa<UndefValue>(Phi.getIncomingValueForBlock(Copy.Entry)))
      Phi.setIncomingValueForBlock(Copy.Entry,
                                   Constant::getNullValue(Phi.getType()));
    B.CreateStore(
        &Phi, B.CreateStructGEP(Results->getAllocatedType(), Results, Index));
  }
  H.RT.call(B, "sample", H.Frame)->addFnAttr(Attribute::Cold);
}

UnitSite offload::dispatch(HostFunction &H, Loop &L, Scratch &U,
                           const std::optional<LoopCopy> &Inner,
                           bool HasScalars) {
  BasicBlock *Preheader = L.getLoopPreheader();
  LoopCopy Last = copyLastIteration(L);
  std::optional<LoopCopy> Sampled;
  if (HasScalars)
    Sampled = copyLoop(L);
  H.Current.insert(L.block_begin(), L.block_end());

  IRBuilder<> B(&H.F.getEntryBlock(), H.F.getEntryBlock().begin());
  AllocaInst *Results = B.CreateAlloca(U.Origin.ResultsType);
  H.Own.insert(Results);
  B.SetInsertPoint(Preheader->getTerminator());
  B.SetCurrentDebugLocation(U.Origin.Location);
  IRBuilder<> Resume(Last.Entry->getTerminator());
  for (auto [Index, Phi] : enumerate(Last.Header->phis())) {
    B.CreateStore(Phi.getIncomingValue(0),
                  B.CreateStructGEP(U.Origin.ResultsType, Results, Index));
    Phi.setIncomingValue(
        0, Resume.CreateLoad(
               Phi.getType(),
               Resume.CreateStructGEP(U.Origin.ResultsType, Results, Index)));
  }
  SmallVector<Value *> Arguments{H.Frame, Results};
  append_range(Arguments, U.Origin.LiveIns);
  H.PaceLinks.push_back(
      B.CreateStore(H.OuterPace, H.inFrame(B, offsetof(abi::Frame, Driver))));
  CallInst *Outcome = B.CreateCall(&U.function(), Arguments);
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
  if (U.Speculated.HasRarePaths)
    H.flush(Jump);
  if (Sampled) {
    H.Current.insert(Sampled->Blocks.begin(), Sampled->Blocks.end());
    Choice->addCase(B.getInt64(abi::RunVerify), Sampled->Entry);
    sampleScalars(H, *Sampled, Results);
    if (U.Speculated.HasRarePaths)
      H.flush(Sampled->Entry->getTerminator());
  }
  verifyOnExit(H, Sampled ? ArrayRef(Sampled->Blocks) : L.getBlocks(), Outcome);
  return {Outcome, Last.Entry};
}

void offload::markLastUnits(HostFunction &H) {
  if (isVersion(H.F))
    return;
  // The blocks from which a unit can be reached without leaving the region.
  SetVector<BasicBlock *> Earlier;
  for (const UnitSite &Site : H.Units)
    Earlier.insert(Site.Call->getParent());
  for (size_t Next = 0; Next < Earlier.size(); ++Next)
    if (none_of(*Earlier[Next],
                [](Instruction &I) { return markerKind(I) == Marker::Enter; }))
      Earlier.insert(pred_begin(Earlier[Next]), pred_end(Earlier[Next]));
  for (const UnitSite &Site : H.Units)
    if (Site.Record && !Earlier.contains(Site.Done))
      addUnitFlag(*Site.Record, abi::UnitEndsRegion);
}
