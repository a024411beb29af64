//===- RarePaths.cpp - Take unusual exits out of the control flow ---------===//
//
// A branch that is almost never taken becomes a straight line with a test in
// it. The loops then have the shape, and the bounds, of a run in which none is
// taken; in any other run the unit's work is discarded.
//
//===----------------------------------------------------------------------===//

#include "Region/KnownCalls.h"
#include "Scratch/Placeholders.h"
#include "Support/Refusal.h"
#include "Support/Source.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

static std::optional<CheckKind> rareKind(const Instruction &I) {
  if (isa<UnreachableInst>(I))
    return CheckKind::Fatal;
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee)
    return std::nullopt;
  StringRef Name = Callee->getName();
  if (Call->doesNotReturn() || Name.starts_with("__ubsan_handle_"))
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

/// Makes the branch go to its other successor, and returns the condition under
/// which it used to.
static Value *straighten(BranchInst &Branch, unsigned Dropped, IRBuilder<> &B) {
  B.SetInsertPoint(&Branch);
  Value *Holds =
      Dropped == 1 ? Branch.getCondition() : B.CreateNot(Branch.getCondition());
  Branch.getSuccessor(Dropped)->removePredecessor(Branch.getParent(),
                                                  /*KeepOneInputPHIs=*/true);
  B.SetInsertPoint(B.CreateBr(Branch.getSuccessor(1 - Dropped)));
  Branch.eraseFromParent();
  return Holds;
}

Error offload::removeRarePaths(Scratch &U) {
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
    return Call ? sourceName(*Call->getCalledFunction()) : "abort";
  };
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
    if (isa<ReturnInst>(Branch->getSuccessor(1 - Dropped)->getTerminator()) &&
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
  return Error::success();
}

bool offload::dependsOnCountersOnly(const Value *Start, Scratch &U) {
  SetVector<const Value *> Seen;
  Seen.insert(Start);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    if (U.isInvariant(Seen[Next]))
      continue;
    auto *I = const_cast<Instruction *>(cast<Instruction>(Seen[Next]));
    if (I->mayReadOrWriteMemory() || I->getType()->isFloatingPointTy())
      return false;
    if (!isa<PHINode>(I))
      Seen.insert(I->op_begin(), I->op_end());
    else if (!U.Evolution->isSCEVable(I->getType()) ||
             !isa<SCEVAddRecExpr>(U.Evolution->getSCEV(I)))
      return false;
  }
  return true;
}

/// Splits "Condition is Sense" into the part that counts and the part that does
/// not; either may stay null.
static void splitCondition(Value *Condition, bool Sense, Value *(&Parts)[2],
                           IRBuilder<> &B, Scratch &U) {
  Value *Left = nullptr, *Right = nullptr;
  if (match(Condition, m_Not(m_Value(Left))))
    return splitCondition(Left, !Sense, Parts, B, U);
  if (Sense ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
            : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    splitCondition(Left, Sense, Parts, B, U);
    return splitCondition(Right, Sense, Parts, B, U);
  }
  Value *&Part = Parts[!dependsOnCountersOnly(Condition, U)];
  Value *Holds = Sense ? Condition : B.CreateNot(Condition);
  Part = Part ? B.CreateLogicalAnd(Part, Holds) : Holds;
}

Error offload::removeEarlyExits(Scratch &U) {
  for (CheckCall *Check : placeholders<CheckCall>(U.function())) {
    Value *Holds = Check->holds();
    if (match(Holds, m_One()))
      Check->eraseFromParent();
    else if (Check->kind() == CheckKind::Output && !U.isInvariant(Holds) &&
             dependsOnCountersOnly(Holds, U))
      return refuse(Reason::InputOutput, Check, U.Speculated.OutputFunction);
  }

  Loop &Root = U.root();
  SmallVector<BasicBlock *> Exiting;
  Root.getExitingBlocks(Exiting);
  IRBuilder<> B(U.function().getContext());
  bool Counted = false, Changed = false;
  for (BasicBlock *Block : Exiting) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    unsigned Leaving = Root.contains(Branch->getSuccessor(0));
    Value *Parts[2] = {};
    B.SetInsertPoint(Branch);
    if (U.Loops.getLoopFor(Block) == &Root &&
        U.Dominators.dominates(Block, Root.getLoopLatch()))
      splitCondition(Branch->getCondition(), Leaving == 1, Parts, B, U);
    auto [Counting, Early] = Parts;
    Counted |= Counting != nullptr;
    if (Counting && !Early)
      continue;
    Changed = true;
    if (Counting) {
      if (Leaving == 0)
        Branch->swapSuccessors();
      Branch->setCondition(Counting);
    } else {
      Early = straighten(*Branch, Leaving, B);
    }
    StayCall::create(B, Early);
  }
  if (!Counted) {
    // A call that devices lack explains more than the loop's bound does.
    if (Error E = checkLegality(U))
      return E;
    return refuse(Reason::UnknownTripCount);
  }
  return Changed ? U.simplify() : Error::success();
}

/// The outermost phi whose truth the condition is, if there is one.
static PHINode *flagOf(Value *Condition, Scratch &U) {
  if (auto *Test = dyn_cast<ICmpInst>(Condition);
      Test && Test->getPredicate() == CmpInst::ICMP_NE &&
      match(Test->getOperand(1), m_Zero()))
    Condition = Test->getOperand(0);
  match(Condition, m_Trunc(m_Value(Condition)));
  auto *Flag = dyn_cast<PHINode>(Condition);
  return Flag && Flag->getParent() == U.root().getHeader() ? Flag : nullptr;
}

bool offload::ignoreShortCircuits(Scratch &U) {
  for (BasicBlock *Block : U.blocks()) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    PHINode *Flag =
        Branch->isConditional() ? flagOf(Branch->getCondition(), U) : nullptr;
    if (!Flag)
      continue;
    unsigned Skips = Branch->getSuccessor(0)->getUniqueSuccessor() ==
                     Branch->getSuccessor(1);
    BasicBlock *Join = Branch->getSuccessor(Skips),
               *Test = Branch->getSuccessor(1 - Skips);
    auto *Result = dyn_cast<PHINode>(&Join->front());
    if (Test->getUniqueSuccessor() != Join || !Test->getSinglePredecessor() ||
        !hasSingleElement(Join->phis()) || Result->getNumOperands() != 2 ||
        Result->getIncomingValueForBlock(Block) !=
            ConstantInt::getBool(Join->getContext(), !Skips) ||
        !match(Flag->getIncomingValueForBlock(U.root().getLoopLatch()),
               m_ZExtOrSelf(m_Specific(Result))) ||
        any_of(*Test, [](Instruction &I) { return I.mayHaveSideEffects(); }))
      continue;
    IRBuilder<> B(Test->getTerminator());
    Value *Before = Branch->getCondition(),
          *Now = Result->getIncomingValueForBlock(Test);
    Result->setIncomingValueForBlock(
        Test, B.CreateBinOp(Skips ? Instruction::And : Instruction::Or, Before,
                            B.CreateFreeze(Now)));
    Branch->setCondition(B.getInt1(Skips));
    U.Speculated.SkipsTests = true;
  }
  return U.Speculated.SkipsTests;
}
