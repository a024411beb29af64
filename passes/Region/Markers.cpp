//===- Markers.cpp - The calls that offload.h declares --------------------===//

#include "Region/Markers.h"
#include "Region/Independence.h"
#include "Region/Instrumentation.h"
#include "Region/Regions.h"
#include "Support/Limits.h"
#include "Support/Session.h"
#include "Support/Source.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

/// The markers that the plugin itself adds.
static constexpr StringLiteral OwnEnter = "offload.enter",
                               OwnExit = "offload.exit";

static constexpr std::pair<StringLiteral, Marker> MarkerNames[] = {
    {OwnEnter, Marker::Enter},
    {OwnExit, Marker::Exit},
    {"enter_gpu", Marker::Enter},
    {"_Z9enter_gpuv", Marker::Enter},
    {"exit_gpu", Marker::Exit},
    {"_Z8exit_gpuv", Marker::Exit},
    {"offload_independent", Marker::Independent}};

/// With their parameters: p is a pointer, and i an integer.
static constexpr std::pair<StringLiteral, StringLiteral> ControlNames[] = {
    {"offload_map", "pii"},
    {"offload_unmap", "p"},
    {"offload_update_host", "pi"},
    {"offload_update_device", "pi"},
    {"offload_set_error_handler", "pp"}};

/// Whether the body does nothing, as those in offload.h do. A function that
/// does something is the user's own, whatever its name.
static bool isStub(const Function &F) {
  return F.getReturnType()->isVoidTy() &&
         none_of(instructions(F), [](const Instruction &I) {
           if (const auto *Store = dyn_cast<StoreInst>(&I))
             return !isa<AllocaInst>(Store->getPointerOperand());
           return I.mayHaveSideEffects() && !isa<IntrinsicInst>(I) &&
                  !I.hasMetadata(LLVMContext::MD_nosanitize);
         });
}

Marker offload::markerKind(const Instruction &I) {
  // A declaration without a prototype gives the call another type.
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (const auto *Callee = dyn_cast<Function>(Call->getCalledOperand()))
      for (auto [Name, Kind] : MarkerNames)
        if (Callee->getName() == Name && Call->use_empty() &&
            Call->arg_empty() && (Callee->isDeclaration() || isStub(*Callee)))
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

static SmallVector<CallBase *> markersIn(Module &M) {
  SmallVector<CallBase *> Calls;
  for (auto [Name, Kind] : MarkerNames)
    append_range(Calls, callsTo(M.getFunction(Name)));
  erase_if(Calls,
           [](CallBase *Call) { return markerKind(*Call) == Marker::None; });
  return Calls;
}

SmallVector<CallBase *> offload::controlCalls(Module &M) {
  SmallVector<CallBase *> Calls;
  for (auto [Name, Parameters] : ControlNames) {
    Function *F = M.getFunction(Name);
    // offload.h defines them. A file without it may mean a function of its own,
    // unless it has regions. In Fortran, only the offload module has such
    // names.
    if (!F || !isStub(*F) || F->arg_size() != Parameters.size() ||
        (!hasFortran(M) &&
         (F->isDeclaration() ? markersIn(M).empty() : !F->isWeakForLinker())) ||
        !all_of(zip(Parameters, F->args()), [](auto Pair) {
          Type *T = std::get<1>(Pair).getType();
          return std::get<0>(Pair) == 'p' ? T->isPointerTy() : T->isIntegerTy();
        }))
      continue;
    for (CallBase *Call : callsTo(F))
      if (Call->getCalledFunction())
        Calls.push_back(Call);
  }
  return Calls;
}

bool offload::usesOffload(Module &M) {
  return !markersIn(M).empty() || !controlCalls(M).empty();
}

static bool mustBeInlined(const Function &F) {
  return F.hasFnAttribute(Attribute::AlwaysInline) && !F.hasAddressTaken();
}

/// Whether the function closes each region that it opens, and no other.
static bool holdsWholeRegions(Function &F, Session &S) {
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&F, Map);
  Copy->removeFnAttr(Attribute::OptimizeNone);
  S.Passes.simplify(*Copy);
  S.Passes.threadJumps(*Copy, limits::DesperateThreading);
  bool IsWhole = !Regions(*Copy).fault();
  Copy->eraseFromParent();
  return IsWhole;
}

/// Inlines the calls that Wanted accepts, and adds their callers to Holders.
static void inlineCallsTo(Function &F, SetVector<Function *> &Holders,
                          function_ref<bool(CallBase &)> Wanted) {
  for (CallBase *Call : callsTo(&F)) {
    Function *Caller = Call->getFunction();
    InlineFunctionInfo Info;
    if (Caller != &F && Wanted(*Call) &&
        InlineFunction(*Call, Info).isSuccess())
      Holders.insert(Caller);
  }
}

