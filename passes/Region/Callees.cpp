//===- Callees.cpp - The functions that regions call ----------------------===//

#include "Region/Callees.h"
#include "Region/Fortran/Intrinsics.h"
#include "Region/Instrumentation.h"
#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Region/NamedCalls.h"
#include "Region/ParallelSort.h"
#include "Region/Simplify.h"
#include "Support/Limits.h"
#include "Support/Source.h"
#include "Support/Variables.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace offload;

/// The attribute of a kept call.
static constexpr StringLiteral Kept = "offload-kept";

static SmallVector<CallBase *> callsIn(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back(Call);
  return Calls;
}

Function *offload::privateCopy(Function &F) {
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&F, Map);
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  Copy->removeFnAttr(Attribute::OptimizeNone);
  Copy->removeFnAttr(Attribute::NoInline);
  copySourceName(F, *Copy);
  return Copy;
}

bool offload::isStandardLibrary(const Function &F) {
  StringRef Name = F.getName();
  if (!Name.consume_front("_Z"))
    return false;
  if (Name.consume_front("N"))
    Name.consume_front("K");
  return Name.starts_with("St") || Name.starts_with("9__gnu_cxx");
}

Callees::Callees(Session &S, ArrayRef<Function *> Holders, SourceMap Known)
    : S(S), Sources(std::move(Known)) {
  countCallSites(Holders);
  for (Function *F : Holders)
    if (!F->use_empty() && !Sources.count(F))
      Snapshots.push_back(Sources[F] = privateCopy(*F));
}

Callees::~Callees() {
  for (auto &[Original, Body] : Bodies)
    if (Body.Code)
      Body.Code->eraseFromParent();
  for (Function *F : Snapshots)
    F->eraseFromParent();
}

Function &Callees::sourceOf(Function &F) const {
  Function *Source = Sources.lookup(&F);
  return Source ? *Source : F;
}

void Callees::countCallSites(ArrayRef<Function *> Holders) {
  SetVector<Function *> Reached(Holders.begin(), Holders.end());
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (Instruction &I : instructions(sourceOf(*Reached[Next])))
      for (Value *Operand : I.operands())
        if (auto *Callee = dyn_cast<Function>(Operand)) {
          ++CallSites[Callee];
          Reached.insert(Callee);
        }
}

/// How often the innermost bodies of the nest run, or zero if that varies.
static uint64_t fixedIterations(Loop &L, ScalarEvolution &SE) {
  uint64_t Inner = 1;
  for (Loop *Child : L) {
    uint64_t Each = fixedIterations(*Child, SE);
    if (!Each || Each > limits::FixedIterations)
      return 0;
    Inner = std::max(Inner, Each);
  }
  return Inner * SE.getSmallConstantMaxTripCount(&L);
}

/// Leaves out nests such as one over the corners of a cell, which are only a
/// way to write straight code.
static size_t countNests(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  if (Loops.empty())
    return 0;
  TargetLibraryInfoImpl Facts{Triple(F.getParent()->getTargetTriple())};
  TargetLibraryInfo Library(Facts);
  AssumptionCache Assumptions(F);
  ScalarEvolution SE(F, Library, Assumptions, Dominators, Loops);
  std::function<size_t(Loop *)> Count = [&](Loop *L) -> size_t {
    uint64_t Iterations = fixedIterations(*L, SE);
    if (Iterations && Iterations <= limits::FixedIterations)
      return 0;
    size_t Inner = 0;
    for (Loop *Child : *L)
      Inner += Count(Child);
    return std::max<size_t>(Inner, 1);
  };
  size_t Nests = 0;
  for (Loop *L : Loops)
    Nests += Count(L);
  return Nests;
}

/// Whether a copy with more parameters would behave the same.
static bool canCopy(const Function &F) {
  if (F.isDeclaration() || F.isInterposable() || F.isVarArg() ||
      F.isPresplitCoroutine() || F.hasFnAttribute(Attribute::Naked) ||
      F.callsFunctionThatReturnsTwice())
    return false;
  return none_of(F, [](const BasicBlock &Block) {
    return Block.hasAddressTaken() || Block.getTerminatingMustTailCall();
  });
}

