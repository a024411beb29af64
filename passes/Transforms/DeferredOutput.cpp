//===- DeferredOutput.cpp - Print after the loop has run ------------------===//
//
// A loop that computes each result and prints it has a parallel part and a
// serial one:
//
//   for (i = 0; i < n; ++i) printf("%f\n", shade(i));
//
// Each call becomes an OutputCall, which Distribution.cpp moves behind the
// kernels. That is only right while the calls run no code of the user's, which
// the guard tests. A loop that prints only for some data is left to
// RarePaths.cpp, which needs no buffer.
//
//===----------------------------------------------------------------------===//

#include "Region/KnownCalls.h"
#include "Scratch/Extract.h"
#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"
#include "Support/Source.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ValueTracking.h"
#include <set>

using namespace llvm;
using namespace offload;

static bool isOutput(const Instruction &I) {
  return isa<CallInst>(I) &&
         classifyCall(cast<CallInst>(I)) == CallKind::Output;
}

static bool prints(const BasicBlock *Block) {
  return any_of(*Block, isOutput) && !isDoomed(*Block);
}

/// Whether no iteration is silent, if its inner loops run at all.
static bool alwaysPrints(Loop &L, Scratch &U) {
  SetVector<BasicBlock *> Silent;
  Silent.insert(L.getHeader());
  for (size_t Next = 0; Next < Silent.size(); ++Next) {
    BasicBlock *Block = Silent[Next];
    Loop *Home = U.Loops.getLoopFor(Block);
    if (prints(Block) ||
        (Home != &L && Home->getHeader() == Block && alwaysPrints(*Home, U)))
      continue;
    for (BasicBlock *After : successors(Block)) {
      if (After == L.getHeader())
        return false;
      if (L.contains(After))
        Silent.insert(After);
    }
  }
  return true;
}

/// As for `if (y % 10 == 0) puts("still working")`.
static bool printsByCounter(BasicBlock *Block, Scratch &U) {
  BasicBlock *Before = Block->getSinglePredecessor();
  auto *Branch =
      Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
  return Branch && Branch->isConditional() && prints(Block) &&
         U.Dominators.dominates(Before, U.root().getLoopLatch()) &&
         ValueSources(Branch->getCondition(), U.root(), U).HasOuterPhi &&
         dependsOnCountersOnly(Branch->getCondition(), U);
}

/// Whether there is more to the loop than the printing.
static bool hasWork(Scratch &U) {
  constexpr unsigned LeastOperations = 40, ForCall = 20;
  unsigned Operations = 0;
  for (Loop *L : U.Loops.getLoopsInPreorder())
    if (none_of(L->blocks(), prints))
      return true;
  for (Instruction *I : U.body())
    if (auto *Call = dyn_cast<CallInst>(I))
      Operations += classifyCall(*Call) == CallKind::Math ? ForCall : 0;
    else
      Operations += isa<BinaryOperator>(I);
  return Operations >= LeastOperations;
}

/// Whether an inner loop sweeps the same part of the heap in each iteration, as
/// in a time loop. Its messages are wanted while it runs.
static bool repeatsSweep(Scratch &U) {
  return any_of(U.body(), [&](Instruction *I) {
    if (!isa<StoreInst>(I))
      return false;
    const Value *Object = getUnderlyingObject(getPointerOperand(I), 0);
    ValueSources Address(getPointerOperand(I), U.root(), U);
    return Address.HasInnerPhi &&
           (isa<PHINode>(Object)
                ? U.root().getHeader() == cast<PHINode>(Object)->getParent()
                : !Address.HasOuterPhi && isa<Argument>(Object) &&
                      !isa<AllocaInst>(
                          U.inCaller(const_cast<Value *>(Object))));
  });
}

/// The stream itself, for `cout << a << b`.
static Value *firstInChain(Value *Stream) {
  while (isa_and_nonnull<CallInst>(Stream) && isOutput(*cast<CallInst>(Stream)))
    Stream = cast<CallInst>(Stream)->getArgOperand(0);
  return Stream;
}

static bool isLiteral(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects);
  return all_of(Objects, [](const Value *Object) {
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    return isa<Function>(Object) || (Global && Global->isConstant());
  });
}

