//===- Inlining.cpp - Inline the calls that are left in an iteration ------===//
//
// Kernels call no functions. Plain callees were inlined into the region
// already. This takes those that only a speculation can remove: indirect calls
// (Devirtualization.h), recursion (Recursion.h), and with them whatever they
// call.
//
// Each callee is first closed: a copy is made in which its own callees are
// inlined, and which has a loop in place of any recursion. Functions that call
// each other become one that calls itself, since the copy of the inner one
// keeps its calls of the outer.
//
//===----------------------------------------------------------------------===//

#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Region/NamedCalls.h"
#include "Region/ParallelSort.h"
#include "Region/PointerChoices.h"
#include "Scratch/Extract.h"
#include "Scratch/Placeholders.h"
#include "Support/Limits.h"
#include "Support/Refusal.h"
#include "Transforms/Devirtualization.h"
#include "Transforms/Recursion.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

using namespace llvm;
using namespace offload;

namespace {

class Inliner {
public:
  explicit Inliner(Scratch &U) : U(U) {}
  ~Inliner();
  Inliner(const Inliner &) = delete;
  Inliner &operator=(const Inliner &) = delete;

  /// Returns whether it changed the function.
  bool inlineAll(Function &Into);

private:
  struct Bodies {
    Function *Closed = nullptr; ///< Null if the function cannot be inlined.
    Function *OneLevel =
        nullptr;        ///< If it is recursive: before that was removed.
    bool IsOpen = true; ///< Its callees are being inlined.
  };

  const Bodies &close(Function &Callee);
  Function *copyOf(Function &Callee);
  bool isSuitableTarget(Function &Target);
  bool inlineCall(CallInst &Call);
  void simplify(Function &F);

  Scratch &U;
  std::map<Function *, Bodies> Known;
  SmallVector<Function *> Copies;
};

} // namespace

Inliner::~Inliner() {
  for (Function *Copy : Copies)
    Copy->dropAllReferences();
  for (Function *Copy : Copies)
    Copy->eraseFromParent();
}

static bool canInline(const Function &Callee, const Function &Into) {
  auto Features = [](const Function &F) {
    return split(F.getFnAttribute("target-features").getValueAsString(), ',');
  };
  return !Callee.isDeclaration() && !Callee.isInterposable() &&
         !Callee.isPresplitCoroutine() &&
         !Callee.hasFnAttribute(Attribute::Naked) &&
         Callee.getInstructionCount() <= limits::InlinedCallee &&
         all_of(Features(Callee),
                [&](StringRef Feature) {
                  return Feature.empty() ||
                         is_contained(Features(Into), Feature);
                }) &&
         none_of(instructions(Callee), [](const Instruction &I) {
           Marker Kind = markerKind(I);
           return Kind == Marker::Enter || Kind == Marker::Exit;
         });
}

/// The function takes a struct's address in place of a copy, and copies it
/// itself. A recursive call then needs no memory but the callee's frame.
static void copyByValueArguments(Function &F) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  for (Argument &Formal : F.args()) {
    Type *T = Formal.getParamByValType();
    if (!T)
      continue;
    AllocaInst *Own = B.CreateAlloca(T);
    Own->setAlignment(
        std::max(Own->getAlign(), Formal.getParamAlign().valueOrOne()));
    Formal.replaceAllUsesWith(Own);
    B.CreateMemCpy(Own, Own->getAlign(), &Formal, Formal.getParamAlign(),
                   F.getDataLayout().getTypeAllocSize(T));
    Formal.removeAttr(Attribute::ByVal);
  }
}

static void redirect(CallInst &Call, Function &To) {
  Call.setCalledFunction(&To);
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
    Call.removeParamAttr(Index, Attribute::ByVal);
}

