//===- LibraryCalls.cpp - Coherence around the calls of host code ---------===//

#include "CodeGen/Host/LibraryCalls.h"
#include "Region/KnownCalls.h"
#include "Region/OpenMP.h"
#include "Support/Compat.h"
#include "Support/Source.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

/// An exception that leaves the function must find everything written back.
static void flushOnUnwind(HostFunction &H, CallInst &Call) {
  Function &F = H.F;
  BasicBlock *&Cleanup = H.Unwinding;
  if (!Cleanup) {
    IRBuilder<> B(Cleanup = BasicBlock::Create(F.getContext(), "", &F));
    if (!F.hasPersonalityFn())
      F.setPersonalityFn(cast<Constant>(
          H.RT.M
              .getOrInsertFunction("__gxx_personality_v0",
                                   FunctionType::get(B.getInt32Ty(), true))
              .getCallee()));
    LandingPadInst *Pad =
        B.CreateLandingPad(StructType::get(B.getPtrTy(), B.getInt32Ty()), 0);
    Pad->setCleanup(true);
    H.flush(B.CreateResume(Pad));
  }
  changeToInvokeAndSplitBasicBlock(&Call, Cleanup);
}

Instruction *offload::pointAfter(Instruction &I) {
  auto *Invoke = dyn_cast<InvokeInst>(&I);
  if (!Invoke)
    return I.getNextNode();
  return SplitBlockPredecessors(Invoke->getNormalDest(), Invoke->getParent(),
                                "")
      ->getTerminator();
}

/// A new block may sit where freed memory, still known to a device, used to be.
static void instrumentAllocation(HostFunction &H, CallBase &Call,
                                 CallKind Kind) {
  H.ifResident(pointAfter(Call), [&](IRBuilder<> &B) {
    Value *Bytes = Call.getArgOperand(Kind == CallKind::Allocate ? 0 : 1);
    if (Kind == CallKind::AllocateZeros)
      Bytes = B.CreateMul(Bytes, Call.getArgOperand(0));
    H.RT.call(B, "forget",
              {H.Frame, &Call,
               B.CreateSelect(B.CreateIsNull(&Call), B.getInt64(0), Bytes)});
  });
}

static void instrumentIntrinsic(HostFunction &H, IntrinsicInst &Call) {
  H.ifResident(&Call, [&](IRBuilder<> &B) {
    if (Call.getIntrinsicID() == Intrinsic::stackrestore) {
      Value *Top = B.CreateStackSave();
      H.RT.call(B, "forget",
                {H.Frame, Top,
                 B.CreatePtrDiff(B.getInt8Ty(), Call.getArgOperand(0), Top)});
    } else if (auto *Slot = dyn_cast<AllocaInst>(lifetimeObject(Call));
               Slot && Slot->getAllocationSize(Call.getDataLayout())) {
      H.RT.call(B, "forget",
                {H.Frame, Slot,
                 B.getInt64(*Slot->getAllocationSize(Call.getDataLayout()))});
    }
  });
}

/// Writes everything back, and leaves the devices' copies valid.
static void readAnything(HostFunction &H, CallBase &Call) {
  H.acquire(&Call, Call.getDebugLoc(), H.RT.null(), H.RT.word(INT64_MAX),
            /*Writes=*/false);
}

static void instrumentArgument(HostFunction &H, CallBase &Call,
                               unsigned Index) {
  PointerUse Use = pointerUse(Call, Index);
  Value *Pointer = Call.getArgOperand(Index);
  if (Use.Kind == PointerUse::None)
    return;
  auto Ask = [&](Instruction *Before, StringRef Name) {
    H.ifResident(Before, [&](IRBuilder<> &B) {
      H.RT.call(B, Name,
                {H.Frame, Pointer, H.RT.site(Call.getDebugLoc(), H.F)});
    });
  };
  if (Use.Kind == PointerUse::ReadAnything) {
    readAnything(H, Call);
  } else if (Use.Kind == PointerUse::StringObject) {
    // Afterwards its characters may be in a new block.
    Ask(&Call, "acquire_string_object");
    Ask(pointAfter(Call), "acquire_string_object");
  } else if (Use.Kind != PointerUse::String) {
    IRBuilder<> B(&Call);
    Value *Bytes = B.getInt64(Use.Bytes);
    for (unsigned Factor : Use.Factors)
      Bytes = B.CreateMul(Bytes, B.CreateZExtOrTrunc(Call.getArgOperand(Factor),
                                                     B.getInt64Ty()));
    H.acquire(&Call, Call.getDebugLoc(), Pointer, Bytes,
              Use.Kind == PointerUse::Write);
  } else if (H.mayBeShared(Pointer)) {
    Ask(&Call, "acquire_string");
  }
}

