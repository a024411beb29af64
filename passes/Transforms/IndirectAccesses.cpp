//===- IndirectAccesses.cpp - Give each access one base -------------------===//
//
// A kernel reaches memory through an array, so each access must name one. This
// handles the addresses that do not, by testing at run time which it is.
//
// A pointer that is chosen among known objects carries a tag:
//
//   p = c ? a : b;  p[i] = 0;
//   ->  if (tag == 0) a[i] = 0; else b[i] = 0;
//
// A pointer that went through an iteration's own memory is compared with the
// objects that it may point into.
//
// A pointer that was loaded from anywhere else, as in `at = at->next`, may be
// read through. Its address is then an offset from zero into an array that only
// the runtime's window bounds. The overlap test covers that window, so no store
// of the nest reaches what was read.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Support/Refusal.h"
#include "Transforms/ReferenceCounts.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include <map>

using namespace llvm;
using namespace offload;

namespace {

/// Invariant bases, private objects, and the loads from shared memory whose
/// results may point anywhere.
using Origins = SmallSetVector<Value *, 4>;

/// One of the ways in which an access is made.
struct Arm {
  Value *When; ///< Null for the last arm, if it needs no test.
  Value *Address;
};

class AccessResolver {
public:
  explicit AccessResolver(Scratch &U) : U(U), B(U.function().getContext()) {}
  Expected<bool> run();

private:
  bool hasOneBase(Instruction &Access);
  bool walksRaggedRow(Instruction &Access);
  void findOrigins();
  Origins originsOf(Value *V);
  Value *mirror(Value *Pointer, DenseMap<Value *, Value *> &Done, Type *T,
                function_ref<Value *(Value *)> OfLeaf);
  SmallVector<Arm> armsByTag(Value *Pointer, const Origins &Leaves);
  SmallVector<Arm> armsByAddress(Instruction &Access);
  void addHeapArms(Instruction &Access, Value *Source,
                   SmallVectorImpl<Arm> &Arms);
  Value *at(Value *Base, Value *Offset, Instruction &Access);
  Value *distance(Value *Pointer, Value *Base);
  void findPivots();
  Value *isOnStack(Value *Address);
  Value *reachOf(Value *Base);
  void split(Instruction &Access, ArrayRef<Arm> Arms);

  Scratch &U;
  IRBuilder<> B;
  DenseMap<Value *, Origins> PointsTo;
  DenseMap<Value *, Origins> Contents; ///< Of each private object.
  SetVector<Value *> Tagged;           ///< A leaf's tag is its position here.
  DenseMap<Value *, Value *> Tags;
  std::map<Value *, DenseMap<Value *, Value *>> Rebased;
  SetVector<Value *> Sources; ///< Loads whose results have been followed.
  DenseMap<Value *, Value *> Reaches;
  Value *StackStart = nullptr;
  SmallVector<Value *, 2> Pivots; ///< In ascending order.
  std::map<std::pair<size_t, size_t>, Value *> Heaps;
};

} // namespace

/// The pointers among which this one is chosen, without offsets and nulls.
/// Empty if the choice passes from one iteration to the next.
static Origins leavesOf(Value *Pointer, Scratch &U) {
  Origins Leaves;
  SetVector<Value *> Seen;
  Seen.insert(stripOffsets(Pointer, U));
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    Value *V = Seen[Next];
    if (!isa<PHINode, SelectInst>(V) || U.isInvariant(V)) {
      if (!isa<ConstantData>(V))
        Leaves.insert(V);
    } else if (isa<PHINode>(V) &&
               cast<PHINode>(V)->getParent() == U.root().getHeader()) {
      Value *Base = baseOf(V, U);
      if (!U.isInvariant(Base))
        return {};
      Leaves.insert(Base);
    } else {
      for (Value *Option :
           drop_begin(cast<User>(V)->operands(), isa<SelectInst>(V)))
        Seen.insert(stripOffsets(Option, U));
    }
  }
  return Leaves;
}

