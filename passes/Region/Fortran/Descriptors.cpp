//===- Descriptors.cpp - Fortran's arrays, as flang passes them -----------===//

#include "Region/Fortran/Descriptors.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload::fortran;

namespace {

enum Field : unsigned {
  BaseField,
  ElementBytesField,
  VersionField,
  RankField,
  TypeField,
  AttributeField,
  ExtraField,
  DimensionsField
};

enum DimensionField : unsigned { LowerField, ExtentField, StrideField };

/// CFI_type_int8_t and so on. flang gives LOGICAL the codes of _Bool and of the
/// int_least types.
enum TypeCode : unsigned {
  Int8Code = 7,
  Int64Code = 10,
  Least8Code = 12,
  Least64Code = 15,
  FloatCode = 27,
  DoubleCode = 28,
  FloatComplexCode = 34,
  DoubleComplexCode = 35,
  BoolCode = 39,
};

constexpr uint64_t ElementBytesOffset = 8, RankOffset = 20, TypeOffset = 21,
                   AttributeOffset = 22, HeaderBytes = 24, DimensionBytes = 24;
constexpr uint8_t AllocatableAttribute = 2;

/// A dummy argument of assumed rank has room for more.
constexpr unsigned MostDimensions = 7;

} // namespace

Type *Facts::element(LLVMContext &C) const {
  if (Category == Real)
    return ElementBytes == 4 ? Type::getFloatTy(C) : Type::getDoubleTy(C);
  return Category == Integer || Category == Logical
             ? Type::getIntNTy(C, 8 * ElementBytes)
             : nullptr;
}

/// A derived type's descriptor has more fields, and is not accepted.
static std::optional<unsigned> rankOf(Type *T) {
  auto *Fields = dyn_cast_or_null<StructType>(T);
  if (!Fields || !Fields->getNumElements())
    return std::nullopt;
  // The address of a first component is that of the whole.
  if (Fields->getElementType(0)->isStructTy())
    return rankOf(Fields->getElementType(0));
  if (Fields->getNumElements() < DimensionsField || !Fields->isLiteral() ||
      !Fields->getElementType(BaseField)->isPointerTy() ||
      !Fields->getElementType(RankField)->isIntegerTy(8))
    return std::nullopt;
  if (Fields->getNumElements() == DimensionsField)
    return 0;
  auto *Dimensions =
      dyn_cast<ArrayType>(Fields->getElementType(DimensionsField));
  if (Fields->getNumElements() != DimensionsField + 1 || !Dimensions ||
      Dimensions->getNumElements() > MostDimensions)
    return std::nullopt;
  return Dimensions->getNumElements();
}

static Type *pointee(Value *Descriptor) {
  if (auto *Slot = dyn_cast<AllocaInst>(Descriptor))
    return Slot->getAllocatedType();
  if (auto *Global = dyn_cast<GlobalVariable>(Descriptor))
    return Global->getValueType();
  auto *Component = dyn_cast<GEPOperator>(Descriptor);
  return Component ? Component->getResultElementType() : nullptr;
}

namespace {

/// A place in a variable.
struct Place {
  Place(Value *Pointer, const DataLayout &Layout)
      : Object(GetPointerBaseWithConstantOffset(Pointer, Offset, Layout)) {}
  int64_t Offset = 0;
  Value *Object;
};

} // namespace

/// The stores and copies into a stack slot, at places that are fixed.
static void findWrites(Value *Pointer, SmallVectorImpl<Instruction *> &Writes) {
  for (User *U : Pointer->users()) {
    auto *Store = dyn_cast<StoreInst>(U);
    auto *Copy = dyn_cast<MemCpyInst>(U);
    if ((Store && Store->getPointerOperand() == Pointer) ||
        (Copy && Copy->getRawDest() == Pointer))
      Writes.push_back(cast<Instruction>(U));
    if (auto *Part = dyn_cast<GetElementPtrInst>(U);
        Part && Part->hasAllConstantIndices())
      findWrites(Part, Writes);
  }
}

