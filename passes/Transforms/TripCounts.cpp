//===- TripCounts.cpp - Give loops trip counts that the model can state ---===//

#include "Scratch/Placeholders.h"
#include "Support/Compat.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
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
      B, B.CreateOr(B.CreateNot(Runs), B.CreateAnd(Advances, Fits)));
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

bool offload::simplifyTripCounts(Scratch &U) {
  bool Changed = false;
  SmallVector<Loop *, 4> Nest = U.Loops.getLoopsInPreorder();
  for (Loop *L : reverse(Nest)) {
    if (countSymbolicStep(*L, U)) {
      U.Evolution->forgetLoop(&U.root());
      Changed = true;
    }
    Changed |= closeExitValues(*L, U);
  }
  return Changed;
}

/// What the address is when every loop is in its first iteration, computed in
/// the prologue. Null if that depends on data.
static Value *firstAddress(Value *Address, Scratch &U) {
  ScalarEvolution &SE = *U.Evolution;
  const SCEV *First = SE.getSCEV(Address);
  while (const auto *Walk = dyn_cast<SCEVAddRecExpr>(First))
    First = Walk->getStart();
  SCEVExpander Expander = makeExpander(SE);
  Instruction *End = U.prologue().getTerminator();
  return Expander.isSafeToExpandAt(First, End)
             ? Expander.expandCodeFor(First, Address->getType(), End)
             : nullptr;
}

/// Whether the pointer is only compared and subtracted, as a vector's end is.
static bool isOnlyMeasured(LoadInst &Load) {
  return all_of(Load.users(), IsaPred<ICmpInst, PtrToIntInst>);
}

bool offload::assumeEqualRows(Scratch &U) {
  SmallVector<LoadInst *> Loads;
  auto PlaceOf = [&](LoadInst *Load) {
    int64_t Offset = 0;
    Value *Header = GetPointerBaseWithConstantOffset(Load->getPointerOperand(),
                                                     Offset, U.layout());
    return std::pair(Header, Offset);
  };
  for (Instruction *I : U.body())
    if (auto *Load = dyn_cast<LoadInst>(I);
        Load && Load->isSimple() && Load->getType()->isPointerTy() &&
        !U.isInvariant(Load->getPointerOperand()))
      Loads.push_back(Load);
  // Rows that are only read need no proof, and may then be ragged.
  if (none_of(U.body(), [&](Instruction *I) {
        return isa<StoreInst>(I) &&
               is_contained(Loads, baseOf(getPointerOperand(I), U));
      }))
    return false;

  bool Changed = false;
  for (LoadInst *End : Loads) {
    auto Place = PlaceOf(End);
    Place.second -= 8;
    auto IsBegin = [&](LoadInst *Load) { return PlaceOf(Load) == Place; };
    if (End->use_empty() || !isOnlyMeasured(*End) || none_of(Loads, IsBegin))
      continue;
    Value *First = firstAddress(End->getPointerOperand(), U);
    if (!First)
      continue;
    IRBuilder<> B(U.prologue().getTerminator());
    Type *Word = B.getInt64Ty();
    Value *Before = B.CreatePtrAdd(First, B.getInt64(-8));
    Value *Length = B.CreateSub(hoistLoad(U, Word, First, End),
                                hoistLoad(U, Word, Before, End));

    B.SetInsertPoint(End);
    // The model refuses a table that is written, so all loads of a row agree.
    auto *Earlier = find_if(Loads, [&](LoadInst *Load) {
      return IsBegin(Load) && !Load->use_empty() &&
             U.Dominators.dominates(Load, End);
    });
    LoadInst *Row = Earlier != Loads.end()
                        ? *Earlier
                        : B.CreateLoad(End->getType(),
                                       B.CreatePtrAdd(End->getPointerOperand(),
                                                      B.getInt64(-8)));
    for (LoadInst *Load : Loads)
      if (IsBegin(Load) && U.Dominators.dominates(Row, Load))
        Load->replaceAllUsesWith(Row);
    Value *Expected = B.CreateInBoundsPtrAdd(Row, Length);
    End->replaceAllUsesWith(Expected);
    B.SetInsertPoint(End->getNextNode());
    CheckCall::create(B, B.CreateICmpEQ(End, Expected), CheckKind::Ragged);
    Changed = true;
  }
  return Changed;
}
