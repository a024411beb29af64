//===- Growth.cpp - Assume that containers have room ----------------------===//
//
// `push_back` stores at the end pointer and advances it, unless that has
// reached the capacity:
//
//   if (finish != end_of_storage) *finish++ = x;
//   else { allocate a larger block, move, free the old one }
//
// The second arm becomes a CheckCall. What is left is `out[count++] = x`: a
// plain store, or a scan if it is under a condition. A vector that was not
// reserved long enough fails the check, and the serial loop makes it grow.
//
//===----------------------------------------------------------------------===//

#include "Region/KnownCalls.h"
#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

static bool reallocates(ArrayRef<BasicBlock *> Arm) {
  bool Allocates = false, Frees = false;
  for (BasicBlock *Block : Arm)
    for (Instruction &I : *Block)
      if (auto *Call = dyn_cast<CallInst>(&I)) {
        CallKind Kind = classifyCall(*Call);
        Allocates |= Kind == CallKind::Allocate || Kind == CallKind::Reallocate;
        Frees |= Kind == CallKind::Deallocate || Kind == CallKind::Reallocate;
      }
  return Allocates && Frees;
}

/// Whether the container starts empty inside the nest, so that it must grow.
static bool startsEmpty(Value *Limit, ArrayRef<BasicBlock *> Arm) {
  SmallVector<const Value *> Blocks;
  getUnderlyingObjects(Limit, Blocks, nullptr, /*MaxLookup=*/0);
  return all_of(Blocks, [&](const Value *Block) {
    const auto *I = dyn_cast<Instruction>(Block);
    return isa<ConstantPointerNull>(Block) ||
           (I && is_contained(Arm, I->getParent()));
  });
}

Expected<bool> offload::assumeNoGrowth(Scratch &U) {
  IRBuilder<> B(U.function().getContext());
  bool Changed = false;
  for (BasicBlock *Block : U.blocks()) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    auto *Test = Branch->isConditional()
                     ? dyn_cast<ICmpInst>(Branch->getCondition())
                     : nullptr;
    if (!Test || !Test->isEquality() ||
        any_of(Test->operands(), IsaPred<Constant>) ||
        U.Loops.getLoopFor(Block)->isLoopExiting(Block))
      continue;
    unsigned Full = Test->getPredicate() == CmpInst::ICMP_NE;
    SmallVector<BasicBlock *> Arm = armOf(*Branch, Full, U.Dominators);
    if (!reallocates(Arm) || (Test->getOperand(1)->getType()->isPointerTy() &&
                              startsEmpty(Test->getOperand(1), Arm)))
      continue;
    CheckCall::create(B, straighten(*Branch, Full, B), CheckKind::Assumed);
    Changed = U.Speculated.HasRarePaths = true;
  }
  return Changed;
}
