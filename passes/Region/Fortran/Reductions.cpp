//===- Reductions.cpp - Intrinsics that combine elements ------------------===//

#include "Region/Fortran/Descriptors.h"
#include "Region/Fortran/Intrinsics.h"

using namespace llvm;
using namespace offload;
using namespace offload::fortran;

/// Takes a type such as "Real8" off the front of a function's name.
static Type *consumeType(StringRef &Name, LLVMContext &C) {
  if (Name.consume_front("Real4"))
    return Type::getFloatTy(C);
  if (Name.consume_front("Real8"))
    return Type::getDoubleTy(C);
  for (unsigned Bytes : {2, 4, 8})
    if (Name.consume_front("Integer" + std::to_string(Bytes)))
      return Type::getIntNTy(C, 8 * Bytes);
  return nullptr;
}

/// Like the runtime, sums floats as doubles.
static Type *widened(Type *T) {
  return T->isFloatTy() ? Type::getDoubleTy(T->getContext()) : T;
}

static Value *convert(IRBuilder<> &B, Value *V, Type *T) {
  return T->isIntegerTy() ? B.CreateSExtOrTrunc(V, T) : B.CreateFPCast(V, T);
}

static Value *add(IRBuilder<> &B, Value *Left, Value *Right) {
  return Left->getType()->isIntegerTy() ? B.CreateAdd(Left, Right)
                                        : B.CreateFAdd(Left, Right);
}

static Value *multiply(IRBuilder<> &B, Value *Left, Value *Right) {
  return Left->getType()->isIntegerTy() ? B.CreateMul(Left, Right)
                                        : B.CreateFMul(Left, Right);
}

namespace {

enum class Operation { Sum, Product, Maximum, Minimum, Count, Any, All, Norm };

class Reducer {
public:
  Reducer(CallBase &Call, Operation Op) : Call(Call), Op(Op), B(&Call) {}

  /// Returns false, having changed nothing, unless both arguments' types are
  /// known. Element may be null if the descriptor tells it.
  bool takeOperands(unsigned ArrayArgument,
                    std::optional<unsigned> MaskArgument, Type *Element);
  bool rounds() const { return Element->isFloatingPointTy() && !isExtreme(); }

  bool whole();
  bool alongDimension(unsigned DimensionArgument);
  bool location(bool IsScalar);

private:
  bool isExtreme() const {
    return Op == Operation::Maximum || Op == Operation::Minimum;
  }
  void loadOperands();
  Constant *identity() const;
  Value *isSelected(Indices At);
  void accumulate(AllocaInst *Total, Indices At);
  Value *reduceAll();

  CallBase &Call;
  Operation Op;
  ArrayBuilder B;
  Type *Element = nullptr;
  Facts ValueFacts;
  std::optional<Facts> MaskFacts;
  SmallVector<unsigned, 2> Operands; ///< The array, and perhaps the mask.
  Array Values, Mask;
};

} // namespace

bool Reducer::takeOperands(unsigned ArrayArgument,
                           std::optional<unsigned> MaskArgument, Type *Named) {
  std::optional<Facts> Known = typeOf(Call, ArrayArgument);
  if (!Known || !Known->Rank)
    return false;
  ValueFacts = *Known;
  Element = Named ? Named : Known->element(B.getContext());
  Operands.push_back(ArrayArgument);
  if (MaskArgument &&
      !isa<ConstantPointerNull>(Call.getArgOperand(*MaskArgument))) {
    MaskFacts = typeOf(Call, *MaskArgument);
    if (!MaskFacts || MaskFacts->Category != Facts::Logical)
      return false;
    Operands.push_back(*MaskArgument);
  }
  return Element;
}

void Reducer::loadOperands() {
  Values = B.load(Call.getArgOperand(Operands[0]), ValueFacts.Rank);
  if (MaskFacts)
    Mask = B.load(Call.getArgOperand(Operands[1]), MaskFacts->Rank);
}

Constant *Reducer::identity() const {
  if (Op == Operation::Count || Op == Operation::Any || Op == Operation::All)
    return ConstantInt::get(Type::getInt64Ty(Element->getContext()), 0);
  bool IsMaximum = Op == Operation::Maximum;
  if (Element->isFloatingPointTy())
    return isExtreme()
               ? ConstantFP::getInfinity(Element, /*Negative=*/IsMaximum)
               : ConstantFP::get(widened(Element), Op == Operation::Product);
  unsigned Bits = Element->getIntegerBitWidth();
  if (isExtreme())
    return ConstantInt::get(Element, IsMaximum
                                         ? APInt::getSignedMinValue(Bits)
                                         : APInt::getSignedMaxValue(Bits));
  return ConstantInt::get(Element, Op == Operation::Product);
}

