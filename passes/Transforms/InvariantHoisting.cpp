//===- InvariantHoisting.cpp - Move what is invariant out of the nest -----===//
//
// A hoisted access is memory at an address that is the same in every iteration,
// such as `v.size()` or `this->total`. The host reads it before the launch, and
// stores it afterwards. That is right unless the nest reaches it another way,
// which the runtime's overlap test rules out.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

namespace {

/// Bytes [Offset, Offset + Size) from a pointer.
struct Place {
  Value *Pointer;
  int64_t Offset;
  int64_t Size;

  Place(Value *Address, int64_t Size, const DataLayout &Layout) : Size(Size) {
    Pointer = GetPointerBaseWithConstantOffset(Address, Offset, Layout);
  }
  Place(Instruction &Access, const DataLayout &Layout)
      : Place(getLoadStorePointerOperand(&Access),
              Layout.getTypeStoreSize(getLoadStoreType(&Access)), Layout) {}

  bool overlaps(const Place &Other) const {
    return Pointer == Other.Pointer && Offset < Other.Offset + Other.Size &&
           Other.Offset < Offset + Size;
  }
};

/// What the nest writes, as far as the source shows.
class Writes {
public:
  explicit Writes(const Scratch &U);

  /// Whether a subscripted store seems to reach the place.
  bool sweep(Value *Address, const Place &P) const;
  bool hit(const Place &P) const {
    return any_of(Fixed, [&](const Place &W) { return W.overlaps(P); });
  }

private:
  const Scratch &U;
  SmallVector<Place> Fixed;
  DenseMap<Value *, int64_t> Reach; ///< From each base, in bytes.
};

} // namespace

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

Writes::Writes(const Scratch &U) : U(U) {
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

bool Writes::sweep(Value *Address, const Place &P) const {
  Value *Base = baseOf(Address, U);
  auto Known = Reach.find(Base);
  return Known != Reach.end() &&
         (P.Pointer != Base || P.Offset < Known->second);
}

static bool isPrivate(Value *Base) {
  return isa<AllocaInst>(Base) || isa<TemporaryCall>(Base);
}

static bool fitsInWord(Type *T) {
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

static Value *loadInPrologue(Scratch &U, Type *T, Value *Address,
                             Instruction *For, bool Written) {
  IRBuilder<> B(U.prologue().getTerminator());
  uint64_t Bytes = U.layout().getTypeStoreSize(T);
  Place P(Address, Bytes, U.layout());
  Readable When = isInSmallVariable(P, U) ? Readable::Always
                  : For                   ? readability(*For, P, U)
                                          : Readable::Maybe;
  HoistedAccessCall::create(B, Address, Bytes, Written, When);
  return B.CreateAlignedLoad(T, Address, Align(1));
}

Value *offload::hoistLoad(Scratch &U, Type *T, Value *Address,
                          Instruction *For) {
  return loadInPrologue(U, T, Address, For, /*Written=*/false);
}

static bool hasInvariantOperands(Instruction &I, const Scratch &U) {
  return fitsInWord(I.getType()) &&
         all_of(I.operands(), [&](Value *V) { return U.isInvariant(V); });
}

static bool hoistArithmetic(Scratch &U) {
  bool Changed = false;
  for (Instruction *I : U.body()) {
    if (isa<PHINode, AllocaInst, LoadInst>(I) || !hasInvariantOperands(*I, U))
      continue;
    bool IsSafe = isSafeToSpeculativelyExecute(I);
    // What is computed from a private address stays with its accesses.
    if ((!IsSafe && !I->isIntDivRem()) || any_of(I->operands(), [&](Value *V) {
          return V->getType()->isPointerTy() && isPrivate(baseOf(V, U));
        }))
      continue;
    I->moveBefore(U.prologue(), U.prologue().getTerminator()->getIterator());
    I->dropUBImplyingAttrsAndMetadata();
    if (!IsSafe)
      makeDivisionSafe(*I);
    Changed = true;
  }
  return Changed;
}

static bool hoistLoads(Scratch &U) {
  Writes Written(U);
  SmallVector<Instruction *> Body = U.body();
  // With `a[k][j]` and `a[i][j]`, row k stays a row of the same table.
  SmallPtrSet<Value *, 4> Tables;
  for (Instruction *I : Body)
    if (auto *Load = dyn_cast<LoadInst>(I);
        Load && Load->getType()->isPointerTy() &&
        !U.Evolution->isLoopInvariant(
            U.Evolution->getSCEV(Load->getPointerOperand()), &U.root()))
      if (Value *Base = baseOf(Load->getPointerOperand(), U);
          U.isInvariant(Base))
        Tables.insert(Base);

  // A load whose address comes from one of these waits for the next round. In
  // `v[k] += x[i]`, the store to v[k] has a fixed place only once v's pointer
  // has been hoisted.
  erase_if(Body, [&](Instruction *I) {
    return !isa<LoadInst>(I) || !hasInvariantOperands(*I, U);
  });
  bool Changed = false;
  for (Instruction *I : Body) {
    auto *Load = cast<LoadInst>(I);
    Value *Address = Load->getPointerOperand(), *Base = baseOf(Address, U);
    Place P(*Load, U.layout());
    if (!Load->isSimple() || isPrivate(Base) || Written.hit(P) ||
        Written.sweep(Address, P) ||
        (Load->getType()->isPointerTy() && Tables.contains(Base)))
      continue;
    Value *HoistedAccess = hoistLoad(U, Load->getType(), Address, Load);
    cast<Instruction>(HoistedAccess)->setDebugLoc(Load->getDebugLoc());
    Load->replaceAllUsesWith(HoistedAccess);
    Load->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

bool offload::hoistInvariants(Scratch &U) {
  bool Changed = hoistArithmetic(U);
  if (!hoistLoads(U))
    return Changed;
  hoistArithmetic(U);
  return true;
}

bool offload::promoteScalars(Scratch &U) {
  Writes Written(U);
  MapVector<std::pair<Value *, int64_t>, SmallVector<Instruction *>>
      HoistedAccesses;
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
    HoistedAccesses[{Places.back().Pointer, Places.back().Offset}].push_back(I);
  }

  bool Changed = false;
  for (auto &[Key, Accesses] : HoistedAccesses) {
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
    if (!fitsInWord(T) || IsTable || Written.sweep(Address, P) ||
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
    Value *Initial =
        loadInPrologue(U, T, Address, Accesses[0], /*Written=*/true);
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
