//===- HostFunction.cpp - A function with regions, as it is rewritten -----===//

#include "CodeGen/Host/HostFunction.h"
#include "Region/Markers.h"
#include "Region/Versions.h"
#include "Support/Compat.h"
#include "Support/Source.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

HostFunction::HostFunction(Function &F, Session &S, Runtime &RT)
    : F(F), S(S), RT(RT) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  CallPace = B.CreateAlloca(B.getPtrTy());
  if (isVersion(F)) {
    Own.insert(Frame = frameOf(F));
    OuterPace = outerPaceOf(F);
    return;
  }
  OuterPace = RT.null();
  Frame = B.CreateAlloca(ArrayType::get(B.getInt64Ty(), sizeof(abi::Frame) / 8),
                         nullptr, "offload.frame");
  B.SetInsertPointPastAllocas(&F);
  B.CreateStore(B.getInt64(0), Frame);
  Own.insert(Frame);
}

void HostFunction::ifResident(Instruction *Before,
                              function_ref<void(IRBuilder<> &)> Then) {
  IRBuilder<> B(Before);
  Value *Resident = B.CreateIsNotNull(B.CreateLoad(B.getInt64Ty(), Frame));
  B.SetInsertPoint(
      SplitBlockAndInsertIfThen(Resident, Before->getIterator(), false));
  Then(B);
}

void HostFunction::flush(Instruction *Before) {
  ifResident(Before, [&](IRBuilder<> &B) {
    RT.call(B, "flush", {Frame, RT.site(Before->getDebugLoc(), F)});
  });
}

/// A unit reaches only memory whose address it was passed.
bool HostFunction::mayBeShared(const Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer, 0);
  if (const auto *Global = dyn_cast<GlobalVariable>(Object))
    return !Global->isConstant();
  if (Own.contains(Object))
    return false;
  if (!isa<AllocaInst>(Object))
    return Pointer->getType()->getPointerAddressSpace() == 0;
  auto [Known, New] = Escapes.try_emplace(Object);
  if (New)
    Known->second = mayEscape(Object);
  return Known->second;
}

void HostFunction::acquire(Instruction *Before, const DebugLoc &Where,
                           Value *Begin, Value *Bytes, bool Writes) {
  if (mayBeShared(Begin))
    ifResident(Before, [&](IRBuilder<> &B) {
      RT.call(B, "acquire",
              {Frame, B.CreateFreeze(Begin), B.CreateFreeze(Bytes),
               B.getInt64(modeFor(Writes)), RT.site(Where, F)});
    });
}

void HostFunction::addPacedCall(CallBase &Call, unsigned Fallbacks,
                                bool IsShort) {
  Call.addFnAttr(Attribute::get(F.getContext(), PacedCall));
  PaceLinks.push_back(IRBuilder<>(&Call).CreateStore(OuterPace, CallPace));
  Units.push_back({&Call, nullptr, nullptr, Fallbacks, IsShort});
}

void HostFunction::resume(Instruction *Before, const DebugLoc &Where,
                          bool Flush) {
  IRBuilder<> B(Before);
  LoadInst *HasMapped = B.CreateLoad(
      B.getInt64Ty(),
      RT.M.getOrInsertGlobal("__offload_has_mapped", B.getInt64Ty()));
  HasMapped->setAtomic(AtomicOrdering::Monotonic);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateIsNotNull(HasMapped), Before->getIterator(), false,
      MDBuilder(F.getContext()).createUnlikelyBranchWeights()));
  RT.call(B, "resume", {Frame, B.getInt64(Flush), RT.site(Where, F)});
}

void HostFunction::lowerMarker(Instruction *Call) {
  // A version runs in its caller's region.
  if (isVersion(F)) {
    Call->eraseFromParent();
    return;
  }
  IRBuilder<> B(Call);
  auto [File, Line] = sourceLine(Call->getDebugLoc(), F);
  if (markerKind(*Call) == Marker::Exit)
    RT.call(B, "exit", Frame);
  else
    RT.call(
        B, "enter",
        {Frame, RT.record({RT.word(abi::AbiVersion), RT.text(File),
                           RT.word(Line), RT.text(sourceName(F)), RT.null()},
                          /*Writable=*/true)});
  Call->eraseFromParent();
}