Value *Reducer::isSelected(Indices At) {
  if (!MaskFacts)
    return B.getTrue();
  return B.CreateIsNotNull(
      B.CreateLoad(MaskFacts->element(B.getContext()), B.address(Mask, At)));
}

void Reducer::accumulate(AllocaInst *Total, Indices At) {
  B.when(isSelected(At), [&] {
    Value *Old = B.read(Total);
    Value *Term = B.CreateLoad(Element, B.address(Values, At)), *New = nullptr;
    Type *T = Old->getType();
    bool IsMaximum = Op == Operation::Maximum;
    switch (Op) {
    case Operation::Maximum:
    case Operation::Minimum:
      New = B.CreateSelect(
          B.CreateCmp(T->isIntegerTy()
                          ? (IsMaximum ? CmpInst::ICMP_SGT : CmpInst::ICMP_SLT)
                          : (IsMaximum ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT),
                      Term, Old),
          Term, Old);
      break;
    case Operation::Count:
    case Operation::Any:
      New = add(B, Old, B.CreateZExt(B.CreateIsNotNull(Term), T));
      break;
    case Operation::All: // Counts the exceptions.
      New = add(B, Old, B.CreateZExt(B.CreateIsNull(Term), T));
      break;
    case Operation::Product:
      New = multiply(B, Old, convert(B, Term, T));
      break;
    default:
      Term = convert(B, Term, T);
      New = add(B, Old, Op == Operation::Norm ? multiply(B, Term, Term) : Term);
    }
    B.CreateStore(New, Total);
  });
}

Value *Reducer::reduceAll() {
  loadOperands();
  AllocaInst *Total = B.variable(identity());
  B.forEach(Values.Extents, [&](Indices At) { accumulate(Total, At); });
  return B.read(Total);
}

bool Reducer::whole() {
  Value *Total = reduceAll(), *IsSpecial = B.getFalse();
  // No element, or only NaNs and infinities.
  if (isExtreme() && Element->isFloatingPointTy())
    IsSpecial = B.CreateFCmpOEQ(Total, identity());
  if (Op == Operation::Norm) {
    // The runtime scales the squares so that they cannot overflow.
    constexpr double Safe = 1e280;
    Type *T = Total->getType();
    IsSpecial = B.CreateFCmpUGT(Total, ConstantFP::get(T, Safe));
    IsSpecial = B.CreateOr(
        IsSpecial, B.CreateFCmpOLT(Total, ConstantFP::get(T, 1 / Safe)));
    Total = B.CreateUnaryIntrinsic(Intrinsic::sqrt, Total);
  }
  if (Op == Operation::Any || Op == Operation::All)
    Total =
        Op == Operation::Any ? B.CreateIsNotNull(Total) : B.CreateIsNull(Total);
  AllocaInst *Result = B.variable(convert(B, Total, Call.getType()));
  B.when(IsSpecial,
         [&] { B.CreateStore(B.callRuntime(Call, Operands), Result); });
  Call.replaceAllUsesWith(B.read(Result));
  return true;
}

bool Reducer::alongDimension(unsigned DimensionArgument) {
  auto *Given = dyn_cast<ConstantInt>(Call.getArgOperand(DimensionArgument));
  std::optional<Facts> Result = typeOf(Call, 0);
  Type *T = Result ? Result->element(B.getContext()) : nullptr;
  if (!Given || Given->getZExtValue() - 1 >= ValueFacts.Rank || !T ||
      Result->Rank + 1 != ValueFacts.Rank)
    return false;
  unsigned D = Given->getZExtValue() - 1;
  loadOperands();
  SmallVector<Value *, 4> Extents = Values.Extents;
  Extents.erase(Extents.begin() + D);
  Array To = B.allocate(Extents, Result->ElementBytes);
  bool MayBeSpecial = isExtreme() && Element->isFloatingPointTy();
  AllocaInst *Specials = B.variable(B.getInt64(0));
  B.forEach(Extents, [&](Indices Outer) {
    AllocaInst *Total = B.variable(identity());
    B.forEach(Values.Extents[D], [&](Indices Inner) {
      SmallVector<Value *, 4> At(Outer);
      At.insert(At.begin() + D, Inner[0]);
      accumulate(Total, At);
    });
    Value *Final = B.read(Total);
    if (MayBeSpecial) {
      Value *IsSpecial = B.CreateFCmpOEQ(Final, identity());
      Value *Before = B.read(Specials);
      B.CreateStore(add(B, Before, B.CreateZExt(IsSpecial, B.getInt64Ty())),
                    Specials);
    }
    if (Op == Operation::Any || Op == Operation::All)
      Final = B.CreateZExt(Op == Operation::Any ? B.CreateIsNotNull(Final)
                                                : B.CreateIsNull(Final),
                           T);
    Final = convert(B, Final, T);
    B.CreateStore(Final, B.address(To, Outer));
  });
  B.when(
      MayBeSpecial ? B.CreateIsNotNull(B.read(Specials)) : B.getFalse(),
      [&] {
        B.release(To.Base);
        B.callRuntime(Call, Operands);
      },
      [&] { B.store(Call.getArgOperand(0), To); });
  return true;
}