/// A table of rows is copied whole, which one of buckets, with gaps, cannot be.
static bool mayBeNull(LoadInst &Row) {
  return any_of(Row.users(),
                [](User *Use) {
                  return isa<ICmpInst>(Use) &&
                         any_of(Use->operands(), IsaPred<ConstantPointerNull>);
                }) &&
         none_of(Row.users(), [](User *Use) {
           return isa<StoreInst>(Use) ||
                  any_of(Use->users(), IsaPred<StoreInst>);
         });
}

/// Whether the base is invariant, or a row from a table that is.
bool AccessResolver::hasOneBase(Instruction &Access) {
  Value *Base = baseOf(getPointerOperand(&Access), U);
  if (U.isInvariant(Base))
    return true;
  auto *Row = dyn_cast<LoadInst>(Base);
  return Row && !isPrivate(baseOf(Row->getPointerOperand(), U)) &&
         hasOneBase(*Row) && !walksRaggedRow(*Row) &&
         (isa<StoreInst>(Access) || !mayBeNull(*Row));
}

/// The runtime cannot list rows whose lengths are data, and their hull may well
/// hold the loop's output. The heap's arrays leave that out.
bool AccessResolver::walksRaggedRow(Instruction &Access) {
  Value *Pointer = getPointerOperand(&Access);
  auto *Row = dyn_cast<LoadInst>(baseOf(Pointer, U));
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(U.Evolution->getSCEV(Pointer));
  if (!Row || U.isInvariant(Row) || Pivots.empty() || !isa<LoadInst>(Access) ||
      !Walk || Walk->getLoop()->contains(Row))
    return false;
  const SCEV *Trips =
      U.Evolution->getSymbolicMaxBackedgeTakenCount(Walk->getLoop());
  return isa<SCEVCouldNotCompute>(Trips) ||
         SCEVExprContains(Trips, [&](const SCEV *Part) {
           const auto *Unknown = dyn_cast<SCEVUnknown>(Part);
           return Unknown && !U.isInvariant(Unknown->getValue());
         });
}

Origins AccessResolver::originsOf(Value *V) {
  if (!V->getType()->isPointerTy())
    return PointsTo.lookup(V);
  V = stripOffsets(V, U);
  if (!U.isInvariant(V))
    return PointsTo.lookup(V);
  Origins Itself;
  if (!isa<ConstantData>(V))
    Itself.insert(V);
  return Itself;
}

/// A points-to analysis that ignores order and fields. It follows integers too,
/// as which a memcpy moves pointers. Kernels test each address, so whatever it
/// misses only makes the unit fail.
void AccessResolver::findOrigins() {
  SmallVector<Instruction *> Body = U.body();
  erase_if(Body, [](Instruction *I) {
    Type *T = isa<StoreInst>(I) ? getLoadStoreType(I) : I->getType();
    return !T->isPointerTy() && !T->isIntegerTy(64);
  });
  for (bool Changed = true; std::exchange(Changed, false);)
    for (Instruction *I : Body) {
      auto Add = [&](Origins &To, const Origins &From) {
        Changed |= To.set_union(From);
      };
      if (auto *Store = dyn_cast<StoreInst>(I)) {
        Origins Stored = originsOf(Store->getValueOperand());
        for (Value *Object : originsOf(Store->getPointerOperand()))
          if (isPrivate(Object))
            Add(Contents[Object], Stored);
        continue;
      }
      Origins Found;
      if (auto *Load = dyn_cast<LoadInst>(I)) {
        for (Value *Object : originsOf(Load->getPointerOperand()))
          if (isPrivate(Object))
            Found.set_union(Contents[Object]);
          else
            Found.insert(Load);
      } else if (isa<PHINode, SelectInst, PtrToIntInst, IntToPtrInst,
                     FreezeInst>(I)) {
        for (Value *Option : I->operands())
          Found.set_union(originsOf(Option));
      }
      Add(PointsTo[I], Found);
    }
}

