//===- Speculation.cpp - Run code that the serial loop might not ----------===//

#include "Scratch/Speculation.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace offload;

void offload::makeDivisionSafe(Instruction &Division) {
  IRBuilder<> B(&Division);
  Value *Divisor = B.CreateFreeze(Division.getOperand(1));
  Type *T = Divisor->getType();
  Value *Traps = B.CreateIsNull(Divisor);
  if (is_contained({Instruction::SDiv, Instruction::SRem},
                   Division.getOpcode())) {
    APInt Least = APInt::getSignedMinValue(T->getIntegerBitWidth());
    Division.setOperand(0, B.CreateFreeze(Division.getOperand(0)));
    Traps = B.CreateOr(
        Traps,
        B.CreateAnd(B.CreateICmpEQ(Divisor, Constant::getAllOnesValue(T)),
                    B.CreateICmpEQ(Division.getOperand(0), B.getInt(Least))));
  }
  Division.setOperand(1,
                      B.CreateSelect(Traps, ConstantInt::get(T, 1), Divisor));
}

Value *offload::straighten(BranchInst &Branch, unsigned Dropped,
                           IRBuilder<> &B) {
  B.SetInsertPoint(&Branch);
  Value *Holds =
      Dropped == 1 ? Branch.getCondition() : B.CreateNot(Branch.getCondition());
  Branch.getSuccessor(Dropped)->removePredecessor(Branch.getParent(),
                                                  /*KeepOneInputPHIs=*/true);
  B.SetInsertPoint(B.CreateBr(Branch.getSuccessor(1 - Dropped)));
  Branch.eraseFromParent();
  return Holds;
}

bool offload::dependsOnCountersOnly(const Value *Start, Scratch &U) {
  SetVector<const Value *> Seen;
  Seen.insert(Start);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    if (U.isInvariant(Seen[Next]))
      continue;
    auto *I = const_cast<Instruction *>(cast<Instruction>(Seen[Next]));
    if (I->mayReadOrWriteMemory() || I->getType()->isFloatingPointTy())
      return false;
    if (!isa<PHINode>(I))
      Seen.insert(I->op_begin(), I->op_end());
    else if (!U.Evolution->isSCEVable(I->getType()) ||
             !isa<SCEVAddRecExpr>(U.Evolution->getSCEV(I)))
      return false;
  }
  return true;
}

SmallVector<BasicBlock *> offload::armOf(BranchInst &Branch, unsigned Successor,
                                         const DominatorTree &Dominators) {
  SmallVector<BasicBlock *> Arm;
  if (Branch.getSuccessor(Successor)->getSinglePredecessor())
    Dominators.getDescendants(Branch.getSuccessor(Successor), Arm);
  return Arm;
}

CallInst *offload::callRuntime(IRBuilderBase &B, StringRef Name,
                               ArrayRef<Value *> Arguments, Type *Result) {
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  CallInst *Call = B.CreateCall(
      B.GetInsertBlock()->getModule()->getOrInsertFunction(
          ("__offload_" + Name).str(),
          FunctionType::get(Result ? Result : B.getVoidTy(), Types, false)),
      Arguments);
  Call->setDoesNotThrow();
  return Call;
}
