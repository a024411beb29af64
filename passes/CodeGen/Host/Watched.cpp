//===- Watched.cpp - Regions under coverage or MemorySanitizer ------------===//

#include "CodeGen/Host/Watched.h"
#include "Region/Instrumentation.h"
#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Region/Regions.h"
#include "Support/Remarks.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

/// Where the regions run code that is not theirs, and their starts.
static SmallVector<Instruction *> pointsOfReturn(Function &F, Regions &Found) {
  SmallVector<Instruction *> Points;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (markerKind(I) == Marker::Enter ||
        (I.isEHPad() && Found.followsUnwinding(I.getParent())))
      Points.push_back(I.getNextNode());
    else if (!Call || !Found.contains(I.getParent()) ||
             isa<IntrinsicInst>(Call) || markerKind(I) != Marker::None ||
             classifyCall(*Call) != CallKind::Unknown)
      continue;
    else if (auto *Invoke = dyn_cast<InvokeInst>(Call))
      Points.push_back(&*Invoke->getNormalDest()->getFirstInsertionPt());
    else if (!Call->isTerminator() && !Call->isMustTailCall())
      Points.push_back(I.getNextNode());
  }
  return Points;
}

void offload::leaveSerial(Function &F, Function &Simplified, StringRef Tool,
                          Session &S, Runtime &RT) {
  Refusal Why(Reason::Instrumented, {}, Tool.str());
  SmallVector<std::pair<DebugLoc, DebugLoc>> Serial; // Marker and loop.
  Regions Canonical(Simplified);
  DominatorTree Dominators(Simplified);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!Canonical.contains(*L) || doesNothing(*L))
      continue;
    Remarks(F).refused(L->getStartLoc(), Why);
    if (L->isOutermost() || !Canonical.contains(*L->getParentLoop()))
      for (Instruction *Enter : Canonical.entersOf(L->getHeader()))
        Serial.push_back({Enter->getDebugLoc(), L->getStartLoc()});
  }
  if (!canCallRuntime(F)) {
    eraseMarkers(F);
    return;
  }

  // No branch is added, since coverage would count it. Other files may have
  // left mapped data on a device, so that is written back wherever they ran.
  HostFunction H(F, S, RT);
  IRBuilder<> B(F.getContext());
  // clang's cleanups add false paths, so a call may come with no region open.
  B.SetInsertPointPastAllocas(&F);
  B.CreateMemSet(H.Frame, B.getInt8(0), sizeof(abi::Frame), Align(8));
  Regions Found(F);
  for (Instruction *Point : pointsOfReturn(F, Found)) {
    B.SetInsertPoint(Point);
    RT.call(B, "resume",
            {H.Frame, B.getTrue(), RT.site(Point->getDebugLoc(), F)});
  }
  auto IsSame = [](const DebugLoc &Left, const DebugLoc &Right) {
    return Left && Right ? Left.getLine() == Right.getLine() : !Left && !Right;
  };
  for (Instruction *Enter : Found.Enters) {
    B.SetInsertPoint(Enter->getNextNode());
    for (auto &[Marker, Start] : Serial)
      if (IsSame(Marker, Enter->getDebugLoc()))
        RT.call(B, "serial_loop", {H.Frame, RT.site(Start, F, Why.tag())});
  }
  for (Instruction *Call : concat<Instruction *>(Found.Enters, Found.Exits))
    H.lowerMarker(Call);
}
