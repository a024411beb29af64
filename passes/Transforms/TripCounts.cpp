//===- TripCounts.cpp - Give loops trip counts that the model can state ---===//
//
// The model knows a loop only by affine tests of its counter, and a pointer
// only as a start plus a step. This brings common forms into that shape: steps
// that are not constant, loops that take two elements at a time, and values
// that an inner loop leaves behind.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Support/Compat.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

/// In `for (i = 0; i < n; i += step)`, iteration c has i = c * step, which is
/// not affine. The host can divide, though, and the loop then counts to that.
static bool countSymbolicStep(Loop &L, Scratch &U) {
  auto *Branch = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  if (!Branch || Branch->isUnconditional() || !L.isLoopExiting(L.getHeader()))
    return false;
  auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
  if (!Test || Test->isEquality())
    return false;
  bool StaysIfTrue = L.contains(Branch->getSuccessor(0));
  CmpInst::Predicate Stays =
      StaysIfTrue ? Test->getPredicate() : Test->getInversePredicate();
  Value *Left = Test->getOperand(0), *Bound = Test->getOperand(1);
  if (U.isInvariant(Left)) {
    std::swap(Left, Bound);
    Stays = CmpInst::getSwappedPredicate(Stays);
  }
  ScalarEvolution &SE = *U.Evolution;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Left));
  if (!Walk || Walk->getLoop() != &L || !Walk->isAffine() ||
      !U.isInvariant(Bound) || isa<SCEVConstant>(Walk->getOperand(1)))
    return false;
  SCEVExpander Expander = makeExpander(SE);
  Instruction *End = U.prologue().getTerminator();
  if (!all_of(Walk->operands(), [&](const SCEV *Operand) {
        return Expander.isSafeToExpandAt(Operand, End);
      }))
    return false;

  // Twice as wide, so that nothing here wraps.
  unsigned Bits = SE.getTypeSizeInBits(Left->getType());
  bool Signed = CmpInst::isSigned(Stays);
  IRBuilder<> B(End);
  Type *Wide = B.getIntNTy(2 * std::max(Bits, 32U));
  auto Widen = [&](Value *V, bool AsSigned) {
    V = B.CreateFreeze(V);
    if (V->getType()->isPointerTy())
      V = B.CreatePtrToInt(V, B.getInt64Ty());
    return B.CreateIntCast(V, Wide, AsSigned);
  };
  Value *Start =
      Widen(Expander.expandCodeFor(Walk->getStart(), nullptr, End), Signed);
  Value *Step =
      Widen(Expander.expandCodeFor(Walk->getOperand(1), nullptr, End), true);
  Value *Distance = B.CreateSub(Widen(Bound, Signed), Start), *Pace = Step;
  if (ICmpInst::isGT(Stays) || ICmpInst::isGE(Stays)) {
    Distance = B.CreateNeg(Distance);
    Pace = B.CreateNeg(Step);
  }
  Value *One = ConstantInt::get(Wide, 1), *Zero = ConstantInt::get(Wide, 0);
  if (CmpInst::isStrictPredicate(Stays))
    Distance = B.CreateSub(Distance, One);
  Value *Advances = B.CreateICmpSGT(Pace, Zero);
  Value *Runs = B.CreateICmpSGE(Distance, Zero);
  Value *Trips = B.CreateSelect(
      Runs,
      B.CreateAdd(B.CreateSDiv(Distance, B.CreateSelect(Advances, Pace, One)),
                  One),
      Zero);
  Value *Last = B.CreateAdd(Start, B.CreateMul(Trips, Step));
  Value *Fits = B.CreateAnd(
      B.CreateICmpEQ(Last,
                     Widen(B.CreateTrunc(Last, B.getIntNTy(Bits)), Signed)),
      B.CreateICmpSLE(Trips, ConstantInt::get(Wide, INT64_MAX)));
  RequireCall::create(
      B, B.CreateOr(B.CreateNot(Runs), B.CreateAnd(Advances, Fits)),
      RequireKind::LoopStep);
  Trips = B.CreateFreeze(B.CreateTrunc(Trips, B.getInt64Ty()));

  B.SetInsertPoint(L.getHeader(), L.getHeader()->begin());
  PHINode *Counter = B.CreatePHI(B.getInt64Ty(), 2);
  Counter->addIncoming(B.getInt64(0), L.getLoopPreheader());
  B.SetInsertPoint(L.getLoopLatch()->getTerminator());
  Counter->addIncoming(B.CreateNSWAdd(Counter, B.getInt64(1)),
                       L.getLoopLatch());
  B.SetInsertPoint(Branch);
  Branch->setCondition(B.CreateICmp(
      StaysIfTrue ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGE, Counter, Trips));
  return true;
}