/// Repeats the choices that lead to the pointer, with OfLeaf's value for each
/// leaf. If T is a pointer type, the offsets are repeated too.
Value *AccessResolver::mirror(Value *Pointer, DenseMap<Value *, Value *> &Done,
                              Type *T, function_ref<Value *(Value *)> OfLeaf) {
  if (Value *Known = Done.lookup(Pointer))
    return Known;
  auto Mirror = [&](Value *V) { return mirror(V, Done, T, OfLeaf); };
  if (auto *Step = dyn_cast<GEPOperator>(Pointer)) {
    Value *From = isMemberArray(*Step, U) ? OfLeaf(Step->getPointerOperand())
                                          : Mirror(Step->getPointerOperand());
    if (Value *Known = Done.lookup(Pointer)) // Reached again through a phi.
      return Known;
    if (!T->isPointerTy())
      return From;
    Instruction *Before = U.isInvariant(Step) ? U.prologue().getTerminator()
                                              : cast<Instruction>(Step);
    auto *Copy = GetElementPtrInst::Create(
        Step->getSourceElementType(), From,
        SmallVector<Value *>(Step->indices()), "", Before->getIterator());
    Copy->setIsInBounds(Step->isInBounds());
    Copy->setDebugLoc(Before->getDebugLoc());
    return Done[Pointer] = Copy;
  }
  if (!isa<PHINode, SelectInst>(Pointer) || U.isInvariant(Pointer))
    return OfLeaf(Pointer);
  auto *Choice = cast<Instruction>(Pointer);
  if (isa<PHINode>(Choice) && Choice->getParent() == U.root().getHeader()) {
    Value *Base = baseOf(Choice, U), *Leaf = OfLeaf(Base);
    return Leaf == Base ? Choice : Leaf;
  }
  Instruction *Copy = Choice->clone();
  Copy->mutateType(T);
  Copy->insertAfter(Choice);
  Done[Pointer] = Copy;
  for (Use &Option : drop_begin(Copy->operands(), isa<SelectInst>(Copy)))
    Option = Mirror(Option);
  return Copy;
}

/// Each arm has the same choices and offsets from its own base, which keeps the
/// subscripts as regular as the source has them.
SmallVector<Arm> AccessResolver::armsByTag(Value *Pointer,
                                           const Origins &Leaves) {
  auto TagOf = [&](Value *Leaf) -> Value * {
    Tagged.insert(Leaf);
    return B.getInt32(find(Tagged, Leaf) - Tagged.begin());
  };
  SmallVector<Arm> Arms;
  for (Value *Base : Leaves) {
    Value *When = nullptr;
    if (Base != Leaves.back()) {
      Value *Tag = mirror(Pointer, Tags, B.getInt32Ty(), TagOf);
      When = B.CreateICmpEQ(Tag, TagOf(Base));
    }
    Arms.push_back({When, mirror(Pointer, Rebased[Base], Base->getType(),
                                 [&](Value *) { return Base; })});
  }
  return Arms;
}

Value *AccessResolver::distance(Value *Pointer, Value *Base) {
  // Not folded: only lowerPointers knows a private object's address.
  Value *To = B.Insert(new PtrToIntInst(Pointer, B.getInt64Ty()));
  return Base
             ? B.CreateSub(To, B.Insert(new PtrToIntInst(Base, B.getInt64Ty())))
             : To;
}

/// The mask tells the model the alignment, which armsByAddress has checked.
Value *AccessResolver::at(Value *Base, Value *Offset, Instruction &Access) {
  return B.Insert(GetElementPtrInst::Create(
      B.getInt8Ty(), Base,
      B.CreateAnd(Offset, -getLoadStoreAlignment(&Access).value())));
}

/// A window is one range, and must not hold an array that the nest writes. So
/// the addresses below and above such an array get windows of their own.
void AccessResolver::findPivots() {
  constexpr size_t MostPivots = 2;
  SmallSetVector<Value *, 4> Written;
  for (Instruction *I : U.body()) {
    Value *Base = isa<StoreInst>(I) ? baseOf(getPointerOperand(I), U) : nullptr;
    if (Base && isa<LoadInst>(Base) && !U.isInvariant(Base))
      return; // Rows may be anywhere.
    if (Base && U.isInvariant(Base) && !isPrivate(Base) &&
        !isa<Constant>(Base) && !isa<AllocaInst>(U.inCaller(Base)))
      Written.insert(Base);
  }
  B.SetInsertPoint(U.prologue().getTerminator());
  for (Value *Base : Written.getArrayRef().take_front(MostPivots))
    Pivots.push_back(B.CreateFreeze(B.CreatePtrToInt(Base, B.getInt64Ty())));
  if (Pivots.size() == MostPivots)
    Pivots = {B.CreateBinaryIntrinsic(Intrinsic::umin, Pivots[0], Pivots[1]),
              B.CreateBinaryIntrinsic(Intrinsic::umax, Pivots[0], Pivots[1])};
}

