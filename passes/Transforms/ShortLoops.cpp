//===- ShortLoops.cpp - Unroll short loops over fixed addresses -----------===//
//
// After unrolling, each `sum[d]` below is a scalar that can be promoted, and is
// then a reduction:
//
//   for (i = 0; i < n; ++i)
//     for (d = 0; d < 3; ++d) sum[d] += p[i][d];
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transforms.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace offload;

/// Whether unrolling L makes the access invariant, a constant or a register.
static bool becomesFixed(Instruction &I, Loop &L, Scratch &U) {
  Value *Address = getLoadStorePointerOperand(&I);
  if (!Address)
    return false;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(U.Evolution->getSCEV(Address));
  if (!Walk || Walk->getLoop() != &L)
    return false;
  const SCEV *Start = Walk->getStart();
  // In a short nest, the outer loop is unrolled next.
  if (const auto *Outer = dyn_cast<SCEVAddRecExpr>(Start);
      Outer && Outer->getLoop() != &U.root() &&
      U.Evolution->getSmallConstantTripCount(Outer->getLoop()) - 1 < 5)
    Start = Outer->getStart();
  if (!U.Evolution->isLoopInvariant(Start, &U.root()))
    return false;
  Value *Base = baseOf(Address, U);
  auto *Table = dyn_cast<GlobalVariable>(Base);
  return isa<StoreInst>(I) || isa<AllocaInst>(Base) ||
         (Table && Table->isConstant());
}

Expected<bool> offload::unrollShortLoops(Scratch &U) {
  constexpr unsigned MostTrips = 20, MostInstructions = 2000;
  bool Changed = false;
  for (Loop *L : U.Loops.getLoopsInPreorder()) {
    unsigned Trips = U.Evolution->getSmallConstantTripCount(L), Size = 0;
    bool Gains = false;
    if (L == &U.root() || !Trips || Trips > MostTrips)
      continue;
    for (BasicBlock *Block : L->blocks())
      for (Instruction &I : *Block) {
        ++Size;
        // A power of a long double constant may fold away.
        Gains = Gains || (L->isInnermost() && becomesFixed(I, *L, U)) ||
                (I.getType()->isX86_FP80Ty() && U.Loops.getLoopFor(Block) == L);
      }
    if (!Gains || Trips * Size > MostInstructions)
      continue;
    LLVMContext &C = U.function().getContext();
    L->setLoopID(makePostTransformationMetadata(
        C, L->getLoopID(), {"llvm.loop.unroll."},
        {MDNode::get(C, MDString::get(C, "llvm.loop.unroll.full"))}));
    Changed = true;
  }
  if (Changed) {
    // The user's own request must not make the outermost loop vanish.
    U.root().setLoopAlreadyUnrolled();
    U.Evolution.reset();
    U.S.Passes.unrollMarkedLoops(U.function());
  }
  return Changed;
}
