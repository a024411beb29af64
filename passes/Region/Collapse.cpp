//===- Collapse.cpp - Turn a collapsed loop back into a nest --------------===//

#include "Region/Collapse.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

/// Gives the header's way out a block of its own, and returns it. The header's
/// phis but Counter move to stack slots, which that block reads. After that,
/// other edges may lead to it. Returns null if other values leave the loop.
static BasicBlock *detachExit(Loop &L, PHINode *Counter) {
  BasicBlock *Header = L.getHeader();
  auto *Branch = dyn_cast<BranchInst>(Header->getTerminator());
  if (!Branch || !L.isLoopExiting(Header))
    return nullptr;
  BasicBlock *Exit = SplitBlockPredecessors(
      Branch->getSuccessor(L.contains(Branch->getSuccessor(0))), Header, "");
  DominatorTree Dominators(*Header->getParent());
  auto IsAfterExit = [&](const Use &U) {
    auto *By = cast<Instruction>(U.getUser());
    auto *Phi = dyn_cast<PHINode>(By);
    return Dominators.dominates(Exit, Phi ? Phi->getIncomingBlock(U)
                                          : By->getParent());
  };
  auto IsOnOtherPath = [&](const Use &U) {
    return !L.contains(cast<Instruction>(U.getUser())) && !IsAfterExit(U) &&
           isPotentiallyReachable(Exit,
                                  cast<Instruction>(U.getUser())->getParent());
  };
  for (Instruction &I : *Header)
    if (any_of(I.uses(), IsOnOtherPath) ||
        ((!isa<PHINode>(I) || &I == Counter) && any_of(I.uses(), IsAfterExit)))
      return nullptr;

  for (PHINode *Phi : to_vector(make_pointer_range(Header->phis()))) {
    if (Phi == Counter)
      continue;
    IRBuilder<> B(Exit->getTerminator());
    LoadInst *Final =
        B.CreateLoad(Phi->getType(), PoisonValue::get(B.getPtrTy()));
    Phi->replaceUsesWithIf(Final, IsAfterExit);
    // A phi without uses is deleted, and not given a slot.
    new FreezeInst(Phi, "", Branch->getIterator());
    Final->setOperand(0, DemotePHIToStack(Phi));
  }
  return Exit;
}

bool offload::runOnlyOnce(BasicBlock *Header) {
  DominatorTree Dominators(*Header->getParent());
  LoopInfo Loops(Dominators);
  Loop &L = *Loops.getLoopFor(Header);
  SmallVector<BasicBlock *, 2> Latches;
  L.getLoopLatches(Latches);
  BasicBlock *Exit = detachExit(L, nullptr);
  if (!Exit)
    return false;
  for (BasicBlock *Latch : Latches) {
    Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    Latch->getTerminator()->replaceSuccessorWith(Header, Exit);
  }
  return true;
}

namespace {

/// A constant times some values, each with its extension stripped.
struct Product {
  int64_t Constant = 1;
  struct Factor {
    Value *Narrow, *Wide;
  };
  SmallVector<Factor, 4> Factors;

  void multiplyBy(Value *V, Value *Extended = nullptr) {
    Value *Left = nullptr, *Right = nullptr;
    if (auto *Number = dyn_cast<ConstantInt>(V)) {
      if (MulOverflow(Constant, Number->getSExtValue(), Constant))
        Constant = 0;
    } else if (match(V, m_ZExtOrSExt(m_Value(Left)))) {
      multiplyBy(Left, V);
    } else if (match(V, m_Mul(m_Value(Left), m_Value(Right)))) {
      multiplyBy(Left);
      multiplyBy(Right);
    } else {
      Factors.push_back({V, Extended ? Extended : V});
    }
  }

  /// Returns false unless Divisor's factors are among these.
  bool divideBy(const Product &Divisor, ScalarEvolution &SE) {
    if (Constant <= 0 || Divisor.Constant <= 0 || Constant % Divisor.Constant)
      return false;
    Constant /= Divisor.Constant;
    for (Factor Each : Divisor.Factors) {
      auto *Same = find_if(Factors, [&](Factor Own) {
        return SE.getSCEV(Own.Narrow) == SE.getSCEV(Each.Narrow);
      });
      if (Same == Factors.end())
        return false;
      Factors.erase(Same);
    }
    return true;
  }
};

} // namespace

/// The number of iterations of `for (Counter = 0; Test; ++Counter)`.
static Value *tripCount(ICmpInst &Test) {
  Value *Bound = Test.getOperand(1), *Trips = nullptr;
  if (ICmpInst::isLT(Test.getPredicate()))
    return match(Bound, m_Add(m_Sub(m_Value(Trips), m_One()), m_One())) ? Trips
                                                                        : Bound;
  if (!ICmpInst::isLE(Test.getPredicate()))
    return nullptr;
  if (auto *Last = dyn_cast<ConstantInt>(Bound))
    return ConstantInt::get(Last->getContext(), Last->getValue() + 1);
  return match(Bound, m_Sub(m_Value(Trips), m_One())) ? Trips : nullptr;
}

