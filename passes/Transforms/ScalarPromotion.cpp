//===- ScalarPromotion.cpp - Keep written scalars in registers ------------===//
//
// A variable in memory that the nest assigns becomes a phi. The host reads its
// first value and stores its last:
//
//   for (i = 0; i < n; ++i) this->total += x[i];
//   ->  t = this->total;  for (...) t += x[i];  this->total = t;
//
//===----------------------------------------------------------------------===//

#include "Scratch/Hoisting.h"
#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace offload;

Expected<bool> offload::promoteScalars(Scratch &U) {
  VisibleWrites Written(U);
  MapVector<std::pair<Value *, int64_t>, SmallVector<Instruction *>> ByPlace;
  SmallVector<Place> Places;
  SmallPtrSet<Value *, 8> Indexed;
  for (Instruction *I : U.body()) {
    Value *Address = getLoadStorePointerOperand(I);
    if (!Address || isPrivate(baseOf(Address, U)))
      continue;
    if (!U.isInvariant(Address)) {
      Indexed.insert(baseOf(Address, U));
      continue;
    }
    Places.emplace_back(*I, U.layout());
    ByPlace[{Places.back().Pointer, Places.back().Offset}].push_back(I);
  }

  bool Changed = false;
  for (auto &[Key, Accesses] : ByPlace) {
    auto *Store = find_if(Accesses, IsaPred<StoreInst>);
    if (Store == Accesses.end())
      continue;
    Value *Address = getPointerOperand(*Store);
    // A load knows the type better than a store that came from a memcpy.
    auto *Load = find_if(Accesses, IsaPred<LoadInst>);
    Type *T = getLoadStoreType(Load != Accesses.end() ? *Load : *Store);
    Place P(**Store, U.layout());
    // A small local array that is filled and then indexed is better made
    // private.
    bool IsTable = Indexed.contains(P.Pointer) &&
                   isa<AllocaInst, GlobalVariable>(U.inCaller(P.Pointer));
    if (!fitsInWord(T) || IsTable || Written.maySweep(Address, P) ||
        any_of(
            Accesses,
            [](Instruction *I) { return I->isVolatile() || I->isAtomic(); }) ||
        any_of(Places, [&](const Place &Other) {
          return Other.overlaps(P) &&
                 (Other.Offset != P.Offset || Other.Size != P.Size);
        }))
      continue;

    IRBuilder<> B(&U.prologue(), U.prologue().begin());
    Value *Slot = B.CreateAlloca(T);
    Value *Initial = hoistLoad(U, T, Address, Accesses[0], /*IsWritten=*/true);
    cast<Instruction>(Initial)->setDebugLoc((*Store)->getDebugLoc());
    B.SetInsertPoint(U.prologue().getTerminator());
    B.CreateStore(Initial, Slot);
    BasicBlock *Header = U.root().getHeader();
    B.SetInsertPoint(Header, Header->getFirstInsertionPt());
    B.SetCurrentDebugLocation((*Store)->getDebugLoc());
    ResultCall::create(B, Address, /*IsPromoted=*/true, B.CreateLoad(T, Slot));
    for (Instruction *I : Accesses)
      I->setOperand(isa<StoreInst>(I) ? 1 : 0, Slot);
    Changed = true;
  }
  return Changed;
}