/// The extreme value, and then the first position that has it.
bool Reducer::location(bool IsScalar) {
  std::optional<Facts> Result = typeOf(Call, 0);
  auto *Backwards =
      dyn_cast<ConstantInt>(Call.getArgOperand(Call.arg_size() - 1));
  if (!Result || Result->Category != Facts::Integer || !Backwards ||
      !Backwards->isZero() || Result->Rank != !IsScalar ||
      (IsScalar && ValueFacts.Rank != 1))
    return false;
  Value *Best = reduceAll(), *None = B.getInt64(INT64_MAX);
  AllocaInst *First = B.variable(None);
  B.forEach(Values.Extents, [&](Indices At) {
    Value *Position = B.getInt64(0);
    for (size_t D = At.size(); D--;)
      Position =
          B.CreateNSWAdd(B.CreateNSWMul(Position, Values.Extents[D]), At[D]);
    Value *Term = B.CreateLoad(Element, B.address(Values, At));
    Value *IsBest = Element->isIntegerTy() ? B.CreateICmpEQ(Term, Best)
                                           : B.CreateFCmpOEQ(Term, Best);
    Position =
        B.CreateSelect(B.CreateAnd(IsBest, isSelected(At)), Position, None);
    B.CreateStore(
        B.CreateBinaryIntrinsic(Intrinsic::smin, B.read(First), Position),
        First);
  });
  Value *Position = B.read(First);
  B.when(
      B.CreateICmpEQ(Position, None), [&] { B.callRuntime(Call, Operands); },
      [&] {
        Value *Rank = B.getInt64(ValueFacts.Rank);
        Array To = B.allocate(IsScalar ? Indices() : Indices(Rank),
                              Result->ElementBytes);
        for (auto [D, Extent] : enumerate(Values.Extents)) {
          Value *Index =
              B.CreateAdd(B.CreateURem(Position, Extent), B.getInt64(1));
          Index = convert(B, Index, Result->element(B.getContext()));
          B.CreateStore(Index, B.address(To, B.getInt64(D)));
          Position = B.CreateUDiv(Position, Extent);
        }
        B.store(Call.getArgOperand(0), To);
      });
  return true;
}

bool fortran::expandReduction(CallBase &Call, StringRef Name,
                              const Options &Opts) {
  static constexpr std::pair<StringLiteral, Operation> Prefixes[] = {
      {"Sum", Operation::Sum},        {"Product", Operation::Product},
      {"Maxval", Operation::Maximum}, {"Minval", Operation::Minimum},
      {"Maxloc", Operation::Maximum}, {"Minloc", Operation::Minimum},
      {"Count", Operation::Count},    {"Any", Operation::Any},
      {"All", Operation::All},        {"Norm2_", Operation::Norm}};
  const auto *Found = find_if(
      Prefixes, [&](auto Each) { return Name.consume_front(Each.first); });
  if (Found == std::end(Prefixes))
    return false;
  Operation Op = Found->second;
  bool IsLocation = Found->first.ends_with("loc"), HasDim = Name == "Dim";
  bool IsLogical =
      is_contained({Operation::Count, Operation::Any, Operation::All}, Op);
  Type *Element = nullptr;
  if (Op == Operation::Norm && (Name == "4" || Name == "8"))
    Element = Call.getType();
  else if (!HasDim && !IsLogical)
    Element = consumeType(Name, Call.getContext());
  if (!HasDim && (IsLogical ? !Name.empty() : !Element))
    return false;

  // A function that makes an array takes its descriptor first. The mask is
  // last, but for maxloc's flag.
  std::optional<unsigned> Mask;
  if (!IsLogical && Op != Operation::Norm)
    Mask = Call.arg_size() - 1 - IsLocation;
  Reducer Writer(Call, Op);
  if (!Writer.takeOperands(HasDim || IsLocation, Mask, Element) ||
      (Opts.StrictFp && Writer.rounds()))
    return false;
  if (IsLocation)
    return Writer.location(HasDim);
  return HasDim ? Writer.alongDimension(2) : Writer.whole();
}