/// Pointers from different loads may lead to parts of the address space that
/// are far apart, so they get different arrays while the kernel's arguments
/// last.
void AccessResolver::addHeapArms(Instruction &Access, Value *Source,
                                 SmallVectorImpl<Arm> &Arms) {
  constexpr size_t MostArrays = 9;
  Sources.insert(Source);
  size_t Class = (find(Sources, Source) - Sources.begin()) %
                 (MostArrays / (Pivots.size() + 1));
  Value *Address = distance(getPointerOperand(&Access), nullptr);
  auto AddArm = [&](Value *When, std::pair<size_t, size_t> Key) {
    Value *&Zero = Heaps[Key];
    if (!Zero)
      Zero = new FreezeInst(ConstantPointerNull::get(B.getPtrTy()), "heap",
                            U.prologue().getTerminator()->getIterator());
    Arms.push_back({When, at(Zero, Address, Access)});
  };
  AddArm(isOnStack(Address), {MostArrays, 0});
  for (size_t Zone = 0; Zone <= Pivots.size(); ++Zone)
    AddArm(Zone < Pivots.size() ? B.CreateICmpULT(Address, Pivots[Zone])
                                : nullptr,
           {Class, Zone});
}

/// The stack is far from the heap, with unreadable memory in between. The
/// region's frame is on it, below the objects of the callers.
Value *AccessResolver::isOnStack(Value *Address) {
  constexpr uint64_t BytesBelow = 1 << 16, BytesAbove = 1 << 23;
  if (!StackStart) {
    IRBuilder<> Host(U.prologue().getTerminator());
    StackStart = Host.CreateSub(
        Host.CreatePtrToInt(U.function().getArg(Scratch::FrameArgument),
                            B.getInt64Ty()),
        B.getInt64(BytesBelow));
  }
  return B.CreateICmpULT(B.CreateSub(Address, StackStart),
                         B.getInt64(BytesBelow + BytesAbove));
}

/// How far above a base an address counts as near it.
Value *AccessResolver::reachOf(Value *Base) {
  constexpr uint64_t NearBytes = 1 << 16;
  Value *&Reach = Reaches[Base];
  if (Reach)
    return Reach;
  IRBuilder<> Host(U.prologue().getTerminator());
  Value *Start = Host.CreatePtrToInt(Base, B.getInt64Ty());
  Reach = B.getInt64(NearBytes);
  for (Value *Pivot : Pivots) { // Its own base is no obstacle.
    Value *Room = Host.CreateSub(Host.CreateSub(Pivot, Start), B.getInt64(1));
    Reach = Host.CreateBinaryIntrinsic(Intrinsic::umin, Reach, Room);
  }
  return Reach = Host.CreateFreeze(Reach);
}

