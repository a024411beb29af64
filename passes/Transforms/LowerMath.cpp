//===- LowerMath.cpp - Give libm calls one side-effect-free form ----------===//
//
// A function with an exact result becomes an LLVM intrinsic, and any other a
// call that each target maps to its own library (Support/Math.h). Functions
// with two results, and those of complex numbers, are written in terms of
// these.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Support/Math.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace offload;

namespace {

class MathLowering {
public:
  explicit MathLowering(CallInst &Call)
      : B(&Call), Call(Call), Arguments(Call.args()) {}

  /// Null for a function without a result.
  Value *lower(StringRef Name);
  Value *divideComplex();

private:
  Value *math(StringRef Name, ArrayRef<Value *> Operands) {
    return createMathCall(B, Name, Operands);
  }
  Value *real(double Number) {
    return ConstantFP::get(Arguments[0]->getType(), Number);
  }
  Value *abs(Value *X) { return B.CreateUnaryIntrinsic(Intrinsic::fabs, X); }
  Value *isFinite(Value *X) {
    return B.CreateFCmpOLT(abs(X), ConstantFP::getInfinity(X->getType()));
  }
  Value *pair(Value *First, Value *Second);
  Value *lowerComplex(StringRef Name);
  Value *complexRoot(Value *Re, Value *Im);
  Value *lowerTwoResults(StringRef Name);

  IRBuilder<> B;
  CallInst &Call;
  SmallVector<Value *, 4> Arguments;
};

} // namespace

/// Packs two results as the call returns them.
Value *MathLowering::pair(Value *First, Value *Second) {
  Value *Empty = PoisonValue::get(Call.getType());
  if (Call.getType()->isVectorTy())
    return B.CreateInsertElement(
        B.CreateInsertElement(Empty, First, uint64_t(0)), Second, 1);
  return B.CreateInsertValue(B.CreateInsertValue(Empty, First, 0), Second, 1);
}

/// Scales the divisor by a power of two, as C's annex G does. Its rules for
/// infinities and NaN are left to the serial code.
Value *MathLowering::divideComplex() {
  Value *A = Arguments[0], *Bi = Arguments[1];
  Value *Largest = B.CreateMaxNum(abs(Arguments[2]), abs(Arguments[3]));
  Value *Shift = B.CreateNeg(math("ilogb", Largest));
  Value *C = math("ldexp", {Arguments[2], Shift});
  Value *D = math("ldexp", {Arguments[3], Shift});
  Value *Norm = B.CreateFAdd(B.CreateFMul(C, C), B.CreateFMul(D, D));
  auto Scale = [&](Value *Sum) {
    return math("ldexp", {B.CreateFDiv(Sum, Norm), Shift});
  };
  Value *Re = Scale(B.CreateFAdd(B.CreateFMul(A, C), B.CreateFMul(Bi, D)));
  Value *Im = Scale(B.CreateFSub(B.CreateFMul(Bi, C), B.CreateFMul(A, D)));
  CheckCall::create(B, B.CreateAnd(isFinite(Re), isFinite(Im)),
                    CheckKind::Value);
  return pair(Re, Im);
}

/// The larger part comes from a sum without cancellation, and the smaller from
/// that. Arguments that would need scaling are left to the serial code.
Value *MathLowering::complexRoot(Value *Re, Value *Im) {
  Value *Length = math("hypot", {Re, Im});
  Value *IsZero = B.CreateFCmpOEQ(Length, real(0));
  Value *IsNormal =
      B.createIsFPClass(B.CreateFMul(Length, real(0.25)), fcNormal);
  Value *Sum = B.CreateFAdd(Length, abs(Re));
  CheckCall::create(B, B.CreateOr(IsZero, B.CreateAnd(IsNormal, isFinite(Sum))),
                    CheckKind::Value);
  Value *Larger =
      B.CreateUnaryIntrinsic(Intrinsic::sqrt, B.CreateFMul(Sum, real(0.5)));
  Value *Smaller = B.CreateFMul(
      B.CreateFDiv(abs(Im), B.CreateSelect(IsZero, real(1), Larger)),
      real(0.5));
  Value *IsRight = B.CreateFCmpOGT(Re, real(0));
  Value *First = B.CreateSelect(IsRight, Larger, Smaller);
  return pair(First,
              B.CreateCopySign(B.CreateSelect(IsRight, Smaller, Larger), Im));
}

Value *MathLowering::lowerComplex(StringRef Name) {
  if (Arguments.size() == 1)
    Arguments = {B.CreateExtractElement(Arguments[0], uint64_t(0)),
                 B.CreateExtractElement(Arguments[0], 1)};
  Value *Re = Arguments[0], *Im = Arguments[1];
  if (Name == "cabs")
    return math("hypot", {Re, Im});
  if (Name == "csqrt")
    return complexRoot(Re, Im);
  if (Name == "carg")
    return math("atan2", {Im, Re});
  Value *Length =
      Name == "cexp" ? math("exp", Re) : math("log", math("hypot", {Re, Im}));
  CheckCall::create(B, B.CreateAnd(isFinite(Length), isFinite(Im)),
                    CheckKind::Value);
  if (Name == "clog")
    return pair(Length, math("atan2", {Im, Re}));
  return pair(B.CreateFMul(Length, math("cos", Im)),
              B.CreateFMul(Length, math("sin", Im)));
}