static Value *destinationOf(Instruction &Write) {
  return Write.getOperand(isa<StoreInst>(Write));
}

/// A constant that a field has at some time, or null.
static ConstantInt *someValue(Place At, unsigned Bytes,
                              const DataLayout &Layout, unsigned Depth = 0) {
  auto Within = [&](Value *Contents, int64_t Offset) -> ConstantInt * {
    auto *Known = dyn_cast<Constant>(Contents);
    if (!Known || Offset < 0 ||
        Offset + Bytes > int64_t(Layout.getTypeStoreSize(Known->getType())))
      return nullptr;
    return dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
        Known, Type::getIntNTy(Known->getContext(), 8 * Bytes),
        APInt(64, Offset), Layout));
  };
  if (auto *Global = dyn_cast<GlobalVariable>(At.Object))
    return Global->hasInitializer()
               ? Within(Global->getInitializer(), At.Offset)
               : nullptr;
  constexpr unsigned MostCopies = 3;
  SmallVector<Instruction *> Writes;
  if (isa<AllocaInst>(At.Object) && Depth <= MostCopies)
    findWrites(At.Object, Writes);
  for (Instruction *Write : Writes) {
    int64_t Offset = At.Offset - Place(destinationOf(*Write), Layout).Offset;
    ConstantInt *Found = nullptr;
    if (auto *Copy = dyn_cast<MemCpyInst>(Write)) {
      auto *Length = dyn_cast<ConstantInt>(Copy->getLength());
      Place Source(Copy->getRawSource(), Layout);
      Source.Offset += Offset;
      if (Length && Offset >= 0 && Offset + Bytes <= Length->getSExtValue())
        Found = someValue(Source, Bytes, Layout, Depth + 1);
    } else {
      Found = Within(Write->getOperand(0), Offset);
    }
    // Memory may be cleared before a descriptor is put there.
    if (Found && !Found->isZero())
      return Found;
  }
  return nullptr;
}

/// Whether the pointer is stored nowhere but in this descriptor.
static bool isOnlyDescribedBy(Value &Pointer, Value *Descriptor) {
  return all_of(Pointer.users(), [&](User *U) {
    if (auto *Store = dyn_cast<StoreInst>(U))
      return Store->getValueOperand() != &Pointer ||
             Store->getPointerOperand()->stripPointerCasts() == Descriptor;
    if (auto *Call = dyn_cast<CallInst>(U))
      return Call->getCalledOperand()->getName() == "free";
    return isa<LoadInst>(U) ||
           (isa<GetElementPtrInst>(U) && isOnlyDescribedBy(*U, Descriptor));
  });
}

static bool describesTemporary(Value *Descriptor, const DataLayout &Layout) {
  SmallVector<Instruction *> Writes;
  if (isa<AllocaInst>(Descriptor))
    findWrites(Descriptor, Writes);
  erase_if(Writes, [&](Instruction *Write) {
    return Place(destinationOf(*Write), Layout).Offset != 0;
  });
  auto *Block = Writes.size() == 1 && isa<StoreInst>(Writes[0])
                    ? dyn_cast<CallInst>(Writes[0]->getOperand(0))
                    : nullptr;
  return Block && Block->getCalledOperand()->getName() == "malloc" &&
         isOnlyDescribedBy(*Block, Descriptor);
}