bool offload::splitCollapsedLoop(BasicBlock *Header) {
  Function &F = *Header->getParent();
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  Loop &L = *Loops.getLoopFor(Header);
  BasicBlock *Before = L.getLoopPredecessor(), *Latch = L.getLoopLatch();
  auto *Branch = dyn_cast<BranchInst>(Header->getTerminator());
  if (!Before || !Latch || !Branch || Branch->isUnconditional() ||
      !L.contains(Branch->getSuccessor(0)))
    return false;
  auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
  auto *Counter = Test ? dyn_cast<PHINode>(Test->getOperand(0)) : nullptr;
  Value *Trips = Counter ? tripCount(*Test) : nullptr;
  if (!Trips || Counter->getParent() != Header || !L.isLoopInvariant(Trips) ||
      !match(Counter->getIncomingValueForBlock(Before), m_Zero()))
    return false;
  Value *Next = Counter->getIncomingValueForBlock(Latch);
  if (!match(Next, m_Add(m_Specific(Counter), m_One())) || !Next->hasOneUse())
    return false;

  TargetLibraryInfoImpl Facts{Triple(F.getParent()->getTargetTriple())};
  TargetLibraryInfo Library(Facts);
  AssumptionCache Assumptions(F);
  ScalarEvolution SE(F, Library, Assumptions, Dominators, Loops);
  Product Total, Outer;
  Total.multiplyBy(Trips);
  auto IsNotNegative = [&](Product::Factor Each) {
    const SCEV *Wide = SE.getSCEV(Each.Wide);
    return Each.Wide->getType() == Trips->getType() &&
           (SE.isKnownNonNegative(SE.applyLoopGuards(Wide, &L)) ||
            SE.isLoopEntryGuardedByCond(&L, CmpInst::ICMP_SGE, Wide,
                                        SE.getZero(Wide->getType())));
  };
  SmallVector<Instruction *, 2> Divisions;
  for (User *U : Counter->users())
    if (match(U, m_IDiv(m_Specific(Counter), m_Value())))
      Divisions.push_back(cast<Instruction>(U));
  if (Divisions.empty() || !all_of(Total.Factors, IsNotNegative))
    return false;
  Value *Width = Divisions[0]->getOperand(1);
  Product Inner;
  Inner.multiplyBy(Width);
  Outer = Total;
  if (bool Moved = false;
      !L.makeLoopInvariant(Width, Moved, Before->getTerminator()) ||
      !Outer.divideBy(Inner, SE))
    return false;
  BasicBlock *Exit = detachExit(L, Counter);
  if (!Exit)
    return false;

  //   Top:    for (Row = 0; Row < Rows; ++Row)
  //   Header:   for (Counter = 0; Counter < Width; ++Counter)
  BasicBlock *Start = SplitBlockPredecessors(Header, Before, "");
  IRBuilder<> B(Start->getTerminator());
  Type *T = Counter->getType();
  Value *Rows = ConstantInt::get(T, Outer.Constant);
  for (Product::Factor Each : Outer.Factors)
    Rows = B.CreateNSWMul(Each.Wide, Rows);
  BasicBlock *Top = Start->splitBasicBlock(Start->getTerminator());
  BasicBlock *Step = BasicBlock::Create(F.getContext(), "", &F);
  Top->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Top);
  PHINode *Row = B.CreatePHI(T, 2);
  B.CreateCondBr(B.CreateICmpSLT(Row, Rows), Header, Exit);
  B.SetInsertPoint(Step);
  Row->addIncoming(ConstantInt::get(T, 0), Start);
  Row->addIncoming(B.CreateNSWAdd(Row, ConstantInt::get(T, 1)), Step);
  B.CreateBr(Top)->copyMetadata(*Latch->getTerminator(), LLVMContext::MD_loop);
  Branch->setSuccessor(1, Step);

  B.SetInsertPoint(Header, Header->getFirstInsertionPt());
  SmallVector<Use *> Uses(make_pointer_range(Counter->uses()));
  Value *Whole = B.CreateNSWAdd(B.CreateNSWMul(Row, Width), Counter);
  for (Use *U : Uses)
    if (U->getUser() != Next)
      U->set(Whole);
  Branch->setCondition(B.CreateICmpSLT(Counter, Width));
  for (Instruction *Division : Divisions)
    if (Division->getOperand(1) == Width)
      Division->replaceAllUsesWith(Row);
  for (User *U : to_vector(Whole->users()))
    if (match(U, m_Sub(m_Specific(Whole),
                       m_c_Mul(m_Specific(Row), m_Specific(Width)))))
      U->replaceAllUsesWith(Counter);
  return true;
}