Value *MathLowering::lowerTwoResults(StringRef Name) {
  Value *X = Arguments[0], *First = nullptr, *Second = nullptr;
  if (Name == "sincos") {
    First = math("sin", X);
    Second = math("cos", X);
  } else if (Name == "modf") {
    Second = B.CreateUnaryIntrinsic(Intrinsic::trunc, X);
    First = B.CreateCopySign(B.CreateSelect(B.CreateFCmpOEQ(X, Second), real(0),
                                            B.CreateFSub(X, Second)),
                             X);
  } else {
    Value *IsOrdinary = B.CreateAnd(isFinite(X), B.CreateFCmpONE(X, real(0)));
    Second =
        B.CreateSelect(IsOrdinary, B.CreateAdd(math("ilogb", X), B.getInt32(1)),
                       B.getInt32(0));
    First = math("ldexp", {X, B.CreateNeg(Second)});
  }
  if (Arguments.size() == 1)
    return pair(First, Second);
  if (Name == "sincos")
    B.CreateStore(std::exchange(First, nullptr), Arguments[1]);
  B.CreateStore(Second, Arguments.back());
  return First;
}

Value *MathLowering::lower(StringRef Name) {
  Value *X = Arguments[0];
  Intrinsic::ID Exact = StringSwitch<Intrinsic::ID>(Name)
                            .Case("ceil", Intrinsic::ceil)
                            .Case("copysign", Intrinsic::copysign)
                            .Case("fabs", Intrinsic::fabs)
                            .Case("floor", Intrinsic::floor)
                            .Case("fma", Intrinsic::fma)
                            .Case("fmax", Intrinsic::maxnum)
                            .Case("fmin", Intrinsic::minnum)
                            .Case("nearbyint", Intrinsic::rint)
                            .Case("rint", Intrinsic::rint)
                            .Case("roundeven", Intrinsic::rint)
                            .Case("sqrt", Intrinsic::sqrt)
                            .Case("trunc", Intrinsic::trunc)
                            .Default(Intrinsic::not_intrinsic);
  if (Exact)
    return B.CreateIntrinsic(Exact, {X->getType()}, Arguments);
  if (mathWritesMemory(Name))
    return lowerTwoResults(Name);
  if (is_contained({"cabs", "carg", "cexp", "clog", "csqrt"}, Name))
    return lowerComplex(Name);
  if (Name.ends_with("lrint") || Name.ends_with("lround"))
    return B.CreateFPToSI(lower(Name.ltrim('l')), Call.getType());
  if (Name == "powi")
    return math("pow", {X, B.CreateSIToFP(Arguments[1], X->getType())});
  if (Name == "pow" &&
      PatternMatch::match(Arguments[1], PatternMatch::m_SpecificFP(2)))
    return B.CreateFMul(X, X);
  if (Name == "ilogb") // Libraries disagree about zero and NaN.
    CheckCall::create(B, B.CreateFCmpONE(X, real(0)), CheckKind::Value);
  return math(Name == "scalbn" ? "ldexp" : Name, Arguments);
}

/// Whether the serial code will really call a function that another file could
/// define. It may not even link with one that LLVM expands or folds.
static bool mayBeReplaced(CallInst &Call, Value *Lowered) {
  if (isa<IntrinsicInst>(Call) || mathName(Call).empty())
    return false;
  return Call.isNoBuiltin() || (!all_of(Call.args(), IsaPred<Constant>) &&
                                (!Lowered || (isa<CallInst>(Lowered) &&
                                              !isa<IntrinsicInst>(Lowered))));
}

Expected<bool> offload::lowerMath(Scratch &U) {
  for (Instruction &I : make_early_inc_range(instructions(U.function()))) {
    Value *Result = nullptr;
    auto *Call = dyn_cast<CallInst>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    IRBuilder<> B(&I);
    if (I.getOpcode() == Instruction::FRem && !I.getType()->isVectorTy())
      Result = createMathCall(B, "fmod", {I.getOperand(0), I.getOperand(1)});
    else if (!Callee)
      continue;
    else if (is_contained({"__divdc3", "__divsc3"}, Callee->getName()) &&
             !U.S.Opts.StrictFp)
      Result = MathLowering(*Call).divideComplex();
    else if (StringRef Name = mathName(*Call); !Name.empty())
      Result = MathLowering(*Call).lower(Name);
    else
      continue;
    if (Callee && mayBeReplaced(*Call, Result))
      U.Speculated.MathFunctions.insert(Callee);
    if (Result)
      I.replaceAllUsesWith(Result);
    I.eraseFromParent();
  }
  return true;
}