std::optional<Facts> offload::fortran::typeOf(CallBase &Call,
                                              unsigned Argument) {
  Value *Descriptor = Call.getArgOperand(Argument);
  const DataLayout &Layout = Call.getDataLayout();
  auto Number = [&](uint64_t Offset, unsigned Bytes) {
    Place At(Descriptor, Layout);
    At.Offset += int64_t(Offset);
    return someValue(At, Bytes, Layout);
  };
  ConstantInt *Code = Number(TypeOffset, 1),
              *Bytes = Number(ElementBytesOffset, 8);
  std::optional<unsigned> Rank = rankOf(pointee(Descriptor));
  // The address of a global variable's component has lost its type.
  if (ConstantInt *Initial = Number(RankOffset, 1);
      isa<ConstantExpr>(Descriptor) && Initial && Code)
    Rank = Initial->getZExtValue();
  if (!Rank || *Rank > MostDimensions)
    return std::nullopt;
  Facts Known;
  Known.Rank = *Rank;
  if (!Code)
    return Known;
  auto IsBetween = [&](unsigned First, unsigned Last) {
    return Code->getZExtValue() >= First && Code->getZExtValue() <= Last;
  };
  if (IsBetween(Int8Code, Int64Code))
    Known.Category = Facts::Integer;
  if (IsBetween(Least8Code, Least64Code) || Code->equalsInt(BoolCode))
    Known.Category = Facts::Logical;
  if (IsBetween(FloatCode, DoubleCode))
    Known.Category = Facts::Real;
  if (IsBetween(FloatComplexCode, DoubleComplexCode))
    Known.Category = Facts::Complex;
  if (!Bytes || Known.Category == Facts::Unknown)
    return std::nullopt;
  Known.ElementBytes = Bytes->getZExtValue();
  Known.IsTemporary = describesTemporary(Descriptor, Layout);
  return Known;
}

//===----------------------------------------------------------------------===//
// Descriptors
//===----------------------------------------------------------------------===//

Value *ArrayBuilder::field(Value *Descriptor, unsigned Dimension,
                           unsigned Which) {
  return CreateConstInBoundsGEP1_64(getInt8Ty(), Descriptor,
                                    HeaderBytes + Dimension * DimensionBytes +
                                        Which * sizeof(int64_t));
}

Array ArrayBuilder::load(Value *Descriptor, unsigned Rank) {
  Array A;
  A.Base = CreateLoad(getPtrTy(), Descriptor);
  for (unsigned D = 0; D < Rank; ++D) {
    A.Extents.push_back(
        CreateLoad(getInt64Ty(), field(Descriptor, D, ExtentField)));
    A.Strides.push_back(
        CreateLoad(getInt64Ty(), field(Descriptor, D, StrideField)));
  }
  return A;
}

Value *ArrayBuilder::lowerBound(Value *Descriptor, unsigned Dimension) {
  return CreateLoad(getInt64Ty(), field(Descriptor, Dimension, LowerField));
}

Value *ArrayBuilder::isAllocatable(Value *Descriptor) {
  Value *At =
      CreateConstInBoundsGEP1_64(getInt8Ty(), Descriptor, AttributeOffset);
  return CreateICmpEQ(CreateLoad(getInt8Ty(), At),
                      getInt8(AllocatableAttribute));
}

Value *ArrayBuilder::hasElements(Value *Descriptor, Type *Element) {
  unsigned Code = Element->isFloatTy() ? FloatCode : DoubleCode;
  if (Element->isIntegerTy())
    Code = Int8Code + Log2_32(Element->getIntegerBitWidth() / 8);
  Value *At = CreateConstInBoundsGEP1_64(getInt8Ty(), Descriptor, TypeOffset);
  return CreateICmpEQ(CreateLoad(getInt8Ty(), At), getInt8(Code));
}

void ArrayBuilder::copyHeader(Value *To, Value *From) {
  CreateMemCpy(To, Align(8), From, Align(8), HeaderBytes);
  CreateStore(getInt8(AllocatableAttribute),
              CreateConstInBoundsGEP1_64(getInt8Ty(), To, AttributeOffset));
}

