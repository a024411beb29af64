//===- Speculation.cpp - Run code that the serial loop might not ----------===//

#include "Scratch/Speculation.h"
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
