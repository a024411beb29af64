//===- StoredExtremes.cpp - Name minima and maxima that are stored --------===//
//
// `m[k] = x < m[k] ? x : m[k]` becomes `m[k] = min(m[k], x)`: one associative
// update, which threads can make on copies of the array or atomically.
//
//===----------------------------------------------------------------------===//

#include "Support/Compat.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace offload;

Expected<bool> offload::nameStoredExtremes(Scratch &U) {
  bool Changed = false;
  for (Instruction *I : U.body()) {
    auto *Choice =
        isa<StoreInst>(I) ? dyn_cast<SelectInst>(I->getOperand(0)) : nullptr;
    if (!Choice || !Choice->getType()->isIntegerTy() || !Choice->hasOneUse())
      continue;
    Value *Left = nullptr, *Right = nullptr;
    SelectPatternFlavor Kind = matchSelectPattern(Choice, Left, Right).Flavor;
    if (!SelectPatternResult::isMinOrMax(Kind) ||
        (getPointerOperand(Left) != I->getOperand(1) &&
         getPointerOperand(Right) != I->getOperand(1)))
      continue;
    I->setOperand(0, IRBuilder<>(I).CreateBinaryIntrinsic(
                         getMinMaxIntrinsic(Kind), Left, Right));
    Changed = true;
  }
  return Changed;
}
