//===- RepeatedLoads.cpp - Load an element once ---------------------------===//
//
// LLVM must load again after any store, which might have changed the element.
// The model would then see two unrelated subscripts here, and no single update:
//
//   out[i] = cursor[key[i]];  cursor[key[i]] += size[i];
//
// A store to another array cannot change it, or the overlap test would fail.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Hoisting.h"
#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include <set>

using namespace llvm;
using namespace offload;

static bool isSubscript(Value &V, unsigned Depth = 0) {
  return Depth < 4 && any_of(
                          V.users(),
                          [&](User *Use) {
                            return isa<GetElementPtrInst>(Use) ||
                                   (isa<CastInst, BinaryOperator>(Use) &&
                                    isSubscript(*Use, Depth + 1));
                          });
}

Expected<bool> offload::reuseLoads(Scratch &U) {
  SmallVector<Instruction *> Body = U.body();
  // The base of each store, with its position in the body.
  SmallVector<std::pair<size_t, Value *>> Stores;
  SmallPtrSet<Value *, 8> Written;
  for (auto [Position, I] : enumerate(Body)) {
    Value *Base = isa<StoreInst>(I) ? baseOf(getPointerOperand(I), U) : nullptr;
    // A store through an unknown pointer, or a call, might reach any array.
    if (Base ? !U.isInvariant(Base)
             : I->mayWriteToMemory() && !isa<PlaceholderCall>(I) &&
                   !I->isLifetimeStartOrEnd())
      return false;
    if (Base) {
      Written.insert(Base);
      Stores.push_back({Position, Base});
    }
  }

  DenseMap<Value *, size_t> Latest; // The position of each address's load.
  std::set<std::pair<Value *, Value *>> Required;
  bool Changed = false;
  for (auto [Position, I] : enumerate(Body)) {
    auto *Load = dyn_cast<LoadInst>(I);
    if (!Load || !Load->isSimple() || !Load->getType()->isIntegerTy())
      continue;
    Value *Address = Load->getPointerOperand(), *Base = baseOf(Address, U);
    // Elsewhere it would only tie statements together.
    bool Matters = Written.contains(Base)
                       ? !ValueSources(Address, U.root(), U).Loads.empty()
                       : isSubscript(*Load);
    if (!U.isInvariant(Base) || isPrivate(Base) || !Matters)
      continue;
    size_t &Earlier = Latest.try_emplace(Address, Position).first->second;
    Instruction *Same = Body[Earlier];
    SmallVector<Value *> Between;
    for (auto [At, Output] : Stores)
      if (At > Earlier && At < Position)
        Between.push_back(Output);
    if (Same == Load || Same->getType() != Load->getType() ||
        !U.Dominators.dominates(Same, Load) || is_contained(Between, Base) ||
        U.Loops.getLoopFor(Same->getParent()) !=
            U.Loops.getLoopFor(Load->getParent())) {
      Earlier = Position;
      continue;
    }
    for (Value *Output : Between)
      if (!Written.contains(Base) && Required.insert({Base, Output}).second)
        requireApart(U, Base, Output);
    Load->replaceAllUsesWith(Same);
    Changed = true;
  }
  return Changed;
}
