//===- Hoisting.cpp - Accesses that the host makes for a nest -------------===//

#include "Scratch/Hoisting.h"
#include "Scratch/Addresses.h"
#include "Scratch/Placeholders.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

Place::Place(Value *Address, int64_t Size, const DataLayout &Layout)
    : Size(Size) {
  Pointer = GetPointerBaseWithConstantOffset(Address, Offset, Layout);
}

Place::Place(Instruction &Access, const DataLayout &Layout)
    : Place(getLoadStorePointerOperand(&Access),
            Layout.getTypeStoreSize(getLoadStoreType(&Access)), Layout) {}

/// How far a store can be from its base: to the end of the struct's first
/// member, if that is the array that it indexes.
static int64_t reachOf(Value *Address, Value *Base, const DataLayout &Layout) {
  auto *Step = dyn_cast<GEPOperator>(Address);
  while (Step && Step->getPointerOperand() != Base)
    Step = dyn_cast<GEPOperator>(Step->getPointerOperand());
  if (Step && Step->getSourceElementType()->isArrayTy() &&
      Step->getNumIndices() > 1)
    if (auto *First = dyn_cast<Constant>(Step->getOperand(1));
        First && First->isNullValue())
      return Layout.getTypeAllocSize(Step->getSourceElementType());
  return INT64_MAX;
}

VisibleWrites::VisibleWrites(const Scratch &U) : U(U) {
  for (Instruction *I : U.body()) {
    auto *Block = dyn_cast<MemIntrinsic>(I);
    if (!Block && !isa<StoreInst>(I))
      continue;
    Value *Address = Block ? Block->getDest() : getPointerOperand(I);
    if (!Block && U.isInvariant(Address)) {
      Fixed.emplace_back(*I, U.layout());
      continue;
    }
    Value *Base = baseOf(Address, U);
    Reach[Base] = std::max(Reach[Base], reachOf(Address, Base, U.layout()));
  }
}

bool VisibleWrites::maySweep(Value *Address, const Place &P) const {
  Value *Base = baseOf(Address, U);
  auto Known = Reach.find(Base);
  return Known != Reach.end() &&
         (P.Pointer != Base || P.Offset < Known->second);
}

void offload::requireApart(Scratch &U, Value *Input, Value *Output) {
  IRBuilder<> B(U.prologue().getTerminator());
  if (U.isInvariant(Output) && !isPrivate(Output))
    RequireCall::create(B, B.CreateICmpNE(Input, Output), RequireKind::Apart);
}

bool offload::fitsInWord(Type *T) {
  return T->isPointerTy() || T->isFloatTy() || T->isDoubleTy() ||
         (T->isIntegerTy() && T->getIntegerBitWidth() <= 64);
}

/// Whether the place is in a variable that is too small to have a page of its
/// own, which the program could protect.
static bool isInSmallVariable(const Place &P, const Scratch &U) {
  constexpr uint64_t PageBytes = 4096;
  Place Outside(U.inCaller(P.Pointer), P.Size, U.layout());
  int64_t Offset = P.Offset + Outside.Offset;
  bool MayBeNull = false, MayBeFreed = false;
  uint64_t Bytes = Outside.Pointer->getPointerDereferenceableBytes(
      U.layout(), MayBeNull, MayBeFreed);
  return isa<AllocaInst, GlobalVariable>(Outside.Pointer) && !MayBeNull &&
         Bytes < PageBytes && Offset >= 0 && uint64_t(Offset + P.Size) <= Bytes;
}

static bool dependsOnLoad(Value *Address) {
  SetVector<Value *> Seen;
  Seen.insert(Address);
  for (size_t Next = 0; Next < Seen.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Seen[Next]))
      Seen.insert(I->op_begin(), I->op_end());
  return any_of(Seen, IsaPred<LoadInst>);
}

/// Finds out whether the serial code is sure to make the access.
static Readable readability(Instruction &For, const Place &P, Scratch &U) {
  Loop &Root = U.root();
  auto Follows = [&](const Instruction &I) {
    return I.getParent() == For.getParent()
               ? !I.comesBefore(&For)
               : U.Dominators.dominates(For.getParent(), I.getParent());
  };
  if (U.Speculated.SkipsTests ||
      !Follows(*Root.getLoopLatch()->getTerminator()))
    return Readable::Maybe;
  // An earlier store might change the pointer that leads here. The overlap test
  // would see that, but too late.
  bool IsIndirect = dependsOnLoad(P.Pointer);
  Readable Result = Readable::Always;
  for (BasicBlock *Block : Root.blocks())
    for (Instruction &I : *Block) {
      if (Follows(I))
        break;
      bool Leaves = I.isTerminator() && Root.isLoopExiting(Block);
      if (Leaves && Block == Root.getHeader())
        Result = Readable::IfEntered;
      else if (Leaves || isa<CheckCall>(I) ||
               (IsIndirect && isa<StoreInst, MemIntrinsic>(I)))
        return Readable::Maybe;
    }
  return Result;
}

Value *offload::hoistLoad(Scratch &U, Type *T, Value *Address, Instruction *For,
                          bool IsWritten) {
  IRBuilder<> B(U.prologue().getTerminator());
  uint64_t Bytes = U.layout().getTypeStoreSize(T);
  Place P(Address, Bytes, U.layout());
  Readable When = isInSmallVariable(P, U) ? Readable::Always
                  : For                   ? readability(*For, P, U)
                                          : Readable::Maybe;
  HoistedAccessCall::create(B, Address, Bytes, IsWritten, When);
  return B.CreateAlignedLoad(T, Address, Align(1));
}