void offload::instrumentCall(HostFunction &H, CallBase &Call, bool InLoop) {
  CallKind Kind = classifyCall(Call);
  auto Argument = [&](unsigned Index) { return Call.getArgOperand(Index); };
  auto Site = [&] { return H.RT.site(Call.getDebugLoc(), H.F); };
  if (std::optional<LibraryCall> Named = asLibraryCall(Call))
    H.ifResident(&Call, [&](IRBuilder<> &B) {
      H.RT.call(B, "library_call",
                {H.Frame, Named->Callee ? Named->Callee : H.RT.null(),
                 B.getInt64(Named->Use),
                 Named->Stream ? Named->Stream : H.RT.null(), Site()});
    });
  switch (Kind) {
  case CallKind::Unknown:
    return H.flush(&Call);
  case CallKind::Harmless:
    return instrumentIntrinsic(H, cast<IntrinsicInst>(Call));
  case CallKind::Pure:
    return readAnything(H, Call);
  case CallKind::Copy:
  case CallKind::Fill: {
    auto *Known = dyn_cast<ConstantInt>(Argument(2));
    if (InLoop || !isa<CallInst>(Call) || !Call.use_empty() ||
        !H.mayBeShared(Argument(0)) ||
        (Known && Known->getZExtValue() <= SmallMove)) {
      if (Kind == CallKind::Copy)
        H.acquire(&Call, Call.getDebugLoc(), Argument(1), Argument(2), false);
      return H.acquire(&Call, Call.getDebugLoc(), Argument(0), Argument(2),
                       true);
    }
    Instruction *There = nullptr, *Here = nullptr;
    IRBuilder<> B(&Call);
    SplitBlockAndInsertIfThenElse(
        B.CreateIsNotNull(B.CreateLoad(B.getInt64Ty(), H.Frame)),
        Call.getIterator(), &There, &Here);
    B.SetInsertPoint(There);
    H.RT.call(B, Kind == CallKind::Copy ? "copy" : "fill",
              {H.Frame, Argument(0), Argument(1), Argument(2), Site()});
    return Call.moveBefore(*Here->getParent(), Here->getIterator());
  }
  case CallKind::Deallocate:
  case CallKind::Reallocate:
    H.ifResident(&Call, [&](IRBuilder<> &B) {
      H.RT.call(B, "release",
                {H.Frame, Argument(0), Call.getCalledOperand(),
                 B.getInt64(Kind == CallKind::Reallocate), Site()});
    });
    return;
  case CallKind::Allocate:
  case CallKind::AllocateZeros:
  case CallKind::AllocateAligned:
    instrumentAllocation(H, Call, Kind);
    break;
  default:
    for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
      instrumentArgument(H, Call, Index);
  }
  if (isa<CallInst>(Call) && !Call.doesNotThrow() &&
      Call.getCalledFunction()->getName().starts_with("_Z"))
    flushOnUnwind(H, cast<CallInst>(Call));
}

void offload::instrumentMessage(HostFunction &H, CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  IRBuilder<> B(&Call);
  SmallVector<Value *> Words;
  for (Value *Argument : Call.args())
    Words.push_back(Argument->getType()->isPointerTy()
                        ? Argument
                        : B.CreateSExtOrTrunc(Argument, B.getInt64Ty()));
  Value *Described =
      storeWords(B, {Callee, H.RT.text(Callee->getName()), storeWords(B, Words),
                     B.getInt64(Words.size()), H.RT.null()});
  H.RT.call(B, "before_message",
            {H.Frame, Described, H.RT.site(Call.getDebugLoc(), H.F)});
  B.SetInsertPoint(pointAfter(Call));
  H.RT.call(B, "after_message", {H.Frame, Described});
}

static std::string whyUnknown(CallBase &Call, const Options &Opts) {
  if (forkedFunction(Call))
    return "this parallel region, which stays with OpenMP's threads";
  if (Call.isInlineAsm())
    return "this inline assembly";
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee)
    return "this call through a pointer, whose target is not known";
  std::string Text = "this call of " + callName(Call);
  bool IsLibrary = isKnownByName(Call) || isInLibrary(Call.getDebugLoc());
  if (!Callee->isDeclaration() && !IsLibrary)
    return Text + ", which is variadic, weak or instrumented";
  if (Opts.IsLinking || IsLibrary)
    return Text + ", which may touch any memory";
  return Text + ", whose body is not in this file; if it is in another of "
                "your files, compile and link with -flto";
}

void offload::explainFlush(CallBase &Call, const Options &Opts,
                           const Remarks &Tell) {
  Tell.missed(Call.getDebugLoc(), "flushing-call",
              "all data leaves the device before " + whyUnknown(Call, Opts));
}
