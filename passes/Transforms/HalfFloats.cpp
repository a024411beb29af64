//===- HalfFloats.cpp - _Float16 and __bf16 as integers -------------------===//
//
// Not every device has 16-bit floats. A value of either type becomes its 16
// bits, and each operation converts to float and back in integer arithmetic.
// That gives the same result: a float is more than twice as precise, so
// rounding twice cannot differ from rounding once.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

namespace {

class HalfLowering {
public:
  explicit HalfLowering(Instruction &I) : I(I), B(&I) {}

  /// What replaces the instruction; null if it stays.
  Value *lower();

private:
  Value *word(uint32_t Number) { return B.getInt32(Number); }
  Value *bitsOf(Value *V) {
    return B.CreateBitCast(V, B.getIntNTy(V->getType()->getScalarSizeInBits()));
  }
  Value *widen(Value *V);
  Value *narrow(Value *V, Type *To);
  Value *roundToOdd(Value *Double);
  Value *lowerPhi(PHINode &Phi);
  Value *lowerArithmetic();

  Instruction &I;
  IRBuilder<> B;
};

} // namespace

static bool isHalf(const Value *V) { return V->getType()->is16bitFPTy(); }

/// To float. Any other type passes through.
Value *HalfLowering::widen(Value *V) {
  if (!isHalf(V))
    return V;
  Value *Bits = B.CreateZExt(bitsOf(V), B.getInt32Ty());
  if (V->getType()->isBFloatTy())
    return B.CreateBitCast(B.CreateShl(Bits, 16), B.getFloatTy());
  Value *Size = B.CreateAnd(Bits, 0x7fff);
  // The exponent's bias goes from 15 to 127, and its top value from 31 to 255.
  Value *Bias = B.CreateSelect(B.CreateICmpUGE(Size, word(0x7c00)),
                               word(224 << 23), word(112 << 23));
  Value *Normal = B.CreateAdd(B.CreateShl(Size, 13), Bias);
  Value *Denormal =
      bitsOf(B.CreateFMul(B.CreateUIToFP(Size, B.getFloatTy()),
                          ConstantFP::get(B.getFloatTy(), 0x1p-24)));
  Value *Magnitude =
      B.CreateSelect(B.CreateICmpULT(Size, word(0x400)), Denormal, Normal);
  return B.CreateBitCast(
      B.CreateOr(Magnitude, B.CreateShl(B.CreateAnd(Bits, 0x8000), 16)),
      B.getFloatTy());
}

/// To float, with the last bit set if that is inexact, so that a second
/// rounding sees no false tie.
Value *HalfLowering::roundToOdd(Value *Double) {
  Value *Near = B.CreateFPTrunc(Double, B.getFloatTy());
  Value *Got = B.CreateUnaryIntrinsic(Intrinsic::fabs,
                                      B.CreateFPExt(Near, Double->getType()));
  Value *Wanted = B.CreateUnaryIntrinsic(Intrinsic::fabs, Double);
  Value *Below = B.CreateSub(
      bitsOf(Near), B.CreateZExt(B.CreateFCmpOGT(Got, Wanted), B.getInt32Ty()));
  return B.CreateBitCast(
      B.CreateOr(Below,
                 B.CreateZExt(B.CreateFCmpONE(Got, Wanted), B.getInt32Ty())),
      B.getFloatTy());
}

/// From float, to the nearest, with ties to even.
Value *HalfLowering::narrow(Value *V, Type *To) {
  Value *Bits = bitsOf(V), *Size = B.CreateAnd(Bits, 0x7fffffff);
  Value *IsNan = B.CreateICmpUGT(Size, word(0x7f800000));
  auto Round = [&](Value *Wide, unsigned Dropped) {
    Value *Odd = B.CreateAnd(B.CreateLShr(Wide, Dropped), 1);
    return B.CreateLShr(
        B.CreateAdd(Wide, B.CreateAdd(Odd, word((1 << (Dropped - 1)) - 1))),
        Dropped);
  };
  Value *Result = nullptr;
  if (To->isBFloatTy()) {
    Result = B.CreateSelect(IsNan, B.CreateOr(B.CreateLShr(Bits, 16), 0x40),
                            Round(Bits, 16));
  } else {
    // Adding a half leaves the multiple of 2^-24 in the low bits.
    Value *Denormal =
        B.CreateSub(bitsOf(B.CreateFAdd(B.CreateBitCast(Size, V->getType()),
                                        ConstantFP::get(V->getType(), 0.5))),
                    word(0x3f000000));
    Value *Normal = Round(B.CreateSub(Size, word(112 << 23)), 13);
    Value *Huge = B.CreateSelect(
        IsNan, B.CreateOr(B.CreateAnd(B.CreateLShr(Size, 13), 0x3ff), 0x7e00),
        word(0x7c00));
    Result = B.CreateSelect(B.CreateICmpULT(Size, word(0x38800000)), Denormal,
                            Normal);
    Result =
        B.CreateSelect(B.CreateICmpUGE(Size, word(0x47800000)), Huge, Result);
    Result = B.CreateOr(Result, B.CreateAnd(B.CreateLShr(Bits, 16), 0x8000));
  }
  return B.CreateBitCast(B.CreateTrunc(Result, B.getInt16Ty()), To);
}

