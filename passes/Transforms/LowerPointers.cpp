//===- LowerPointers.cpp - Replace pointers by bases and offsets ----------===//
//
// A device holds each array somewhere else, so a pointer cannot be followed
// there. As an integer it keeps the host's value, which may be compared and
// stored; only an access translates it, by way of the array that it came from.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Support/Compat.h"
#include "Support/Refusal.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace offload;

namespace {

class PointerLowering {
public:
  explicit PointerLowering(Scratch &U)
      : U(U), B(U.function().getContext(), InstSimplifyFolder(U.layout())),
        Word(B.getInt64Ty()) {}

  Error run();

private:
  using Builder = IRBuilder<InstSimplifyFolder>;

  void placeAt(Value *V);
  Value *mirror(Instruction &Choice, DenseMap<Value *, Value *> &Results,
                Value *(PointerLowering::*Convert)(Value *));
  Value *offset(Value *Pointer);
  Value *integer(Value *Pointer);
  Value *address(Value *Pointer, Instruction &Access);
  void lower(Instruction &I);

  Scratch &U;
  Builder B;
  Type *Word;
  DenseMap<Value *, Value *> Offsets, Integers, Rows;
  uint64_t PrivateObjects = 0;
};

} // namespace

/// Inserts where V is first available.
void PointerLowering::placeAt(Value *V) {
  if (U.isInvariant(V))
    return B.SetInsertPoint(U.prologue().getTerminator());
  auto *I = cast<Instruction>(V);
  B.SetInsertPoint(I->getParent(), *I->getInsertionPointAfterDef());
  B.SetCurrentDebugLocation(I->getDebugLoc());
}

/// The same phi or select, over converted pointers.
Value *PointerLowering::mirror(Instruction &Choice,
                               DenseMap<Value *, Value *> &Results,
                               Value *(PointerLowering::*Convert)(Value *)) {
  if (isa<SelectInst>(Choice)) {
    Value *Then = (this->*Convert)(Choice.getOperand(1));
    Value *Else = (this->*Convert)(Choice.getOperand(2));
    if (Value *Known = Results.lookup(&Choice))
      return Known; // Reached again through a phi.
    return Results[&Choice] =
               SelectInst::Create(Choice.getOperand(0), Then, Else, "",
                                  std::next(Choice.getIterator()));
  }
  auto &Phi = cast<PHINode>(Choice);
  PHINode *Result =
      PHINode::Create(Word, Phi.getNumIncomingValues(), "", Phi.getIterator());
  Results[&Choice] = Result;
  SmallVector<Value *> Options;
  for (Value *Option : Phi.incoming_values())
    Options.push_back((this->*Convert)(Option));
  for (auto [Option, From] : zip(Options, Phi.blocks()))
    Result->addIncoming(Option, From);
  return Result;
}

/// The distance from baseOf(Pointer).
Value *PointerLowering::offset(Value *Pointer) {
  if (Value *Known = Offsets.lookup(Pointer))
    return Known;
  if (baseOf(Pointer, U) == Pointer)
    return B.getInt64(0);
  auto *Step = dyn_cast<GEPOperator>(Pointer);
  if (!Step)
    return mirror(*cast<Instruction>(Pointer), Offsets,
                  &PointerLowering::offset);

  Value *Sum = isMemberArray(*Step, U) ? B.getInt64(0)
                                       : offset(Step->getPointerOperand());
  if (Value *Known = Offsets.lookup(Pointer))
    return Known;
  placeAt(Pointer);
  // Not folded, since a phi above may still lack its operands.
  IRBuilder<> Plain(B.GetInsertBlock(), B.GetInsertPoint());
  bool NoWrap = Step->isInBounds();
  for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step);
       ++Index) {
    Value *Part = Plain.CreateSExtOrTrunc(Index.getOperand(), Word);
    if (StructType *Struct = Index.getStructTypeOrNull())
      Part = B.getInt64(U.layout().getStructLayout(Struct)->getElementOffset(
          cast<ConstantInt>(Part)->getZExtValue()));
    else if (uint64_t Size = Index.getSequentialElementStride(U.layout());
             Size != 1) {
      Part = Plain.CreateMul(Part, B.getInt64(Size), "", false, NoWrap);
      if (isa<Instruction>(Part) && Index.getIndexedType()->isAggregateType())
        cast<Instruction>(Part)->setMetadata(DeclaredRow,
                                             MDNode::get(B.getContext(), {}));
    }
    if (Sum == B.getInt64(0))
      Sum = Part;
    else if (Part != B.getInt64(0))
      Sum = Plain.CreateAdd(Sum, Part, "", false, NoWrap);
  }
  return Offsets[Pointer] = Sum;
}

