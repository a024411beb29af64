//===- PreviousElements.cpp - Load last iteration's element again ---------===//
//
// A variable that holds the element before the current one carries nothing:
//
//   for (i = 0; i < n; ++i) { if (x[i] != last) out[k++] = x[i]; last = x[i]; }
//
// Iterations load `x[i - 1]` instead, and the phi remains only for its last
// value. `if (x[i] != last) last = x[i]`, as std::unique_copy has it, is the
// same.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Hoisting.h"
#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

/// For a next value that is the old one only where that equals a load: the
/// load.
static Value *skipEqualChoice(PHINode &Phi, Value *Next) {
  auto *Choice = dyn_cast<Instruction>(Next);
  Value *Condition = nullptr, *Other = nullptr;
  bool KeepsIfTrue = false;
  if (auto *Select = dyn_cast<SelectInst>(Next)) {
    Condition = Select->getCondition();
    KeepsIfTrue = Select->getTrueValue() == &Phi;
    Other = Select->getOperand(KeepsIfTrue ? 2 : 1);
  } else if (auto *Join = dyn_cast<PHINode>(Next);
             Join && Join->getNumOperands() == 2) {
    unsigned Keeps = Join->getIncomingValue(1) == &Phi;
    auto *Branch =
        cast<BranchInst>(Join->getIncomingBlock(Keeps)->getTerminator());
    if (Branch->isUnconditional())
      return Next;
    Condition = Branch->getCondition();
    KeepsIfTrue = Branch->getSuccessor(0) == Join->getParent();
    Other = Join->getIncomingValue(1 - Keeps);
  }
  auto *Test = dyn_cast_or_null<CmpInst>(Condition);
  if (!Test || !is_contained(Choice->operands(), &Phi) || Other == &Phi ||
      !is_contained(Test->operands(), &Phi) ||
      !is_contained(Test->operands(), Other))
    return Next;
  CmpInst::Predicate Keeps =
      KeepsIfTrue ? Test->getPredicate() : Test->getInversePredicate();
  // Equal floats may differ in the sign of zero, which no comparison sees.
  bool IsSame = Keeps == CmpInst::ICMP_EQ ||
                (Keeps == CmpInst::FCMP_OEQ && Choice->hasOneUse() &&
                 all_of(Phi.users(), [&](User *Use) {
                   return Use == Choice || isa<FCmpInst>(Use);
                 }));
  return IsSame ? Other : Next;
}

static bool reload(PHINode &Phi, Scratch &U) {
  Loop &Root = U.root();
  BasicBlock *Header = Root.getHeader(), *Latch = Root.getLoopLatch();
  auto *Load = dyn_cast<LoadInst>(
      skipEqualChoice(Phi, Phi.getIncomingValueForBlock(Latch)));
  if (!Load || !Load->isSimple() || Phi.getType()->isPointerTy() ||
      U.Loops.getLoopFor(Load->getParent()) != &Root)
    return false;
  Value *Address = Load->getPointerOperand(), *Base = baseOf(Address, U);
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(U.Evolution->getSCEV(Address));
  const auto *Step = Walk && Walk->isAffine()
                         ? dyn_cast<SCEVConstant>(Walk->getOperand(1))
                         : nullptr;
  // The old value must not be wanted before this iteration's address is known.
  SmallVector<Use *> Uses;
  for (Use &Each : Phi.uses())
    if (!isa<ResultCall>(Each.getUser()))
      Uses.push_back(&Each);
  if (!Step || Walk->getLoop() != &Root || Uses.empty() ||
      !U.isInvariant(Base) || isPrivate(Base) ||
      any_of(U.body(), [&](Instruction *I) {
        return isa<StoreInst>(I) &&
               (baseOf(getPointerOperand(I), U) == Base ||
                !U.isInvariant(baseOf(getPointerOperand(I), U)));
      }))
    return false;
  BasicBlock *Home = cast<Instruction>(Address)->getParent();
  Instruction *At = Home == Load->getParent() && !isa<PHINode>(Address)
                        ? cast<Instruction>(Address)->getNextNode()
                        : &*Load->getParent()->getFirstInsertionPt();
  if (At->getParent() == Header || !all_of(Uses, [&](Use *Each) {
        return Each->getUser() == At || U.Dominators.dominates(At, *Each);
      }))
    return false;

  IRBuilder<> B(Header, Header->begin());
  PHINode *Counter = B.CreatePHI(B.getInt64Ty(), 2);
  Counter->addIncoming(B.getInt64(0), &U.prologue());
  B.SetInsertPoint(Latch->getTerminator());
  Counter->addIncoming(B.CreateNSWAdd(Counter, B.getInt64(1)), Latch);
  Phi.setIncomingValueForBlock(Latch, Load);

  BasicBlock *Before = At->getParent();
  B.SetInsertPoint(At);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateICmpSGT(Counter, B.getInt64(0)), At->getIterator(), false));
  B.SetCurrentDebugLocation(Load->getDebugLoc());
  int64_t Bytes = Step->getAPInt().getSExtValue();
  LoadInst *Previous = B.CreateAlignedLoad(
      Phi.getType(), B.CreateInBoundsPtrAdd(Address, B.getInt64(-Bytes)),
      Load->getAlign());
  B.SetInsertPoint(At);
  PHINode *Old = B.CreatePHI(Phi.getType(), 2);
  Old->addIncoming(Phi.getIncomingValueForBlock(&U.prologue()), Before);
  Old->addIncoming(Previous, Previous->getParent());
  for (Use *Each : Uses)
    if (Each->get() == &Phi)
      Each->set(Old);
  U.refresh();
  return true;
}

Expected<bool> offload::reloadPreviousElements(Scratch &U) {
  bool Changed = false;
  for (PHINode *Phi :
       to_vector(make_pointer_range(U.root().getHeader()->phis())))
    Changed |= reload(*Phi, U);
  return Changed;
}