SmallVector<Function *> offload::exposeMarkers(Module &M, Session &S) {
  for (Function &F : M)
    markAssumedSafeLoops(F);
  SetVector<Function *> Holders;
  for (CallBase *Call : markersIn(M)) {
    if (auto *Invoke = dyn_cast<InvokeInst>(Call))
      Call = changeToCall(Invoke);
    if (markerKind(*Call) == Marker::Independent) {
      markIndependentLoop(*Call);
      Call->eraseFromParent();
      continue;
    }
    Call->setCannotDuplicate();
    Holders.insert(Call->getFunction());
  }

  // Only an always_inline function may hold half a pair, as a scope guard's
  // constructor does. Its markers count where they end up.
  SmallPtrSet<Function *, 16> Dissolved;
  for (size_t Next = 0; Next < Holders.size(); ++Next)
    if (Function *F = Holders[Next];
        mustBeInlined(*F) && !holdsWholeRegions(*F, S)) {
      inlineCallsTo(*F, Holders, [](CallBase &) { return true; });
      Dissolved.insert(F);
    }

  // One with whole regions is inlined too, so that they see their caller's
  // constants. But regions cannot nest within a function, so a call from a
  // function that has some stays a call.
  constexpr StringLiteral Kept = "offload-may-nest";
  for (Function *F : Holders)
    for (Instruction &I : instructions(*F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Callee = Call->getCalledFunction();
            Callee && Callee->hasFnAttribute(Attribute::AlwaysInline))
          Call->addFnAttr(Attribute::get(M.getContext(), Kept));
  for (size_t Next = 0; Next < Holders.size(); ++Next) {
    Function *F = Holders[Next];
    if (!mustBeInlined(*F) || Dissolved.contains(F))
      continue;
    if (watchingTool(*F).empty())
      inlineCallsTo(*F, Holders,
                    [&](CallBase &Call) { return !Call.hasFnAttr(Kept); });
    if (F->use_empty() && F->isDiscardableIfUnused())
      Dissolved.insert(F);
    else if (F->hasAvailableExternallyLinkage())
      F->setLinkage(GlobalValue::InternalLinkage);
  }
  for (Function &F : M)
    if (isNamedRegion(F, S.Opts) && !Dissolved.contains(&F)) {
      surroundWithMarkers(F);
      Holders.insert(&F);
    }
  return to_vector(make_filter_range(make_pointer_range(M), [&](Function *F) {
    return Holders.contains(F) && !Dissolved.contains(F) &&
           !F->hasAvailableExternallyLinkage();
  }));
}

bool offload::isNamedRegion(const Function &F, const Options &Opts) {
  return !Opts.Regions.empty() && !F.isDeclaration() &&
         (is_contained(Opts.Regions, F.getName()) ||
          is_contained(Opts.Regions, sourceName(F)));
}

static void insertMarker(Marker Kind, Instruction *Before,
                         const DebugLoc &Where) {
  IRBuilder<> B(Before);
  B.SetCurrentDebugLocation(Where);
  CallInst *Call = B.CreateCall(Before->getModule()->getOrInsertFunction(
      Kind == Marker::Enter ? OwnEnter : OwnExit, B.getVoidTy()));
  Call->setCannotDuplicate();
  Call->setDoesNotThrow();
}

void offload::surroundWithMarkers(Function &F) {
  eraseMarkers(F);
  DebugLoc Start;
  if (DISubprogram *Scope = F.getSubprogram())
    Start = DILocation::get(F.getContext(), Scope->getLine(), 0, Scope);
  // Stack slots of a fixed size must stay in the first block.
  BasicBlock &Entry = F.getEntryBlock();
  Instruction *First = &*find_if(Entry, [](Instruction &I) {
    return !isa<AllocaInst>(I) || !cast<AllocaInst>(I).isStaticAlloca();
  });
  for (Instruction &I :
       make_early_inc_range(make_range(First->getIterator(), Entry.end())))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slot->moveBefore(Entry, First->getIterator());
  insertMarker(Marker::Enter, First, Start);
  for (BasicBlock &Block : F) {
    Instruction *Return = Block.getTerminator();
    if (!isa<ReturnInst>(Return))
      continue;
    if (CallInst *Tail = Block.getTerminatingMustTailCall())
      Return = Tail;
    insertMarker(Marker::Exit, Return, Return->getDebugLoc());
  }
}

static constexpr StringLiteral HadMarkers = "offload-had-markers";

bool offload::hadMarkers(const Function &F) {
  return F.hasFnAttribute(HadMarkers);
}

bool offload::eraseMarkers(Function &F) {
  bool Had = hadMarkers(F);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (markerKind(I) != Marker::None) {
      I.eraseFromParent();
      Had = true;
    }
  return Had;
}

void offload::hideMarkers(Function &F) {
  if (eraseMarkers(F))
    F.addFnAttr(HadMarkers);
}

void offload::renameMarkers(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (Marker Kind = markerKind(I); Kind != Marker::None) {
      insertMarker(Kind, &I, I.getDebugLoc());
      I.eraseFromParent();
    }
}