//===----------------------------------------------------------------------===//
// dot_product and matmul
//===----------------------------------------------------------------------===//

/// The sum over k of Left(LeftAt..., k) * Right(k, RightAt...).
static Value *innerProduct(ArrayBuilder &B, const Array &Left, Indices LeftAt,
                           const Array &Right, Indices RightAt, Type *Element,
                           Type *Sum) {
  AllocaInst *Total = B.variable(Constant::getNullValue(Sum));
  B.forEach(Right.Extents[0], [&](Indices K) {
    SmallVector<Value *, 2> Row(LeftAt), Column(K);
    Row.push_back(K[0]);
    append_range(Column, RightAt);
    Value *First = convert(B, B.CreateLoad(Element, B.address(Left, Row)), Sum);
    Value *Second =
        convert(B, B.CreateLoad(Element, B.address(Right, Column)), Sum);
    Value *Term = multiply(B, First, Second);
    B.CreateStore(add(B, B.read(Total), Term), Total);
  });
  return convert(B, B.read(Total), Element);
}

bool fortran::expandProduct(CallBase &Call, StringRef Name,
                            const Options &Opts) {
  bool IsDot = Name.consume_front("DotProduct");
  if (!IsDot && !Name.consume_front("Matmul"))
    return false;
  bool IsTransposed = Name.consume_front("Transpose");
  Type *Element = consumeType(Name, Call.getContext());
  if (!Element || (!IsDot && consumeType(Name, Call.getContext()) != Element) ||
      !Name.empty() || (Opts.StrictFp && Element->isFloatingPointTy()))
    return false;
  unsigned First = !IsDot;
  std::optional<Facts> LeftFacts = typeOf(Call, First),
                       RightFacts = typeOf(Call, First + 1);
  if (!LeftFacts || !RightFacts || !LeftFacts->Rank || !RightFacts->Rank ||
      (!IsDot && !typeOf(Call, 0)))
    return false;

  ArrayBuilder B(&Call);
  Array Left = B.load(Call.getArgOperand(First), LeftFacts->Rank),
        Right = B.load(Call.getArgOperand(First + 1), RightFacts->Rank);
  if (IsTransposed) {
    std::reverse(Left.Extents.begin(), Left.Extents.end());
    std::reverse(Left.Strides.begin(), Left.Strides.end());
  }
  // The name of a dot product gives only its result's type.
  Value *Fits = B.CreateICmpEQ(Left.Extents.back(), Right.Extents[0]);
  for (unsigned Index = 0; IsDot && Index < 2; ++Index)
    Fits = B.CreateAnd(Fits, B.hasElements(Call.getArgOperand(Index), Element));
  AllocaInst *Result = B.variable(Constant::getNullValue(Element));
  auto Multiply = [&] {
    if (IsDot) {
      B.CreateStore(
          innerProduct(B, Left, {}, Right, {}, Element, widened(Element)),
          Result);
      return;
    }
    SmallVector<Value *, 2> Extents(drop_end(Left.Extents));
    size_t Rows = Extents.size();
    append_range(Extents, drop_begin(Right.Extents));
    Array To = B.allocate(Extents, Element->getPrimitiveSizeInBits() / 8);
    B.store(Call.getArgOperand(0), To);
    B.forEach(Extents, [&](Indices At) {
      Value *Sum = innerProduct(B, Left, At.take_front(Rows), Right,
                                At.drop_front(Rows), Element, Element);
      B.CreateStore(Sum, B.address(To, At));
    });
  };
  B.when(Fits, Multiply, [&] {
    Value *Answer = B.callRuntime(Call, {First, First + 1});
    if (IsDot)
      B.CreateStore(Answer, Result);
  });
  if (IsDot)
    Call.replaceAllUsesWith(B.read(Result));
  return true;
}