void ArrayBuilder::store(Value *Descriptor, const Array &A,
                         Indices LowerBounds) {
  CreateStore(A.Base, Descriptor);
  for (unsigned D = 0; D < A.Extents.size(); ++D) {
    // An empty dimension starts at one.
    Value *Lower = getInt64(1);
    if (!LowerBounds.empty())
      Lower = CreateSelect(CreateIsNull(A.Extents[D]), Lower, LowerBounds[D]);
    CreateStore(Lower, field(Descriptor, D, LowerField));
    CreateStore(A.Extents[D], field(Descriptor, D, ExtentField));
    CreateStore(A.Strides[D], field(Descriptor, D, StrideField));
  }
}

CallInst *ArrayBuilder::callRuntime(CallBase &Call,
                                    ArrayRef<unsigned> ReadOnly) {
  auto *Again = cast<CallInst>(Call.clone());
  for (unsigned Index : ReadOnly) {
    Value *Descriptor = Call.getArgOperand(Index);
    std::optional<unsigned> Rank = rankOf(pointee(Descriptor));
    if (!Rank)
      continue;
    uint64_t Bytes = HeaderBytes + *Rank * DimensionBytes;
    Value *Copy = slot(ArrayType::get(getInt64Ty(), Bytes / 8));
    CreateMemCpy(Copy, Align(8), Descriptor, Align(8), Bytes);
    Again->setArgOperand(Index, Copy);
  }
  Again->addFnAttr(Attribute::Cold);
  return Insert(Again);
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

Array ArrayBuilder::allocate(Indices Extents, uint64_t ElementBytes) {
  Array A;
  Value *Bytes = getInt64(ElementBytes);
  for (Value *Extent : Extents) {
    A.Extents.push_back(Extent);
    A.Strides.push_back(Bytes);
    Bytes = CreateNSWMul(Bytes, Extent);
  }
  // An empty array is allocated too, so its address is not null.
  Module &M = *GetInsertBlock()->getModule();
  A.Base =
      CreateCall(M.getOrInsertFunction("malloc", getPtrTy(), getInt64Ty()),
                 CreateBinaryIntrinsic(Intrinsic::smax, Bytes, getInt64(1)));
  return A;
}

void ArrayBuilder::release(Value *Base) {
  Module &M = *GetInsertBlock()->getModule();
  CreateCall(M.getOrInsertFunction("free", getVoidTy(), getPtrTy()), Base);
}

Value *ArrayBuilder::size(Indices Extents) {
  Value *Count = getInt64(1);
  for (Value *Extent : Extents)
    Count = CreateNSWMul(Extent, Count);
  return Count;
}

Value *ArrayBuilder::isContiguous(const Array &A, uint64_t ElementBytes) {
  Value *Holds = getTrue(), *Bytes = getInt64(ElementBytes);
  for (auto [Extent, Stride] : zip(A.Extents, A.Strides)) {
    Holds = CreateAnd(CreateICmpEQ(Stride, Bytes), Holds);
    Bytes = CreateNSWMul(Bytes, Extent);
  }
  return Holds;
}

Value *ArrayBuilder::mayOverlap(const Array &Left, const Array &Right,
                                uint64_t ElementBytes) {
  auto Hull = [&](const Array &A) {
    Value *Begin = CreatePtrToInt(A.Base, getInt64Ty());
    Value *End = CreateAdd(Begin, getInt64(ElementBytes)), *Zero = getInt64(0);
    for (auto [Extent, Stride] : zip(A.Extents, A.Strides)) {
      Value *Reach = CreateMul(CreateSub(Extent, getInt64(1)), Stride);
      Begin =
          CreateAdd(Begin, CreateBinaryIntrinsic(Intrinsic::smin, Reach, Zero));
      End = CreateAdd(End, CreateBinaryIntrinsic(Intrinsic::smax, Reach, Zero));
    }
    return std::pair(Begin, End);
  };
  auto [LeftBegin, LeftEnd] = Hull(Left);
  auto [RightBegin, RightEnd] = Hull(Right);
  Value *StartsEarly = CreateICmpULT(LeftBegin, RightEnd);
  return CreateAnd(StartsEarly, CreateICmpULT(RightBegin, LeftEnd));
}

Value *ArrayBuilder::address(const Array &A, Indices At) {
  Value *Offset = getInt64(0);
  for (auto [Stride, Index] : zip(A.Strides, At))
    Offset = CreateNSWAdd(CreateNSWMul(Index, Stride), Offset);
  return CreatePtrAdd(A.Base, Offset);
}

Array ArrayBuilder::section(Array A, unsigned Dimension, Value *First,
                            Value *Count) {
  A.Base = CreatePtrAdd(A.Base, CreateNSWMul(First, A.Strides[Dimension]));
  A.Extents[Dimension] = Count;
  return A;
}

void ArrayBuilder::copy(const Array &To, const Array &From,
                        uint64_t ElementBytes) {
  // Devices have no wider scalar.
  uint64_t Piece = std::min<uint64_t>(ElementBytes, 8);
  forEach(To.Extents, [&](Indices At) {
    Value *Target = address(To, At), *Source = address(From, At);
    for (uint64_t Offset = 0; Offset < ElementBytes; Offset += Piece) {
      Value *Bits = CreateAlignedLoad(getIntNTy(8 * Piece),
                                      CreatePtrAdd(Source, getInt64(Offset)),
                                      Align(Piece));
      CreateAlignedStore(Bits, CreatePtrAdd(Target, getInt64(Offset)),
                         Align(Piece));
    }
  });
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

/// Keeps the source position, which is that of the intrinsic's call.
void ArrayBuilder::moveBefore(Instruction *I) {
  DebugLoc Where = getCurrentDebugLocation();
  SetInsertPoint(I);
  SetCurrentDebugLocation(Where);
}

void ArrayBuilder::forEach(Indices Extents, function_ref<void(Indices)> Body) {
  SmallVector<Value *, 4> At(Extents.size());
  Instruction *Rest = &*GetInsertPoint();
  for (size_t D = Extents.size(); D--;) {
    BasicBlock *Before = GetInsertBlock();
    BasicBlock *Header = Before->splitBasicBlock(GetInsertPoint());
    BasicBlock *Inside = Header->splitBasicBlock(Header->begin());
    BasicBlock *After = Inside->splitBasicBlock(Inside->begin());
    Instruction *Jump = Header->getTerminator();
    moveBefore(Jump);
    PHINode *Index = CreatePHI(getInt64Ty(), 2);
    CreateCondBr(CreateICmpSLT(Index, Extents[D]), Inside, After);
    Jump->eraseFromParent();
    Inside->getTerminator()->setSuccessor(0, Header);
    for (BasicBlock *Block : {Before, Inside})
      Block->getTerminator()->setDebugLoc(getCurrentDebugLocation());
    moveBefore(Inside->getTerminator());
    auto *Next = cast<Instruction>(CreateNSWAdd(Index, getInt64(1)));
    Index->addIncoming(getInt64(0), Before);
    Index->addIncoming(Next, Inside);
    At[D] = Index;
    moveBefore(Next);
  }
  Body(At);
  moveBefore(Rest);
}

void ArrayBuilder::when(Value *Condition, function_ref<void()> Then,
                        function_ref<void()> Else) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition)) {
    if (function_ref<void()> Taken = Known->isOne() ? Then : Else)
      Taken();
    return;
  }
  Instruction *Rest = &*GetInsertPoint(), *IfSo = nullptr, *IfNot = nullptr;
  SplitBlockAndInsertIfThenElse(Condition, GetInsertPoint(), &IfSo, &IfNot);
  moveBefore(IfSo);
  Then();
  moveBefore(IfNot);
  if (Else)
    Else();
  moveBefore(Rest);
}

AllocaInst *ArrayBuilder::slot(Type *T) {
  BasicBlock &Entry = GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(T);
}

AllocaInst *ArrayBuilder::variable(Value *Initial) {
  AllocaInst *Slot = slot(Initial->getType());
  CreateStore(Initial, Slot);
  return Slot;
}
