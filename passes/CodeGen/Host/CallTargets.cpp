//===- CallTargets.cpp - Send a region's calls to versions ----------------===//

#include "CodeGen/Host/CallTargets.h"
#include "CodeGen/Host/Verdicts.h"
#include "Region/Instrumentation.h"
#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Region/OpenMP.h"
#include "Region/Regions.h"
#include "Region/Versions.h"
#include "Support/Limits.h"
#include "Support/Source.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;
using namespace offload;

Fate &Fate::operator|=(const Fate &Other) {
  HasUnit |= Other.HasUnit;
  HasSerial |= Other.HasSerial;
  HasLongUnit |= Other.HasLongUnit;
  LosesThreads |= Other.LosesThreads;
  KeepsTeam |= Other.KeepsTeam;
  if (Other.Cause && (!Cause || Other.Cause->Weight > Cause->Weight))
    Cause = Other.Cause;
  if (!Unseen)
    Unseen = Other.Unseen;
  return *this;
}

void CallTargets::build(Version &New, Function &Body, bool IsSilent) {
  New.Code = createVersion(Body);
  // What a recursive call is told, until the answer is known.
  New.Inside = {/*HasUnit=*/true, /*HasSerial=*/false, /*HasLongUnit=*/true};
  Regions Split(*New.Code);
  assert(!Split.fault() && "a version's markers do not pair");
  S.Passes.normalizeLoops(*New.Code);
  New.Inside = Offload(*New.Code, IsSilent ? &New.Held : nullptr);
}

const CallTargets::Version &CallTargets::versionOf(Function &F, bool IsSilent) {
  auto [Known, IsNew] = Versions.try_emplace(&F);
  Version &Found = Known->second;
  Found.Original = &F;
  // What is left of the standard library by now is recursive, and walks a tree
  // or sorts.
  if (IsNew && !isStandardLibrary(F) && !F.doesNotReturn())
    if (const CalleeBody *Body = Called.bodyOf(F);
        Body && watchingTool(*Body->Code).empty())
      build(Found, *Body->Code, IsSilent);
  return Found;
}

const CallTargets::Version &CallTargets::teamOf(CallBase &Fork, bool IsSilent) {
  auto [Known, IsNew] = Teams.try_emplace(forkedFunction(Fork));
  Version &Found = Known->second;
  if (!IsNew)
    return Found;
  SequentialTeam Team = makeSequential(Fork, Called, S);
  if (!Team.Code)
    return Found;
  Found.DependsOnTeamSize = Team.DependsOnSize;
  build(Found, *Team.Code, IsSilent);
  Team.Code->eraseFromParent();
  // The program's own threads are better than one.
  if (!Found.Inside.HasUnit || Found.Inside.LosesThreads)
    Found.Code = nullptr;
  return Found;
}

SmallVector<const CallTargets::Version *, 1>
CallTargets::versionsFor(CallBase &Call, bool IsSilent) {
  if (isa<CallBrInst>(Call) || Call.isMustTailCall() || Call.doesNotReturn() ||
      markerKind(Call) != Marker::None ||
      classifyCall(Call) != CallKind::Unknown)
    return {};
  SmallVector<const Version *, 1> Found;
  Function *Callee = Call.getCalledFunction();
  if (forkedFunction(Call)) {
    if (isa<CallInst>(Call))
      Found.push_back(&teamOf(Call, IsSilent));
  } else if (Callee) {
    if (!Callee->isDeclaration() && !isVersion(*Callee))
      Found.push_back(&versionOf(*Callee, IsSilent));
  } else if (Call.isIndirectCall()) {
    SmallVector<Function *> Likely = likelyCallees(Call);
    // Where there are too many, those with loops matter.
    if (Likely.size() > limits::LikelyCallees)
      erase_if(Likely, [&](Function *F) {
        const CalleeBody *Body = Called.bodyOf(*F);
        return !Body || !Body->Nests;
      });
    for (Function *F : ArrayRef(Likely).take_front(limits::LikelyCallees))
      if (isLegalToPromote(Call, F))
        Found.push_back(&versionOf(*F, IsSilent));
  }
  erase_if(Found, [](const Version *Each) { return !Each->Code; });
  return Found;
}

Fate CallTargets::prepare(CallBase &Call, const Remarks *Tell) {
  Fate All;
  for (const Version *Each : versionsFor(Call, !Tell || Tell->areHeld())) {
    All |= Each->Inside;
    if (Tell)
      Tell->whenShown([Each] {
        for (const auto &Show : std::exchange(Each->Held, {}))
          Show();
      });
  }
  All.KeepsTeam |= forkedFunction(Call) && !All.HasUnit;
  if (const Function *Callee = Call.getCalledFunction();
      Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
      markerKind(Call) == Marker::None && !Call.doesNotReturn() &&
      !isKnownByName(Call) && !isInLibrary(Call.getDebugLoc()))
    All.Unseen.emplace(S.Opts.IsLinking ? Reason::UnlinkedCall
                                        : Reason::ExternalCall,
                       Call.getDebugLoc(), callName(Call));
  return All;
}