/// The call must take only numbers, literals and a stream that the guard can
/// name, and nothing but the next `<<` may use its result.
static bool canDefer(CallInst &Call) {
  std::optional<LibraryCall> Known = asLibraryCall(Call);
  if (!Known)
    return false;
  Value *Stream = firstInChain(Known->Stream);
  if (auto *Load = dyn_cast_or_null<LoadInst>(Stream))
    Stream = Load->getPointerOperand();
  return (!Stream || isa<GlobalVariable>(Stream)) &&
         (Call.use_empty() || Known->Use == abi::UsesStream) &&
         all_of(Call.args(), [&](Value *V) {
           return !V->getType()->isPointerTy() || V == Known->Stream ||
                  isLiteral(V);
         });
}

/// The stream as a helper finds it: `cout` itself, or `stdout` loaded again.
static Value *findStream(Value *Stream, IRBuilder<> &B) {
  if (auto *Load = dyn_cast_or_null<LoadInst>(Stream))
    return B.CreateLoad(B.getPtrTy(), Load->getPointerOperand());
  return Stream ? Stream : ConstantPointerNull::get(B.getPtrTy());
}

static void replaceByPlaceholder(CallInst &Call, Value *Stream, Scratch &U) {
  IRBuilder<> B(&Call);
  SmallVector<Value *> Values;
  SmallVector<Type *> Types;
  auto IsPassed = [&](Value *V) { return V != Stream && !isa<Constant>(V); };
  for (Value *V : make_filter_range(Call.args(), IsPassed)) {
    Values.push_back(
        V->getType()->isPointerTy() ? B.CreatePtrToInt(V, B.getInt64Ty()) : V);
    Types.push_back(Values.back()->getType());
  }
  Function *Helper = U.createHelper(
      FunctionType::get(B.getVoidTy(), Types, false), "offload.print");
  OutputCall::create(B, *Helper, Values);

  IRBuilder<> Inside(BasicBlock::Create(B.getContext(), "", Helper));
  auto *Copy = cast<CallInst>(Call.clone());
  Argument *Next = Helper->arg_begin();
  for (Use &V : Copy->args())
    if (IsPassed(V))
      V = Inside.CreateBitOrPointerCast(Next++, V->getType());
    else if (V == Stream)
      V = findStream(Stream, Inside);
  Inside.Insert(Copy)->setDebugLoc({});
  Inside.CreateRetVoid();
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Stream);
  Call.eraseFromParent();
}

Expected<bool> offload::deferOutput(Scratch &U) {
  Function &F = U.function();
  if (none_of(F, [](BasicBlock &Block) { return prints(&Block); }))
    return false;
  U.refresh();
  if (U.Loops.getTopLevelLoops().size() != 1 || !U.root().getLoopLatch())
    return false;
  SmallVector<CallInst *> Calls;
  for (Instruction *I : U.body())
    if (isOutput(*I))
      Calls.push_back(cast<CallInst>(I));
  bool IsRegular = alwaysPrints(U.root(), U) ||
                   any_of(U.root().blocks(), [&](BasicBlock *Block) {
                     return printsByCounter(Block, U);
                   });
  if (Calls.empty() || !IsRegular || !hasWork(U) || repeatsSweep(U) ||
      !all_of(Calls, [](CallInst *Call) { return canDefer(*Call); }))
    return false;
  U.Evolution.reset();
  U.Speculated.OutputFunction = callName(*Calls[0]);
  U.Speculated.DefersOutput = true;
  U.Speculated.HasRarePaths = true; // The serial loop still makes the calls.

  IRBuilder<> B(F.getContext());
  Function *Guard = U.createHelper(
      FunctionType::get(B.getInt1Ty(), B.getPtrTy(), false), "offload.print");
  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", Guard));
  Value *ArePlain = B.getTrue();
  std::set<std::pair<Value *, Value *>> Tested;
  for (CallInst *Call : Calls) { // In order, so a chain is already replaced.
    LibraryCall Known = *asLibraryCall(*Call);
    if (Tested.insert({Known.Callee, Known.Stream}).second) {
      Value *Stream = findStream(Known.Stream, B);
      Value *Callee = Known.Callee;
      Value *IsPlain =
          callRuntime(B, "can_defer",
                      {Guard->getArg(0),
                       Callee ? Callee : ConstantPointerNull::get(B.getPtrTy()),
                       B.getInt64(Known.Use), Stream},
                      B.getInt64Ty());
      ArePlain = B.CreateAnd(ArePlain, B.CreateIsNotNull(IsPlain));
    }
    replaceByPlaceholder(*Call, Known.Stream, U);
  }
  B.CreateRet(ArePlain);
  B.SetInsertPoint(U.prologue().getTerminator());
  RequireCall::create(B, B.CreateCall(Guard, F.getArg(Scratch::FrameArgument)),
                      RequireKind::Library);
  return true;
}
