//===- WrapArounds.cpp - Compute last iteration's index again -------------===//
//
// A variable that only trails the counter carries nothing:
//
//   for (prev = n - 1, i = 0; i < n; prev = i++) d[i] = x[i] - x[prev];
//
// It becomes `i == 0 ? n - 1 : i - 1`, which the model follows exactly. So does
// a flag that is true in the first iteration only.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace offload;

namespace {

/// Builds, at the top of a loop, what a value was one iteration earlier.
class Rewinder {
public:
  Rewinder(Loop &L, Scratch &U)
      : L(L), U(U), B(L.getHeader(), L.getHeader()->getFirstInsertionPt()) {}

  bool canRewind(Value *V, unsigned Depth = 0) const;
  void replace(PHINode &Phi);

private:
  const SCEVAddRecExpr *walkOf(PHINode &Phi) const;
  Value *rewind(Value *V);

  Loop &L;
  Scratch &U;
  IRBuilder<> B;
};

} // namespace

/// Null unless the phi is a counter of this loop with a constant step.
const SCEVAddRecExpr *Rewinder::walkOf(PHINode &Phi) const {
  const auto *Walk = Phi.getType()->isIntegerTy()
                         ? dyn_cast<SCEVAddRecExpr>(U.Evolution->getSCEV(&Phi))
                         : nullptr;
  return Walk && Phi.getParent() == L.getHeader() && Walk->isAffine() &&
                 isa<SCEVConstant>(Walk->getOperand(1))
             ? Walk
             : nullptr;
}

bool Rewinder::canRewind(Value *V, unsigned Depth) const {
  constexpr unsigned MostDepth = 6;
  if (L.isLoopInvariant(V))
    return true;
  auto *I = cast<Instruction>(V);
  if (auto *Phi = dyn_cast<PHINode>(I))
    return walkOf(*Phi);
  return Depth < MostDepth && I->getType()->isIntegerTy() &&
         !I->mayReadFromMemory() && isSafeToSpeculativelyExecute(I) &&
         all_of(
             I->operands(),
             [&](Value *Operand) { return canRewind(Operand, Depth + 1); });
}

Value *Rewinder::rewind(Value *V) {
  if (L.isLoopInvariant(V))
    return V;
  if (auto *Phi = dyn_cast<PHINode>(V)) {
    const SCEVAddRecExpr *Walk = walkOf(*Phi);
    return B.CreateSub(Phi, cast<SCEVConstant>(Walk->getOperand(1))->getValue(),
                       "", /*HasNUW=*/false, Walk->hasNoSignedWrap());
  }
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand = rewind(Operand);
  return B.Insert(Copy);
}

void Rewinder::replace(PHINode &Phi) {
  BasicBlock *Latch = L.getLoopLatch();
  PHINode *Counter =
      PHINode::Create(B.getInt64Ty(), 2, "", L.getHeader()->begin());
  Counter->addIncoming(B.getInt64(0), L.getLoopPreheader());
  Counter->addIncoming(
      IRBuilder<>(Latch->getTerminator()).CreateNSWAdd(Counter, B.getInt64(1)),
      Latch);
  Value *IsFirst = B.CreateICmpSLT(Counter, B.getInt64(1));
  Phi.replaceAllUsesWith(B.CreateSelect(
      IsFirst, Phi.getIncomingValueForBlock(L.getLoopPreheader()),
      rewind(Phi.getIncomingValueForBlock(Latch))));
  Phi.eraseFromParent();
}

static bool replaceOne(Loop &L, Scratch &U) {
  for (PHINode &Phi : L.getHeader()->phis()) {
    Rewinder Back(L, U);
    // What only the code after the loop uses is a plain last value.
    bool IsRead = any_of(Phi.users(), [&](User *Use) {
      return L.contains(cast<Instruction>(Use)) && !isa<ResultCall>(Use);
    });
    if (!IsRead || Phi.getType()->isPointerTy() || Back.canRewind(&Phi) ||
        !Back.canRewind(Phi.getIncomingValueForBlock(L.getLoopLatch())))
      continue;
    U.Evolution->forgetLoop(&U.root());
    Back.replace(Phi);
    U.Evolution->forgetLoop(&U.root());
    return true;
  }
  return false;
}

Expected<bool> offload::replaceWrapArounds(Scratch &U) {
  bool Changed = false;
  for (Loop *L : U.Loops.getLoopsInPreorder())
    while (replaceOne(*L, U))
      Changed = true;
  return Changed;
}
