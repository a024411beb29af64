//===- EqualRows.cpp - Assume that nested vectors are rectangular ---------===//
//
// The inner bound below is loaded anew for each row, so the model could not
// tell which elements are written:
//
//   for (i = 0; i < n; ++i)
//     for (j = 0; j < a[i].size(); ++j) a[i][j] = ...;
//
// The first row's length replaces it, and a CheckCall compares each row's.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Hoisting.h"
#include "Scratch/Placeholders.h"
#include "Support/Compat.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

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

Expected<bool> offload::assumeEqualRows(Scratch &U) {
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
    for (User *Integer : End->users())
      for (User *Size : Integer->users())
        if (match(Size, m_Sub(m_PtrToInt(m_Specific(End)),
                              m_PtrToInt(m_Specific(Row)))) &&
            Size->getType() == Word)
          Size->replaceAllUsesWith(Length);
    Value *Expected = B.CreateInBoundsPtrAdd(Row, Length);
    End->replaceAllUsesWith(Expected);
    B.SetInsertPoint(End->getNextNode());
    CheckCall::create(B, B.CreateICmpEQ(End, Expected), CheckKind::Ragged);
    Changed = true;
  }
  return Changed;
}