Function *Inliner::copyOf(Function &Callee) {
  ValueToValueMapTy Map;
  Function *Source = U.S.Sources.lookup(&Callee);
  Function *Copy =
      Copies.emplace_back(CloneFunction(Source ? Source : &Callee, Map));
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  Copy->removeFnAttr(Attribute::OptimizeNone);
  Copy->removeFnAttr(Attribute::NoInline);
  // A call that a device can make does not throw.
  for (BasicBlock &Block : *Copy)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  removeUnreachableBlocks(*Copy);
  Copy->setPersonalityFn(nullptr);
  for (Instruction &I : instructions(*Copy)) {
    I.dropDbgRecords();
    I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    I.dropUnknownNonDebugMetadata({LLVMContext::MD_loop});
  }
  for (Argument &Formal : Copy->args())
    Formal.removeAttr(Attribute::NoAlias);
  copyByValueArguments(*Copy);
  return Copy;
}

void Inliner::simplify(Function &F) {
  U.S.Passes.simplify(F);
  if (splitPointerChoices(F))
    U.S.Passes.simplify(F);
}

const Inliner::Bodies &Inliner::close(Function &Callee) {
  auto [Place, IsNew] = Known.try_emplace(&Callee);
  Bodies &Result = Place->second;
  if (!IsNew)
    return Result;
  if (!canInline(Callee, U.function())) {
    Result.IsOpen = false;
    return Result;
  }
  Function *Copy = copyOf(Callee);
  U.S.Passes.dropHints(*Copy);
  simplify(*Copy);
  inlineAll(*Copy);
  U.S.Passes.threadJumps(*Copy, limits::UsualThreading);
  Result.IsOpen = false;

  SmallVector<CallInst *> Recursive;
  for (Instruction &I : instructions(*Copy))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledFunction() == &Callee)
      Recursive.push_back(Call);
  if (!Recursive.empty()) {
    Result.OneLevel = copyOf(*Copy);
    for (CallInst *Call : Recursive)
      redirect(*Call, *Copy);
    U.S.Passes.eliminateTailCalls(*Copy);
    if (!removeRecursion(*Copy))
      return Result;
    U.S.Passes.simplify(*Copy);
  }
  if (Copy->getInstructionCount() <= limits::InlinedCallee &&
      isInlineViable(*Copy).isSuccess())
    Result.Closed = Copy;
  return Result;
}

/// A target that no kernel could run is left to the check, so that it keeps the
/// loop serial only if it is really called.
bool Inliner::isSuitableTarget(Function &Target) {
  if (Target.isDeclaration()) { // It may be one of libm's.
    LibFunc Which = NotLibFunc;
    return U.library().getLibFunc(Target, Which) &&
           Target.getReturnType()->isFloatingPointTy() &&
           all_of(Target.args(),
                  [](Argument &A) { return A.getType()->isFloatingPointTy(); });
  }
  const Bodies &Found = close(Target);
  if (Found.IsOpen || !Found.Closed)
    return Found.IsOpen;
  return all_of(instructions(*Found.Closed), [&](Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || isa<IntrinsicInst, PlaceholderCall>(Call) ||
        referenceCountStep(*Call) || isLoweredLibraryCall(*Call) ||
        treeIteratorStep(*Call) ||
        (Call->getType()->isX86_FP80Ty() &&
         all_of(Call->args(), IsaPred<Constant>)))
      return true;
    auto Inner = Known.find(Call->getCalledFunction());
    return (Inner != Known.end() &&
            (Inner->second.IsOpen || Inner->second.Closed)) ||
           !is_contained(
               {CallKind::Unknown, CallKind::Random, CallKind::Inspect},
               classifyCall(*Call)) ||
           isDoomed(*I.getParent());
  });
}

/// Whether two arguments are a fixed distance apart, as in `sort(a, a + 9)`.
/// The function's first level may then show that it never recurses.
static bool takesFixedRange(CallInst &Call) {
  SmallPtrSet<Value *, 4> Bases;
  return any_of(Call.args(), [&](Value *V) {
    return V->getType()->isPointerTy() &&
           !Bases.insert(V->stripInBoundsConstantOffsets()).second;
  });
}