const CalleeBody *Callees::bodyOf(Function &F) {
  auto [Known, IsNew] = Bodies.try_emplace(&F);
  CalleeBody &Body = Known->second;
  Function &Source = sourceOf(F);
  if (!IsNew || F.isInterposable() || !canCopy(Source))
    return Body.Code ? &Body : nullptr;

  Function *Copy = privateCopy(Source);
  declareVariables(*Copy);
  addParallelSort(F, *Copy, [&](Function &Less) {
    const CalleeBody *Found = bodyOf(Less);
    return Found && Found->IsInlinable ? Found->Code : nullptr;
  });
  // Its regions become part of the caller's.
  Body.HasRegions = eraseMarkers(*Copy);
  if (hasFortran(*F.getParent()))
    simplifyForAnalysis(*Copy, S);
  else
    S.Passes.simplify(*Copy);
  SmallVector<CallBase *> Calls = callsIn(*Copy);
  bool CallsItself = false;
  for (CallBase *Call : Calls) {
    CallsItself |= Call->getCalledFunction() == &F;
    if (const CalleeBody *Inner = inlinableCallee(*Call))
      Body.HasRegions |= Inner->HasRegions;
  }
  inlineSmall(Calls, limits::InlinedCallee);
  simplifyForAnalysis(*Copy, S);

  Body.Nests = countNests(*Copy);
  Body.Size = Copy->getInstructionCount();
  Body.IsInlinable = !CallsItself && Body.Size <= limits::InlinedCallee &&
                     isInlineViable(*Copy).isSuccess();
  for (CallBase *Call : callsIn(*Copy))
    if (const CalleeBody *Inner = keptCallee(*Call)) {
      Body.Nests = SaturatingAdd(Body.Nests, Inner->Nests);
      Body.Size = SaturatingAdd(Body.Size, Inner->Size);
    }
  Body.Code = Copy;
  return &Body;
}

/// Code for the base processor runs on any.
static bool hasFeaturesOf(const Function &Callee, const Function &Caller) {
  auto Features = [](const Function &F) {
    return split(F.getFnAttribute("target-features").getValueAsString(), ',');
  };
  return all_of(Features(Callee), [&](StringRef Feature) {
    return Feature.empty() || is_contained(Features(Caller), Feature);
  });
}

const CalleeBody *Callees::inlinableCallee(CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->isDeclaration() || Callee == Call.getFunction() ||
      Call.doesNotReturn() || markerKind(Call) != Marker::None ||
      isKnownOnlyAsCall(Call) || classifyCall(Call) != CallKind::Unknown ||
      !hasFeaturesOf(*Callee, *Call.getFunction()))
    return nullptr;
  const CalleeBody *Body = bodyOf(*Callee);
  return Body && Body->IsInlinable ? Body : nullptr;
}

bool Callees::shouldKeep(CallBase &Call, const CalleeBody &Body,
                         size_t CallersNests) const {
  Function &Callee = *Call.getCalledFunction();
  // An algorithm's loop means little without the caller's iterators and
  // functions, and the user knows it by the line of its call. The serial code
  // of a unit may call the callee as it is, which must then have no region.
  if (!Body.Nests || Body.HasRegions || isStandardLibrary(Callee) ||
      Callee.hasFnAttribute(Attribute::AlwaysInline) ||
      any_of(Call.args(), [](Value *V) { return isa<Function>(V); }))
    return false;
  size_t Copies = std::max(CallSites.lookup(&Callee), 1U);
  return Body.Nests > limits::InlinedNests / Copies ||
         CallersNests >= limits::NestsInCaller;
}

static bool inlineBody(CallBase &Call, const CalleeBody &Body) {
  Function *Callee = Call.getCalledFunction();
  Call.setCalledFunction(Body.Code);
  InlineFunctionInfo Info;
  if (InlineFunction(Call, Info).isSuccess())
    return true;
  Call.setCalledFunction(Callee);
  return false;
}

bool Callees::inlineSmall(ArrayRef<CallBase *> Calls, size_t MostInstructions) {
  if (Calls.empty())
    return false;
  size_t Size = Calls[0]->getFunction()->getInstructionCount(), Nests = 0;
  bool Changed = false;
  for (CallBase *Call : Calls) {
    if (fortran::expandRuntimeCall(*Call, S.Opts)) {
      Changed = true;
      continue;
    }
    const CalleeBody *Body = inlinableCallee(*Call);
    if (!Body || Call->hasFnAttr(Kept))
      continue;
    if (shouldKeep(*Call, *Body, Nests)) {
      Call->addFnAttr(Attribute::get(Call->getContext(), Kept));
    } else if (Size <= MostInstructions && inlineBody(*Call, *Body)) {
      Size += Body->Code->getInstructionCount();
      Nests += Body->Nests;
      Changed = true;
    }
  }
  return Changed;
}

const CalleeBody *Callees::keptCallee(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  return Callee && Call.hasFnAttr(Kept) ? bodyOf(*Callee) : nullptr;
}

/// A call is kept only once its callee's body is complete, so kept calls form
/// no cycle.
void Callees::inlineKept(Function &F) {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (CallBase *Call : callsIn(F))
      if (const CalleeBody *Body = keptCallee(*Call))
        Changed |= inlineBody(*Call, *Body);
}