Value *HalfLowering::lowerPhi(PHINode &Phi) {
  PHINode *Bits = B.CreatePHI(B.getInt16Ty(), Phi.getNumIncomingValues());
  for (BasicBlock *From : Phi.blocks()) {
    B.SetInsertPoint(From->getTerminator());
    Bits->addIncoming(Bits->getBasicBlockIndex(From) < 0
                          ? bitsOf(Phi.getIncomingValueForBlock(From))
                          : Bits->getIncomingValueForBlock(From),
                      From);
  }
  B.SetInsertPoint(Phi.getParent(), Phi.getParent()->getFirstInsertionPt());
  return B.CreateBitCast(Bits, Phi.getType());
}

Value *HalfLowering::lowerArithmetic() {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  Value *Result = nullptr;
  if (Call &&
      is_contained({Intrinsic::fabs, Intrinsic::sqrt, Intrinsic::minnum,
                    Intrinsic::maxnum, Intrinsic::copysign, Intrinsic::floor,
                    Intrinsic::ceil, Intrinsic::trunc, Intrinsic::rint},
                   Call->getIntrinsicID())) {
    SmallVector<Value *, 2> Arguments;
    for (Value *Argument : Call->args())
      Arguments.push_back(widen(Argument));
    Result =
        B.CreateIntrinsic(Call->getIntrinsicID(), {B.getFloatTy()}, Arguments);
  } else if (isa<BinaryOperator, UnaryOperator, FCmpInst, FPToSIInst,
                 FPToUIInst, SIToFPInst, UIToFPInst>(I)) {
    Instruction *Copy = I.clone();
    for (Use &Operand : Copy->operands())
      Operand = widen(Operand);
    if (isHalf(Copy))
      Copy->mutateType(B.getFloatTy());
    Result = B.Insert(Copy);
  }
  return Result && isHalf(&I) ? narrow(Result, I.getType()) : Result;
}

Value *HalfLowering::lower() {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return lowerPhi(*Phi);
  if (auto *Result = dyn_cast<ResultCall>(&I)) {
    Result->setStored(bitsOf(Result->stored()));
    return nullptr;
  }
  if (isa<StoreInst>(I)) {
    I.setOperand(0, bitsOf(I.getOperand(0)));
    return nullptr;
  }
  if (isa<LoadInst, SelectInst, FreezeInst>(I)) {
    Instruction *Copy = I.clone();
    Copy->clearSubclassOptionalData();
    for (Use &Operand : Copy->operands())
      if (isHalf(Operand))
        Operand = bitsOf(Operand);
    Copy->mutateType(B.getInt16Ty());
    return B.CreateBitCast(B.Insert(Copy), I.getType());
  }
  Value *First = I.getOperand(0);
  if (isa<FPExtInst>(I))
    return B.CreateFPExt(widen(First), I.getType());
  if (isa<FPTruncInst>(I) && First->getType()->getScalarSizeInBits() <= 64)
    return narrow(First->getType()->isDoubleTy() ? roundToOdd(First) : First,
                  I.getType());
  return lowerArithmetic();
}

Expected<bool> offload::lowerHalfFloats(Scratch &U) {
  bool Changed = false;
  for (Instruction *I : U.body()) {
    if (!isHalf(I) && none_of(I->operands(), isHalf))
      continue;
    Changed = true;
    if (Value *Lowered = HalfLowering(*I).lower()) {
      I->replaceAllUsesWith(Lowered);
      I->eraseFromParent();
    }
  }
  return Changed;
}