/// Whether the function stores to the engine, as seeding it does. An engine
/// that only passes from one iteration to the next keeps its call, which gives
/// the refusal that explains most.
static bool seedsEngine(CallInst &Call) {
  const Value *Engine = getUnderlyingObject(Call.getArgOperand(0));
  return isa<AllocaInst>(Engine) ||
         any_of(instructions(*Call.getFunction()), [&](Instruction &I) {
           return isa<StoreInst>(I) &&
                  getUnderlyingObject(getPointerOperand(&I)) == Engine;
         });
}

bool Inliner::inlineCall(CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return !Call.isInlineAsm() && devirtualize(Call, [&](Function &Target) {
      return isSuitableTarget(Target);
    });
  if (Callee->isDeclaration() || Call.doesNotReturn() ||
      isKnownOnlyAsCall(Call) || isLoweredLibraryCall(Call))
    return false;
  CallKind Kind = classifyCall(Call);
  bool IsOutermost = Call.getFunction() == &U.function();
  if (Kind == CallKind::Random ? IsOutermost && !seedsEngine(Call)
                               : Kind != CallKind::Unknown)
    return false;
  const Bodies &Found = close(*Callee);
  if (Found.IsOpen || !Found.Closed)
    return false;
  constexpr StringLiteral Peeled = "offload-peeled";
  bool Peels =
      Found.OneLevel && !Call.hasFnAttr(Peeled) && takesFixedRange(Call);
  redirect(Call, Peels ? *Found.OneLevel : *Found.Closed);
  if (Peels)
    for (Instruction &I : instructions(*Found.OneLevel))
      if (auto *Inner = dyn_cast<CallInst>(&I);
          Inner && Inner->getCalledFunction() == Callee)
        Inner->addFnAttr(Attribute::get(I.getContext(), Peeled));
  InlineFunctionInfo Info;
  if (InlineFunction(Call, Info).isSuccess())
    return true;
  Call.setCalledFunction(Callee);
  return false;
}

bool Inliner::inlineAll(Function &Into) {
  // An indirect call takes one round to become direct, and one to be inlined.
  constexpr unsigned MostRounds = 6;
  bool Changed = false;
  for (unsigned Round = 0; Round < MostRounds; ++Round) {
    SmallVector<CallInst *> Calls;
    for (BasicBlock &Block : Into)
      for (Instruction &I : Block)
        if (auto *Call = dyn_cast<CallInst>(&I);
            Call && !isa<IntrinsicInst, PlaceholderCall>(Call) &&
            !isDoomed(Block))
          Calls.push_back(Call);
    bool Inlined = false;
    for (CallInst *Call : Calls)
      if (Into.getInstructionCount() <= limits::Instructions)
        Inlined |= inlineCall(*Call);
    if (!Inlined)
      break;
    Changed = true;
    simplify(Into);
  }
  return Changed;
}

Expected<bool> offload::inlineCallees(Scratch &U) {
  Function &F = U.function();
  // The original's exits to a throw end in `unreachable`. A trap keeps the
  // cleanups from taking them to be impossible.
  SmallVector<WeakVH> Traps;
  for (BasicBlock &Block : F)
    if (isa<UnreachableInst>(Block.front()))
      Traps.emplace_back(
          IRBuilder<>(&Block.front())
              .CreateIntrinsic(Intrinsic::trap, ArrayRef<Type *>(), {}));
  if (dropParallelSorts(F))
    U.S.Passes.foldBranches(F);
  if (!Inliner(U).inlineAll(F)) {
    for (Value *Trap : Traps)
      if (Trap)
        cast<Instruction>(Trap)->eraseFromParent();
    return false;
  }
  if (F.getInstructionCount() > limits::Instructions)
    return refuse(Reason::TooComplex, nullptr, "instructions in a nest");
  // The serial loop still makes the calls, and they may do anything.
  U.Speculated.HasRarePaths = true;
  return true;
}
