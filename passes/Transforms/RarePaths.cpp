//===- RarePaths.cpp - Take unusual exits out of the control flow ---------===//
//
// A branch to an assert, a throw or a message becomes a straight line with a
// CheckCall in it:
//
//   if (x[i] < 0) abort();      ->      check(!(x[i] < 0));
//
// The loops then have the shape, and the bounds, of a run in which no such
// branch is taken. In any other run the unit's work is discarded, and the
// serial loop reproduces the event.
//
//===----------------------------------------------------------------------===//

#include "Region/KnownCalls.h"
#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"
#include "Support/Refusal.h"
#include "Support/Source.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

static std::optional<CheckKind> rareKind(const Instruction &I) {
  if (isa<UnreachableInst>(I))
    return CheckKind::Fatal;
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee)
    return std::nullopt;
  StringRef Name = Callee->getName();
  if (Call->doesNotReturn() || Name.starts_with("__ubsan_handle_") ||
      Name == "MPI_Abort" || Name == "mpi_abort_")
    return CheckKind::Fatal;
  // Clang calls these only when a complex product came out as NaN.
  if (Name == "__muldc3" || Name == "__mulsc3")
    return CheckKind::Value;
  if (classifyCall(*Call) == CallKind::Output || Name.contains("printf") ||
      Name.starts_with("_ZNSo") || Name.starts_with("_ZStls") ||
      Name.starts_with("_ZSt16__ostream_insert") ||
      is_contained({"perror", "fputs", "fputc", "fwrite"}, Name))
    return CheckKind::Output;
  return std::nullopt;
}

/// Whether the value is read from a place that moves with some loop.
static bool dependsOnElements(Value *V) {
  SetVector<std::pair<Value *, unsigned>>
      Seen; // With whether it is an address.
  Seen.insert({V, false});
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    auto [Source, IsAddress] = Seen[Next];
    if (IsAddress && isa<PHINode>(Source))
      return true;
    if (auto *I = dyn_cast<Instruction>(Source))
      for (Value *Operand : I->operands())
        Seen.insert({Operand, IsAddress || isa<LoadInst>(I)});
  }
  return false;
}

/// The tests by which loops decide to go on, if those loops run in every
/// iteration of the nest and as far as its sizes say. To take such a loop's
/// body for rare would be to assume that it is empty:
///
///   for (y) for (x) fwrite(&pixel[y][x], ...);
static SmallPtrSet<Instruction *, 8> usualLoopTests(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallPtrSet<Instruction *, 8> Tests;
  SmallPtrSet<Loop *, 8> Usual;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    Loop *Outer = L->getParentLoop();
    if (Outer && (!Usual.contains(Outer) || !Outer->getLoopLatch() ||
                  !Dominators.dominates(L->getHeader(), Outer->getLoopLatch())))
      continue;
    Usual.insert(L);
    if (auto *Test = dyn_cast<BranchInst>(L->getHeader()->getTerminator());
        Test && Test->isConditional() && L->isLoopExiting(L->getHeader()) &&
        !dependsOnElements(Test->getCondition()))
      Tests.insert(Test);
  }
  return Tests;
}

Expected<bool> offload::removeRarePaths(Scratch &U) {
  Function &F = U.function();
  for (BasicBlock &Block : F)
    for (Instruction &I : make_early_inc_range(Block))
      if (auto *Hint = dyn_cast<IntrinsicInst>(&I);
          Hint && Hint->use_empty() && !Hint->isLifetimeStartOrEnd() &&
          classifyCall(*Hint) == CallKind::Harmless)
        I.eraseFromParent();
  U.S.Passes.lowerSwitches(F);

  // For each rare block, the instruction that makes it so.
  DenseMap<BasicBlock *, Instruction *> Rare;
  SmallVector<BasicBlock *> Order = to_vector(post_order(&F));
  for (BasicBlock *Block : Order) {
    auto Cause = find_if(*Block, rareKind);
    if (Cause != Block->end())
      Rare[Block] = &*Cause;
    else if (!succ_empty(Block) &&
             all_of(successors(Block),
                    [&](BasicBlock *Next) { return Rare.count(Next); }))
      Rare[Block] = Rare.lookup(*succ_begin(Block));
  }

  auto NameOf = [](Instruction *Cause) {
    auto *Call = dyn_cast<CallBase>(Cause);
    return Call ? callName(*Call) : "abort";
  };
  SmallPtrSet<Instruction *, 8> LoopTests;
  if (!Rare.empty())
    LoopTests = usualLoopTests(F);
  IRBuilder<> B(F.getContext());
  for (BasicBlock *Block : reverse(Order)) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (Rare.count(Block) || !Branch || Branch->isUnconditional())
      continue;
    unsigned Dropped = Rare.count(Branch->getSuccessor(1));
    Instruction *Cause = Rare.lookup(Branch->getSuccessor(Dropped));
    if (!Cause)
      continue;
    // A message on every path is no exception: the only way on is to leave.
    if ((isa<ReturnInst>(Branch->getSuccessor(1 - Dropped)->getTerminator()) ||
         LoopTests.contains(Branch)) &&
        rareKind(*Cause) == CheckKind::Output)
      return refuse(Reason::InputOutput, Cause, NameOf(Cause));
    CheckCall *Check = CheckCall::create(B, straighten(*Branch, Dropped, B),
                                         *rareKind(*Cause));
    if (Cause->getDebugLoc())
      Check->setDebugLoc(Cause->getDebugLoc());
    if (Check->kind() == CheckKind::Output &&
        U.Speculated.OutputFunction.empty())
      U.Speculated.OutputFunction = NameOf(Cause);
    U.Speculated.HasRarePaths = true;
  }
  if (Instruction *Cause = Rare.lookup(&U.prologue()))
    return refuse(Reason::InputOutput, Cause, NameOf(Cause));
  removeUnreachableBlocks(F);
  return true;
}
