//===- OddIntegers.cpp - Widen integers such as i24 -----------------------===//
//
// A widened value has zeros above its old width.
//
//===----------------------------------------------------------------------===//

#include "Target/Backend.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace offload;

static bool isOdd(const Type *T) {
  return T->isIntegerTy() &&
         !is_contained({1U, 8U, 16U, 32U, 64U}, T->getIntegerBitWidth());
}

namespace {

class Widener {
public:
  explicit Widener(Function &F) : B(F.getContext()) {}
  void run(Function &F);

private:
  Value *zeroExtended(Value *V) {
    return Wide.count(V) ? Wide[V] : B.CreateZExt(V, B.getInt64Ty());
  }
  Value *signExtended(Value *V) {
    unsigned Spare = 64 - V->getType()->getIntegerBitWidth();
    return B.CreateAShr(B.CreateShl(zeroExtended(V), Spare), Spare);
  }
  Value *widenAccess(Instruction &I);
  Value *widen(Instruction &I);

  IRBuilder<> B;
  DenseMap<Value *, Value *> Wide;
};

} // namespace

Value *Widener::widenAccess(Instruction &I) {
  Value *Result =
      isa<StoreInst>(I) ? zeroExtended(I.getOperand(0)) : B.getInt64(0);
  unsigned Bytes = divideCeil(getLoadStoreType(&I)->getIntegerBitWidth(), 8);
  for (unsigned Byte = 0; Byte < Bytes; ++Byte) {
    Value *Pointer =
        B.CreatePtrAdd(getLoadStorePointerOperand(&I), B.getInt64(Byte));
    if (isa<StoreInst>(I))
      B.CreateStore(
          B.CreateTrunc(B.CreateLShr(Result, 8 * Byte), B.getInt8Ty()),
          Pointer);
    else
      Result = B.CreateOr(
          Result,
          B.CreateShl(zeroExtended(B.CreateLoad(B.getInt8Ty(), Pointer)),
                      8 * Byte));
  }
  return Result;
}

/// Null if the instruction is beyond this, which the back end will then report.
Value *Widener::widen(Instruction &I) {
  if (isa<LoadInst, StoreInst>(I))
    return widenAccess(I);
  if (isa<PHINode>(I))
    return B.CreatePHI(B.getInt64Ty(), I.getNumOperands());
  if (isa<SelectInst>(I))
    return B.CreateSelect(I.getOperand(0), zeroExtended(I.getOperand(1)),
                          zeroExtended(I.getOperand(2)));
  auto *Test = dyn_cast<ICmpInst>(&I);
  bool IsSigned =
      (Test && Test->isSigned()) ||
      is_contained({unsigned(Instruction::SDiv), unsigned(Instruction::SRem),
                    unsigned(Instruction::AShr), unsigned(Instruction::SExt),
                    unsigned(Instruction::SIToFP)},
                   I.getOpcode());
  auto Operand = [&](unsigned Index) {
    return IsSigned ? signExtended(I.getOperand(Index))
                    : zeroExtended(I.getOperand(Index));
  };
  if (Test)
    return B.CreateICmp(Test->getPredicate(), Operand(0), Operand(1));
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return B.CreateBinOp(Binary->getOpcode(), Operand(0), Operand(1));
  if (isa<TruncInst, ZExtInst, SExtInst, FreezeInst>(I))
    return isOdd(I.getType()) ? Operand(0)
                              : B.CreateTrunc(Operand(0), I.getType());
  if (isa<SIToFPInst, UIToFPInst>(I))
    return B.CreateSIToFP(Operand(0), I.getType());
  if (isa<FPToSIInst, FPToUIInst>(I))
    return B.CreateFPToSI(I.getOperand(0), B.getInt64Ty());
  return nullptr;
}

void Widener::run(Function &F) {
  SmallVector<Instruction *> Odd;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (isOdd(I.getType()) ||
          any_of(I.operands(), [](Value *V) { return isOdd(V->getType()); }))
        Odd.push_back(&I);

  for (Instruction *I : Odd) {
    B.SetInsertPoint(I);
    Value *Result = widen(*I);
    if (!Result)
      report_fatal_error(Twine("no SPIR-V for ") + I->getOpcodeName() +
                         " on an integer of unusual width");
    if (isa<PHINode>(I))
      Wide[I] = Result;
    else if (isOdd(I->getType()))
      Wide[I] = B.CreateAnd(Result, maskTrailingOnes<uint64_t>(
                                        I->getType()->getIntegerBitWidth()));
    else if (!isa<StoreInst>(I))
      I->replaceAllUsesWith(Result);
  }
  for (Instruction *I : Odd)
    if (auto *Phi = dyn_cast<PHINode>(I))
      for (auto [Option, From] : zip(Phi->incoming_values(), Phi->blocks()))
        cast<PHINode>(Wide[Phi])->addIncoming(zeroExtended(Option), From);
  for (Instruction *I : Odd)
    I->dropAllReferences();
  for (Instruction *I : Odd)
    I->eraseFromParent();
}

void offload::widenOddIntegers(Function &F) { Widener(F).run(F); }
