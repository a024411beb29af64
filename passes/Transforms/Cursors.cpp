//===- Cursors.cpp - A scan for each class --------------------------------===//
//
// The last pass of a counting sort, and the transposition of a sparse matrix,
// hand out the next free slot of a class:
//
//   for (i = 0; i < n; ++i) out[cursor[key[i]]++] = i;
//
// That is a scan whose running values are an array. Each thread takes a run of
// consecutive iterations and first counts its steps in a copy of the array. The
// copies are then replaced by what precedes each thread, and the runs repeat.
//
// This fills in Recurrences::Cursors.
//
//===----------------------------------------------------------------------===//

#include "Scratch/ForwardSlice.h"
#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

/// Whether the second block follows the first without any branch.
static bool runTogether(BasicBlock *First, BasicBlock *Second) {
  while (Second && Second != First) {
    Second = Second->getSinglePredecessor();
    if (Second && !Second->getSingleSuccessor())
      return false;
  }
  return Second;
}

/// Whether the two add something to an element that the data selects. If the
/// element also follows the counter, iterations hardly share it.
static bool advances(Instruction &Load, Instruction &Store, Scratch &U) {
  if (!isa<LoadInst>(Load) || !isa<StoreInst>(Store) ||
      !runTogether(Load.getParent(), Store.getParent()) ||
      accessOffset(Load) != accessOffset(Store) ||
      !match(Store.getOperand(0),
             m_CombineOr(m_c_Add(m_Specific(&Load), m_Value()),
                         m_Sub(m_Specific(&Load), m_Value()))))
    return false;
  uint64_t Bits = Load.getType()->getIntegerBitWidth();
  ValueSources Class(accessOffset(Load), U.root(), U);
  return (Bits == 32 || Bits == 64) &&
         U.Evolution->getMinTrailingZeros(
             U.Evolution->getSCEV(accessOffset(Load))) >= Log2_64(Bits / 8) &&
         getLoadStoreAlignment(&Load) >= Bits / 8 &&
         !U.isInvariant(accessOffset(Load)) &&
         (Class.Loads.empty()
              ? !isa<SCEVAddRecExpr>(U.Evolution->getSCEV(accessOffset(Load)))
              : !Class.HasOuterPhi);
}

/// The first pass knows no running value, so no step may depend on one, and no
/// loop may wait for one.
static bool canBeCounted(ArrayRef<Instruction *> Updates,
                         ArrayRef<ForwardSlice> Effects, Scratch &U) {
  auto IsAffected = [&](Value *V) {
    return any_of(Effects,
                  [&](const ForwardSlice &E) { return E.All.contains(V); }) ||
           U.Carried.FromScan.contains(V);
  };
  for (Reduction &F : U.Carried.Reductions) {
    ForwardSlice Other(F.Phis, U.root(), U);
    if (F.IsScan &&
        (any_of(Updates, [&](Value *I) { return Other.All.contains(I); }) ||
         any_of(F.Phis, [&](PHINode *Phi) {
           Value *Next = Phi->getIncomingValueForBlock(U.root().getLoopLatch());
           return any_of(Effects, [&](const ForwardSlice &E) {
             return E.All.contains(Next);
           });
         })))
      return false;
  }
  for (Instruction *I : Updates) {
    if (IsAffected(accessOffset(*I)) ||
        any_of(Effects,
               [&](const ForwardSlice &E) { return E.Controlled.contains(I); }))
      return false;
    if (isa<StoreInst>(I) &&
        count_if(cast<User>(I->getOperand(0))->operands(), IsAffected) != 1)
      return false;
  }
  return none_of(U.blocks(), [&](BasicBlock *Block) {
    return U.Loops.getLoopFor(Block)->isLoopExiting(Block) &&
           any_of(Effects, [&](const ForwardSlice &E) {
             return E.Data.contains(Block->getTerminator());
           });
  });
}

Expected<bool> offload::findCursors(Scratch &U) {
  if (U.MayCarry)
    return false;
  MapVector<Value *, SmallVector<Instruction *, 2>> ByBase;
  for (Instruction *I : U.body())
    if (isa<LoadInst, StoreInst>(I) && U.isInvariant(accessBase(*I)) &&
        !isPrivate(accessBase(*I)))
      ByBase[accessBase(*I)].push_back(I);

  SmallVector<Instruction *> Updates;
  SmallVector<ForwardSlice, 1> Effects;
  for (auto &[Base, Accesses] : ByBase) {
    bool IsCursor = Accesses.size() % 2 == 0, IsUsed = false;
    for (size_t At = 0; IsCursor && At < Accesses.size(); At += 2) {
      Instruction &Load = *Accesses[At], &Store = *Accesses[At + 1];
      IsCursor =
          advances(Load, Store, U) && Load.getType() == Accesses[0]->getType();
      IsUsed |=
          IsCursor && !(Load.hasOneUse() && Store.getOperand(0)->hasOneUse());
    }
    if (!IsCursor || !IsUsed)
      continue;
    append_range(Updates, Accesses);
    for (size_t At = 0; At < Accesses.size(); At += 2)
      Effects.emplace_back(*cast<LoadInst>(Accesses[At]), U.root(), U);
  }
  if (Updates.empty() || !canBeCounted(Updates, Effects, U))
    return false;

  Recurrences &Carried = U.Carried;
  Carried.Cursors.insert(Updates.begin(), Updates.end());
  for (ForwardSlice &Effect : Effects)
    Carried.FromScan.insert(Effect.Data.begin(), Effect.Data.end());
  // A scan that never moves stands for them among the reductions, and gets the
  // loop its two passes.
  BasicBlock *Header = U.root().getHeader();
  IRBuilder<> B(Header, Header->begin());
  PHINode *Idle = B.CreatePHI(B.getInt32Ty(), 2);
  Idle->addIncoming(B.getInt32(0), &U.prologue());
  Idle->addIncoming(Idle, U.root().getLoopLatch());
  Carried.Reductions.push_back({ReductionOp::Add, {}, {Idle}, /*IsScan=*/true});
  return true;
}
