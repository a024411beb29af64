//===- Markers.cpp - The calls that offload.h declares --------------------===//

#include "Region/Markers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

static constexpr StringLiteral IndependentOption = "offload.independent";

static constexpr std::pair<StringLiteral, Marker> MarkerNames[] = {
    {"enter_gpu", Marker::Enter},
    {"_Z9enter_gpuv", Marker::Enter},
    {"exit_gpu", Marker::Exit},
    {"_Z8exit_gpuv", Marker::Exit},
    {"offload_independent", Marker::Independent}};

Marker offload::markerKind(const Instruction &I) {
  // A declaration without a prototype gives the call another type.
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (const auto *Callee = dyn_cast<Function>(Call->getCalledOperand()))
      for (auto [Name, Kind] : MarkerNames)
        if (Callee->getName() == Name && Call->use_empty())
          return Kind;
  return Marker::None;
}

static SmallVector<CallBase *> callsTo(Function *Callee) {
  SmallVector<CallBase *> Calls;
  if (Callee)
    for (User *U : Callee->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        if (Call->getCalledOperand() == Callee)
          Calls.push_back(Call);
  return Calls;
}

/// The macro expands to a switch whose only statement is the loop.
static void markNextLoop(CallBase &Call) {
  auto *Switch = dyn_cast<SwitchInst>(Call.getParent()->getTerminator());
  if (!Switch)
    return;
  DominatorTree Dominators(*Call.getFunction());
  PostDominatorTree PostDominators(*Call.getFunction());
  LoopInfo Loops(Dominators);
  SmallPtrSet<BasicBlock *, 8> Seen;
  BasicBlock *Block = Switch->getDefaultDest();
  while (Block && !Loops.isLoopHeader(Block) && Seen.insert(Block).second) {
    if (auto *Invoke = dyn_cast<InvokeInst>(Block->getTerminator()))
      Block = Invoke->getNormalDest();
    else
      Block = PostDominators.getNode(Block)->getIDom()->getBlock();
  }
  Loop *L = Block ? Loops.getLoopFor(Block) : nullptr;
  if (!L || L->getHeader() != Block || L->contains(&Call))
    return;
  LLVMContext &C = Call.getContext();
  L->setLoopID(makePostTransformationMetadata(
      C, L->getLoopID(), {},
      {MDNode::get(C, MDString::get(C, IndependentOption))}));
}

SmallVector<Function *> offload::exposeMarkers(Module &M) {
  SetVector<Function *> Holders;
  for (auto [Name, Kind] : MarkerNames)
    for (CallBase *Call : callsTo(M.getFunction(Name))) {
      if (markerKind(*Call) == Marker::None)
        continue;
      if (auto *Invoke = dyn_cast<InvokeInst>(Call))
        Call = changeToCall(Invoke);
      if (Kind == Marker::Independent) {
        markNextLoop(*Call);
        Call->eraseFromParent();
        continue;
      }
      Call->setCannotDuplicate();
      Holders.insert(Call->getFunction());
    }

  // Only an always_inline function may hold half a pair, as a scope guard's
  // constructor does. Its markers count where they end up.
  SmallPtrSet<Function *, 16> Result;
  for (size_t Next = 0; Next < Holders.size(); ++Next) {
    Function *F = Holders[Next];
    if (!F->hasFnAttribute(Attribute::AlwaysInline) || F->hasAddressTaken()) {
      Result.insert(F);
      continue;
    }
    for (CallBase *Call : callsTo(F)) {
      Function *Caller = Call->getFunction();
      InlineFunctionInfo Info;
      if (Caller != F && InlineFunction(*Call, Info).isSuccess())
        Holders.insert(Caller);
    }
  }
  return to_vector(make_filter_range(make_pointer_range(M), [&](Function *F) {
    return Result.contains(F) && !F->hasAvailableExternallyLinkage();
  }));
}

void offload::eraseMarkers(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (markerKind(I) != Marker::None)
      I.eraseFromParent();
}

bool offload::isIndependent(const Loop &L) {
  return findOptionMDForLoop(&L, IndependentOption) ||
         findOptionMDForLoop(&L, "llvm.loop.parallel_accesses");
}