SmallVector<Arm> AccessResolver::armsByAddress(Instruction &Access) {
  Value *Pointer = getPointerOperand(&Access), *Source = nullptr;
  SmallVector<Arm> Arms;
  SmallSetVector<Value *, 4> Shared;
  for (Value *Origin : originsOf(Pointer)) {
    if (!U.isInvariant(Origin)) {
      Source = Source ? Source : Origin;
    } else if (!isPrivate(Origin)) {
      Shared.insert(Origin);
    } else {
      auto *Slot = dyn_cast<AllocaInst>(Origin);
      Value *Bytes = Slot ? B.getInt64(*Slot->getAllocationSize(U.layout()))
                          : cast<TemporaryCall>(Origin)->bytes();
      Value *Offset = distance(Pointer, Origin);
      Arms.push_back(
          {B.CreateICmpULT(Offset, Bytes), at(Origin, Offset, Access)});
    }
  }
  // Any array is right for any shared address, since its window is checked. The
  // nearest keeps the windows small: one may be on the stack, and the rest not.
  if (isa<StoreInst>(Access))
    Source = nullptr;
  // The heap's arrays serve all but static objects. Nodes may lead back to a
  // static container, as those of a std::map do.
  for (Value *Base : Source ? Shared.takeVector() : SmallVector<Value *, 4>()) {
    if (auto *First = dyn_cast<LoadInst>(Base))
      Base = stripOffsets(First->getPointerOperand(), U);
    if (isa<Constant>(Base))
      Shared.insert(Base);
  }
  for (Value *Base : Shared) {
    Value *Offset = distance(Pointer, Base);
    bool IsLast = Base == Shared.back() && !Source;
    Arms.push_back(
        {IsLast ? nullptr : B.CreateICmpULE(Offset, reachOf(Base)),
         B.Insert(GetElementPtrInst::Create(B.getInt8Ty(), Base, Offset))});
  }
  if (Source)
    addHeapArms(Access, Source, Arms);
  if (uint64_t Mask = getLoadStoreAlignment(&Access).value() - 1;
      Mask && !Arms.empty())
    CheckCall::create(
        B, B.CreateIsNull(B.CreateAnd(distance(Pointer, nullptr), Mask)),
        CheckKind::Assumed);
  return Arms;
}

/// The access itself goes down the chain, and ends in the last arm.
void AccessResolver::split(Instruction &Access, ArrayRef<Arm> Arms) {
  unsigned Operand = isa<StoreInst>(Access) ? 1 : 0;
  for (const Arm &Each : Arms.drop_back()) {
    Instruction *Then = nullptr, *Else = nullptr;
    SplitBlockAndInsertIfThenElse(Each.When, Access.getIterator(), &Then,
                                  &Else);
    Instruction *Copy = Access.clone();
    Copy->setOperand(Operand, Each.Address);
    Copy->insertInto(Then->getParent(), Then->getIterator());
    if (!Access.use_empty()) {
      PHINode *Result =
          PHINode::Create(Access.getType(), 2, "", Access.getIterator());
      Access.replaceAllUsesWith(Result);
      Result->addIncoming(Copy, Then->getParent());
      Result->addIncoming(&Access, Else->getParent());
    }
    Access.moveBefore(*Else->getParent(), Else->getIterator());
  }
  B.SetInsertPoint(&Access);
  if (Arms.back().When)
    CheckCall::create(B, Arms.back().When, CheckKind::Assumed);
  Access.setOperand(Operand, Arms.back().Address);
}

Expected<bool> AccessResolver::run() {
  SmallVector<Instruction *> Open = U.body();
  erase_if(Open, [&](Instruction *I) {
    return !isa<LoadInst, StoreInst>(I) ||
           U.isInvariant(baseOf(getPointerOperand(I), U));
  });
  if (Open.empty())
    return false;
  findPivots();
  erase_if(Open, [&](Instruction *I) {
    return hasOneBase(*I) && !walksRaggedRow(*I);
  });
  if (Open.empty())
    return false;
  findOrigins();

  // All addresses are built first, while the analyses still hold.
  SmallVector<SmallVector<Arm>> Ways;
  for (Instruction *Access : Open) {
    B.SetInsertPoint(Access);
    Value *Pointer = getPointerOperand(Access);
    Origins Leaves = leavesOf(Pointer, U);
    if (!Leaves.empty())
      Ways.push_back(all_of(Leaves, [&](Value *V) { return U.isInvariant(V); })
                         ? armsByTag(Pointer, Leaves)
                         : armsByAddress(*Access));
    if (Leaves.empty() || Ways.back().empty())
      return refuse(Reason::UnknownPointer, Access);
  }
  for (auto [Access, Arms] : zip(Open, Ways))
    split(*Access, Arms);
  U.refresh();
  return true;
}

Expected<bool> offload::resolveIndirectAccesses(Scratch &U) {
  bool Changed = false;
  if (Error E = AccessResolver(U).run().moveInto(Changed))
    return E;
  if (Error E = checkKeepsNoPointer(U))
    return E;
  return Changed;
}