/// The host's address.
Value *PointerLowering::integer(Value *Pointer) {
  if (Value *Known = Integers.lookup(Pointer))
    return Known;
  Value *Base = baseOf(Pointer, U), *Result = nullptr;
  if (Base != Pointer) {
    Value *Start = integer(Base), *Distance = offset(Pointer);
    if (Value *Known = Integers.lookup(Pointer))
      return Known;
    placeAt(Pointer);
    // The distance was inserted there first.
    if (auto *Last = dyn_cast<Instruction>(Distance);
        Last && Last->getParent() == B.GetInsertBlock() &&
        !Last->comesBefore(&*B.GetInsertPoint()))
      placeAt(Last);
    if (auto *Last = dyn_cast<Instruction>(Start);
        Last && Last->getParent() == B.GetInsertBlock() &&
        !Last->comesBefore(&*B.GetInsertPoint()))
      placeAt(Last);
    Result = B.Insert(BinaryOperator::CreateAdd(Start, Distance));
  } else if (isPrivate(Base)) {
    // Private objects have no host address, and get one that no other has.
    Result = B.getInt64(++PrivateObjects << 48);
  } else if (isa<ConstantData>(Base)) {
    Result = B.getInt64(0);
  } else if (auto *Load = dyn_cast<LoadInst>(Base);
             Load && !U.isInvariant(Load)) {
    Result = new LoadInst(Word, Load->getPointerOperand(), "", false,
                          Load->getAlign(), Load->getIterator());
    cast<Instruction>(Result)->setDebugLoc(Load->getDebugLoc());
  } else if (isa<PHINode, SelectInst>(Base) && !U.isInvariant(Base)) {
    return mirror(*cast<Instruction>(Base), Integers,
                  &PointerLowering::integer);
  } else {
    placeAt(Base);
    auto *Cast = dyn_cast<IntToPtrInst>(Base);
    Result = Cast ? B.CreateZExtOrTrunc(Cast->getOperand(0), Word)
                  : B.Insert(new PtrToIntInst(Base, Word));
  }
  return Integers[Pointer] = Result;
}

Value *PointerLowering::address(Value *Pointer, Instruction &Access) {
  Value *Base = baseOf(Pointer, U), *Distance = offset(Pointer);
  if (!U.isInvariant(Base)) {
    if (!Rows.count(Base)) {
      Value *Start = integer(Base);
      placeAt(Start);
      Rows[Base] = B.Insert(new IntToPtrInst(Start, B.getPtrTy()));
    }
    Base = Rows[Base];
  }
  auto *Result = GetElementPtrInst::Create(B.getInt8Ty(), Base, Distance, "",
                                           Access.getIterator());
  // The source names the array at its first subscript.
  for (auto *Step = dyn_cast<GetElementPtrInst>(Pointer); Step;
       Step = dyn_cast<GetElementPtrInst>(Step->getPointerOperand()))
    if (!Step->getSourceElementType()->isStructTy() ||
        Step->getNumIndices() == 1)
      Result->setDebugLoc(Step->getDebugLoc());
  if (!isa<GetElementPtrInst>(Pointer) && isa<LoadInst>(Access))
    Result->setDebugLoc(Access.getDebugLoc());
  return Result;
}

void PointerLowering::lower(Instruction &I) {
  auto IsPointer = [](Value *V) { return V->getType()->isPointerTy(); };
  if (isa<StoreInst>(I) && IsPointer(I.getOperand(0)))
    I.setOperand(0, integer(I.getOperand(0)));
  if (auto *Result = dyn_cast<ResultCall>(&I);
      Result && IsPointer(Result->stored()))
    Result->setStored(integer(Result->stored()));
  if (isa<PtrToIntInst>(I)) {
    Value *Address = integer(I.getOperand(0));
    I.replaceAllUsesWith(
        IRBuilder<>(&I).CreateZExtOrTrunc(Address, I.getType()));
  }
  if (auto *Test = dyn_cast<ICmpInst>(&I); Test && IsPointer(I.getOperand(0))) {
    Value *Left = I.getOperand(0), *Right = I.getOperand(1);
    bool Related = baseOf(Left, U) == baseOf(Right, U);
    Left = Related ? offset(Left) : integer(Left);
    Right = Related ? offset(Right) : integer(Right);
    // A process's addresses are below 2^63.
    I.replaceAllUsesWith(IRBuilder<>(&I).CreateICmp(
        Test->isEquality() ? Test->getPredicate() : Test->getSignedPredicate(),
        Left, Right));
  }
}

Error PointerLowering::run() {
  for (Instruction *I : U.body())
    lower(*I);
  // Converting a row pointer adds a load, whose address is still to be done.
  SmallPtrSet<Instruction *, 32> Done;
  for (bool Changed = true; std::exchange(Changed, false);)
    for (Instruction *I : U.body())
      if (isa<LoadInst, StoreInst>(I) && !I->getType()->isPointerTy() &&
          Done.insert(I).second) {
        I->setOperand(isa<StoreInst>(I) ? 1 : 0,
                      address(getPointerOperand(I), *I));
        Changed = true;
      }
  U.Evolution.reset();
  U.S.Passes.removeDeadCode(U.function());
  U.refresh();

  for (Instruction *I : U.body()) {
    for (Use &Operand : I->operands())
      if (isa<ConstantExpr>(Operand) && !Operand->getType()->isPointerTy())
        Operand = new FreezeInst(Operand, "",
                                 U.prologue().getTerminator()->getIterator());
    bool IsAddress = isa<GetElementPtrInst, IntToPtrInst>(I) &&
                     all_of(I->users(), [](User *Use) {
                       return isa<LoadInst, StoreInst, GetElementPtrInst>(Use);
                     });
    bool TakesAddress =
        isa<LoadInst, StoreInst, GetElementPtrInst, CallInst>(I);
    if ((I->getType()->isPtrOrPtrVectorTy() && !IsAddress) ||
        (!TakesAddress && any_of(I->operands(), [](Value *V) {
          return V->getType()->isPtrOrPtrVectorTy();
        })))
      return refuse(Reason::UnknownPointer, I);
  }
  return Error::success();
}

Expected<bool> offload::lowerPointers(Scratch &U) {
  if (Error E = PointerLowering(U).run())
    return E;
  return true;
}
