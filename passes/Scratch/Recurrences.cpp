//===- Recurrences.cpp - What loops carry between iterations --------------===//

#include "Scratch/Recurrences.h"

using namespace llvm;
using namespace offload;

namespace {

/// Where an IEEE number keeps its exponent.
struct FloatLayout {
  explicit FloatLayout(Type *T)
      : Bits(IntegerType::get(T->getContext(), T->getScalarSizeInBits())),
        Shift(T->getFPMantissaWidth() - 1),
        Bias(APFloat::semanticsMaxExponent(T->getFltSemantics())) {}

  IntegerType *Bits;
  uint64_t Shift;
  int64_t Bias;
};

} // namespace

std::pair<Value *, Value *> offload::multiplyScaled(IRBuilderBase &B,
                                                    Value *Significand,
                                                    Value *Exponent,
                                                    Value *Factor) {
  Type *T = Factor->getType();
  FloatLayout Format(T);
  Value *Product =
      B.CreateBitCast(B.CreateFMul(Significand, Factor), Format.Bits);
  Value *Field =
      B.CreateAnd(B.CreateLShr(Product, Format.Shift), 2 * Format.Bias + 1);
  Value *IsZero = B.CreateIsNull(Field);
  Value *Excess = B.CreateSelect(
      IsZero, Field,
      B.CreateSub(Field, ConstantInt::get(Format.Bits, Format.Bias)));
  Value *Normal = B.CreateSub(Product, B.CreateShl(Excess, Format.Shift));
  Value *Sum = B.CreateAdd(Exponent, B.CreateSExt(Excess, B.getInt64Ty()));
  return {B.CreateBitCast(Normal, T),
          B.CreateSelect(IsZero, B.getInt64(0), Sum)};
}

/// X * 2^Exponent. Three factors that are normal span the whole range.
static Value *scale(IRBuilderBase &B, Value *X, Value *Exponent) {
  FloatLayout Format(X->getType());
  for (unsigned Round = 0; Round < 3; ++Round) {
    Value *Part = B.CreateBinaryIntrinsic(
        Intrinsic::smax,
        B.CreateBinaryIntrinsic(Intrinsic::smin, Exponent,
                                B.getInt64(Format.Bias - 1)),
        B.getInt64(1 - Format.Bias));
    Exponent = B.CreateSub(Exponent, Part);
    Value *Field =
        B.CreateTrunc(B.CreateAdd(Part, B.getInt64(Format.Bias)), Format.Bits);
    X = B.CreateFMul(
        X, B.CreateBitCast(B.CreateShl(Field, Format.Shift), X->getType()));
  }
  return X;
}

/// The later run started from zero, so it lacks the earlier one's value times
/// its own product.
static SmallVector<Value *, 3> combineLinear(IRBuilderBase &B,
                                             ArrayRef<Value *> Earlier,
                                             ArrayRef<Value *> Later) {
  if (Earlier[0]->getType()->isIntegerTy()) {
    Value *Scaled = B.CreateMul(Earlier[0], Later[1]);
    return {B.CreateAdd(Scaled, Later[0]), B.CreateMul(Earlier[1], Later[1])};
  }
  Value *Scaled = scale(B, B.CreateFMul(Earlier[0], Later[1]), Later[2]);
  auto [Significand, Exponent] = multiplyScaled(
      B, Earlier[1], B.CreateAdd(Earlier[2], Later[2]), Later[1]);
  return {B.CreateFAdd(Scaled, Later[0]), Significand, Exponent};
}

// `x = 2 * x - 1` stays at one for ever, while a run that starts from zero
// grows until it has no digit of that left. Where the factors shrink, a run's
// errors are no larger than those of a sum.
Value *Reduction::isAccurate(IRBuilderBase &B, ArrayRef<Value *> Later,
                             ArrayRef<Value *> Both) const {
  constexpr int64_t MostBitsLost = 4;
  Type *T = Phis[0]->getType();
  if (!IsLinear || T->isIntegerTy())
    return B.getTrue();
  Value *Size = B.CreateUnaryIntrinsic(Intrinsic::fabs, Both[0]);
  Value *IsFinite = B.CreateFCmpOLT(Size, ConstantFP::getInfinity(T));
  Value *Shrinks = B.CreateICmpSLT(Later[2], B.getInt64(MostBitsLost));
  Value *Largest = B.CreateFMul(Size, ConstantFP::get(T, 1 << MostBitsLost));
  Value *Keeps = B.CreateFCmpOLE(
      B.CreateUnaryIntrinsic(Intrinsic::fabs, Later[0]), Largest);
  return B.CreateAnd(IsFinite, B.CreateOr(Shrinks, Keeps));
}

Constant *Reduction::identity(unsigned Word) const {
  Type *T = Phis[Word]->getType();
  // Starting every run from the best so far changes no minimum. The identity of
  // fmin and fmax is NaN, which finite math and traps do not allow.
  if (!Combine || isFloatExtremum(*Combine))
    return nullptr;
  if (IsLinear && Word == 1)
    return T->isIntegerTy() ? ConstantInt::get(T, 1) : ConstantFP::get(T, 1);
  return Word ? Constant::getNullValue(T) : identityOf(*Combine, T);
}

SmallVector<Value *, 3> Reduction::combine(IRBuilderBase &B,
                                           ArrayRef<Value *> Earlier,
                                           ArrayRef<Value *> Later) const {
  assert(Earlier.size() == Phis.size() && Later.size() == Phis.size());
  if (IsLinear)
    return combineLinear(B, Earlier, Later);
  if (Combine)
    return {offload::combine(B, *Combine, Earlier[0], Later[0])};

  // Threads interleave, so the iteration numbers say which update really came
  // second. It wins if it would have in the serial loop.
  Value *InOrder = B.CreateICmpULT(Earlier.back(), Later.back());
  Value *TakesLater = InOrder;
  if (Improves) {
    Value *Beats = B.CreateCmp(*Improves, Later[0], Earlier[0]);
    TakesLater = B.CreateSelect(
        InOrder, Beats,
        B.CreateNot(B.CreateCmp(*Improves, Earlier[0], Later[0])));
  }
  TakesLater = B.CreateAnd(TakesLater, B.CreateIsNotNull(Later.back()));
  SmallVector<Value *, 3> Result;
  for (auto [Old, New] : zip(Earlier, Later))
    Result.push_back(B.CreateSelect(TakesLater, New, Old));
  return Result;
}
