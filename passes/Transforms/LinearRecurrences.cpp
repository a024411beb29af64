//===- LinearRecurrences.cpp - First-order recurrences as scans -----------===//

#include "Transforms/LinearRecurrences.h"
#include "Scratch/ForwardSlice.h"
#include "Scratch/Placeholders.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

namespace {

/// The instructions that lead from a phi to its next value.
class LinearUpdate {
public:
  LinearUpdate(PHINode &Phi, Scratch &U);

  bool isLinear() const;
  /// The derivative of V by the phi, computed beside V.
  Value *factorOf(Value *V);

  Value *Next;

private:
  bool varies(const Value *V) const { return Affected.All.contains(V); }
  bool isLinear(Instruction &I) const;

  PHINode &Phi;
  Scratch &U;
  ForwardSlice Affected;
  SetVector<Instruction *> Steps;
  DenseMap<Value *, Value *> Factors;
};

} // namespace

LinearUpdate::LinearUpdate(PHINode &Phi, Scratch &U)
    : Next(Phi.getIncomingValueForBlock(U.root().getLoopLatch())), Phi(Phi),
      U(U), Affected(&Phi, U.root(), U) {
  auto Visit = [&](Value *V) {
    if (V != &Phi && varies(V))
      Steps.insert(cast<Instruction>(V));
  };
  Visit(Next);
  for (size_t Index = 0; Index < Steps.size(); ++Index)
    for_each(Steps[Index]->operands(), Visit);
}

static bool isMultiplyAdd(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::fma, Intrinsic::fmuladd},
                              Call->getIntrinsicID());
}

bool LinearUpdate::isLinear(Instruction &I) const {
  if (Affected.Controlled.contains(&I))
    return false;
  auto Varies = [&](unsigned Operand) { return varies(I.getOperand(Operand)); };
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FNeg:
    return true;
  case Instruction::Mul:
  case Instruction::FMul:
    return Varies(0) != Varies(1);
  case Instruction::FDiv:
    return !Varies(1);
  case Instruction::Shl:
    return isa<ConstantInt>(I.getOperand(1));
  case Instruction::Select:
    return !Varies(0);
  case Instruction::PHI: // An inner loop's product could leave the range
                         // unseen.
    return I.getType()->isIntegerTy() || !U.Loops.isLoopHeader(I.getParent());
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::Trunc:
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return I.getType()->getScalarSizeInBits() >=
           Phi.getType()->getScalarSizeInBits();
  default:
    return isMultiplyAdd(I) && !(Varies(0) && Varies(1));
  }
}

bool LinearUpdate::isLinear() const {
  // With choices alone it is a last value, which needs no scan.
  return !Phi.getType()->isIntegerTy(1) &&
         !all_of(Steps, IsaPred<PHINode, SelectInst>) &&
         all_of(Steps, [&](Instruction *I) { return isLinear(*I); });
}

Value *LinearUpdate::factorOf(Value *V) {
  Type *T = V->getType();
  if (!varies(V))
    return Constant::getNullValue(T);
  if (V == &Phi)
    return T->isIntegerTy() ? ConstantInt::get(T, 1) : ConstantFP::get(T, 1);
  if (Value *Known = Factors.lookup(V))
    return Known;

  auto *I = cast<Instruction>(V);
  // A run that starts from zero has values that the serial loop never has.
  I->dropPoisonGeneratingFlags();
  Instruction *Copy = I->clone();
  Copy->insertAfter(I);
  Factors[V] = Copy;
  // Terms are replaced, and what scales or chooses them stays.
  bool Multiplies =
      isMultiplyAdd(*I) || is_contained({Instruction::Mul, Instruction::FMul,
                                         Instruction::FDiv, Instruction::Shl},
                                        I->getOpcode());
  unsigned Operands = isa<CallInst>(I) ? 3 : I->getNumOperands();
  bool HasFactor =
      Multiplies && (varies(I->getOperand(0)) || varies(I->getOperand(1)));
  for (unsigned Index = isa<SelectInst>(I); Index < Operands; ++Index)
    if (Value *Operand = I->getOperand(Index);
        varies(Operand) || !HasFactor || Index == 2)
      Copy->setOperand(Index, factorOf(Operand));
  return Copy;
}

bool offload::isLinearRecurrence(PHINode &Phi, Scratch &U) {
  return LinearUpdate(Phi, U).isLinear();
}

Reduction offload::prepareLinearRecurrence(PHINode &Phi, Scratch &U) {
  LinearUpdate Update(Phi, U);
  assert(Update.isLinear());
  Type *T = Phi.getType();
  Reduction Result;
  Result.Combine = T->isIntegerTy() ? ReductionOp::Add : ReductionOp::FAdd;
  Result.Phis = {&Phi};
  Result.IsLinear = true;

  IRBuilder<> B(&Phi);
  auto AddPhi = [&](Type *Of) {
    PHINode *Added = Result.Phis.emplace_back(B.CreatePHI(Of, 2));
    Added->addIncoming(Result.identity(Result.Phis.size() - 1), &U.prologue());
    return Added;
  };
  PHINode *Product = AddPhi(T);
  PHINode *Exponent = T->isIntegerTy() ? nullptr : AddPhi(B.getInt64Ty());
  Value *Factor = Update.factorOf(Update.Next);
  BasicBlock *Latch = U.root().getLoopLatch();
  B.SetInsertPoint(Latch->getTerminator());
  if (!Exponent) {
    Product->addIncoming(B.CreateMul(Product, Factor), Latch);
    return Result;
  }

  auto IsFinite = [&](Value *X) {
    return B.CreateFCmpOLT(B.CreateUnaryIntrinsic(Intrinsic::fabs, X),
                           ConstantFP::getInfinity(T));
  };
  Value *IsOrdinary = B.createIsFPClass(Factor, fcNormal | fcZero);
  IsOrdinary = B.CreateAnd(IsOrdinary, IsFinite(B.CreateFAdd(Factor, Factor)));
  CheckCall::create(B, B.CreateAnd(IsOrdinary, IsFinite(Update.Next)),
                    CheckKind::Value);
  auto [NextProduct, NextExponent] =
      multiplyScaled(B, Product, Exponent, Factor);
  Product->addIncoming(NextProduct, Latch);
  Exponent->addIncoming(NextExponent, Latch);
  return Result;
}