/// In `while (p != end) { if (p + 1 == end) break; ...; p += 2; }`, as in
/// std::minmax_element, either test alone might step over the end. Together
/// they cannot, so each may as well be `<`.
static bool orderPairedTests(Loop &L, Scratch &U) {
  ScalarEvolution &SE = *U.Evolution;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  if (Exiting.size() != 2)
    return false;
  if (U.Dominators.dominates(Exiting[1], Exiting[0]))
    std::swap(Exiting[0], Exiting[1]);
  SmallVector<ICmpInst *, 2> Tests;
  SmallVector<const SCEVAddRecExpr *, 2> Walks;
  for (BasicBlock *Block : Exiting) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    Value *Condition = Branch->getCondition();
    bool Stays = L.contains(Branch->getSuccessor(0));
    if (match(Condition, m_Not(m_Value(Condition))))
      Stays = !Stays;
    auto *Test = dyn_cast<ICmpInst>(Condition);
    if (!Test || !Test->hasOneUse() ||
        !Test->getOperand(0)->getType()->isPointerTy() ||
        Test->getPredicate() != (Stays ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ) ||
        !U.isInvariant(Test->getOperand(1)) ||
        !U.Dominators.dominates(Block, L.getLoopLatch()))
      return false;
    const auto *Walk =
        dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Test->getOperand(0)));
    if (!Walk || Walk->getLoop() != &L || !Walk->isAffine())
      return false;
    Tests.push_back(Test);
    Walks.push_back(Walk);
  }
  const auto *Gap = dyn_cast<SCEVConstant>(SE.getMinusSCEV(Walks[1], Walks[0]));
  SCEVExpander Expander = makeExpander(SE);
  Instruction *End = U.prologue().getTerminator();
  if (!Gap || !Gap->getAPInt().isStrictlyPositive() ||
      Walks[0]->getOperand(1) != SE.getAddExpr(Gap, Gap) ||
      Tests[0]->getOperand(1) != Tests[1]->getOperand(1) ||
      !Expander.isSafeToExpandAt(Walks[0]->getStart(), End))
    return false;

  IRBuilder<> B(End);
  Value *Start = B.CreatePtrToInt(
      Expander.expandCodeFor(Walks[0]->getStart(), nullptr, End),
      B.getInt64Ty());
  Value *Distance = B.CreateFreeze(B.CreateSub(
      B.CreatePtrToInt(Tests[0]->getOperand(1), B.getInt64Ty()), Start));
  Value *Lands = B.CreateIsNull(B.CreateURem(Distance, Gap->getValue()));
  RequireCall::create(B, B.CreateAnd(Lands, B.CreateIsNotNeg(Distance)),
                      RequireKind::LoopStep);
  for (ICmpInst *Test : Tests)
    Test->setPredicate(Test->getPredicate() == CmpInst::ICMP_NE
                           ? CmpInst::ICMP_ULT
                           : CmpInst::ICMP_UGE);
  return true;
}

/// With `*out++` in an inner loop, the outer loop's pointer advances by a
/// closed form, and so becomes an induction variable too.
static bool closeExitValues(Loop &L, Scratch &U) {
  BasicBlock *Exit = L.getExitBlock();
  if (!Exit || &L == &U.root())
    return false;
  ScalarEvolution &SE = *U.Evolution;
  bool Changed = false;
  for (PHINode &Phi : make_early_inc_range(Exit->phis())) {
    if (Phi.getNumIncomingValues() != 1 || !SE.isSCEVable(Phi.getType()))
      continue;
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Phi.getOperand(0)));
    if (!Walk || !Walk->isAffine())
      continue;
    const SCEV *Final = SE.getSCEVAtScope(Walk, L.getParentLoop());
    SCEVExpander Expander = makeExpander(SE);
    Instruction *At = L.getLoopPreheader()->getTerminator();
    if (isa<SCEVCouldNotCompute>(Final) ||
        !Expander.isSafeToExpandAt(Final, At) ||
        SCEVExprContains(Final, [](const SCEV *Part) {
          const auto *Inner = dyn_cast<SCEVAddRecExpr>(Part);
          return Inner && !Inner->isAffine();
        }))
      continue;
    Value *Closed = Expander.expandCodeFor(Final, Phi.getType(), At);
    SE.forgetValue(&Phi);
    Phi.replaceAllUsesWith(Closed);
    Phi.eraseFromParent();
    SE.forgetLoop(&U.root());
    Changed = true;
  }
  return Changed;
}

Expected<bool> offload::simplifyTripCounts(Scratch &U) {
  bool Changed = false;
  SmallVector<Loop *, 4> Nest = U.Loops.getLoopsInPreorder();
  for (Loop *L : reverse(Nest)) {
    if (countSymbolicStep(*L, U) || orderPairedTests(*L, U)) {
      U.Evolution->forgetLoop(&U.root());
      Changed = true;
    }
    Changed |= closeExitValues(*L, U);
  }
  return Changed;
}