/// The frame, and the pace that the unit would have had in the call's place.
static void addSharedState(HostFunction &H, CallBase &Call, IRBuilder<> &B,
                           SmallVectorImpl<Value *> &Arguments) {
  Arguments.push_back(H.Frame);
  Arguments.push_back(Call.hasFnAttr(HostFunction::PacedCall)
                          ? B.CreateLoad(B.getPtrTy(), H.CallPace)
                          : cast<Value>(H.RT.null()));
}

static void callInstead(HostFunction &H, CallBase &Call, Function &Version) {
  // The call itself copies these.
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
    if (Call.isByValArgument(Index))
      H.acquire(&Call, Call.getDebugLoc(), Call.getArgOperand(Index),
                H.RT.word(Call.getDataLayout().getTypeAllocSize(
                    Call.getParamByValType(Index))),
                /*Writes=*/false);
  IRBuilder<> B(&Call);
  SmallVector<Value *> Arguments(Call.args());
  addSharedState(H, Call, B, Arguments);
  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    New = B.CreateInvoke(&Version, Invoke->getNormalDest(),
                         Invoke->getUnwindDest(), Arguments);
  else
    New = B.CreateCall(&Version, Arguments);
  New->setCallingConv(Version.getCallingConv());
  New->setAttributes(
      Version.getAttributes().removeFnAttributes(B.getContext()));
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
}

/// The number of threads that the team would have, or zero if only OpenMP's
/// runtime can tell.
static Value *emitTeamSize(CallBase &Fork, IRBuilder<> &B) {
  auto Ask = [&](StringRef Name) {
    CallInst *Answer = B.CreateCall(
        Fork.getModule()->getOrInsertFunction(Name, B.getInt32Ty()));
    Answer->setDoesNotThrow();
    return Answer;
  };
  Value *Size = requestedThreads(Fork);
  Size = Size ? Size : Ask("omp_get_max_threads");
  Value *IsCertain =
      B.CreateAnd({B.CreateIsNull(Ask("omp_get_level")),
                   B.CreateIsNull(Ask("omp_get_dynamic")),
                   B.CreateIsNotNull(Ask("omp_get_max_active_levels")),
                   B.CreateICmpSLE(Size, Ask("omp_get_thread_limit"))});
  return B.CreateSelect(IsCertain, Size, B.getInt32(0));
}

static void callInsteadOfTeam(HostFunction &H, CallBase &Fork,
                              Function &Version, bool DependsOnSize) {
  SmallVector<CallBase *, 2> Clauses = clausesOf(Fork);
  IRBuilder<> B(&Fork);
  Value *Size = DependsOnSize ? emitTeamSize(Fork, B) : B.getInt32(1);
  Value *Replaces = B.CreateAnd(
      B.CreateICmpSGT(Size, B.getInt32(0)),
      B.CreateIsNotNull(H.RT.call(B, "replaces_team", {}, B.getInt64Ty())));
  Instruction *Ours = nullptr, *Theirs = nullptr;
  SplitBlockAndInsertIfThenElse(Replaces, Fork.getIterator(), &Ours, &Theirs);
  for (CallBase *Clause : reverse(Clauses))
    Clause->moveBefore(*Theirs->getParent(), Theirs->getIterator());
  Fork.moveBefore(*Theirs->getParent(), Theirs->getIterator());

  B.SetInsertPoint(Ours);
  B.SetCurrentDebugLocation(Fork.getDebugLoc());
  SmallVector<Value *> Arguments{Size};
  append_range(Arguments, drop_begin(Fork.args(), FirstSharedArgument));
  addSharedState(H, Fork, B, Arguments);
  B.CreateCall(&Version, Arguments)->setCallingConv(Version.getCallingConv());
}

bool CallTargets::redirect(HostFunction &H, CallBase &Call) {
  SmallVector<const Version *, 1> Found = versionsFor(Call, /*IsSilent=*/true);
  if (Found.empty())
    return false;
  if (forkedFunction(Call))
    callInsteadOfTeam(H, Call, *Found[0]->Code, Found[0]->DependsOnTeamSize);
  else if (!Call.isIndirectCall())
    callInstead(H, Call, *Found[0]->Code);
  else
    for (const Version *Each : Found)
      callInstead(H, promoteCallWithIfThenElse(Call, Each->Original),
                  *Each->Code);
  return true;
}
