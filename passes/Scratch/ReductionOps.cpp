//===- ReductionOps.cpp - The associative operations of reductions --------===//

#include "Scratch/ReductionOps.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

static constexpr std::pair<ReductionOp, Instruction::BinaryOps> Opcodes[] = {
    {ReductionOp::Add, Instruction::Add},
    {ReductionOp::Multiply, Instruction::Mul},
    {ReductionOp::And, Instruction::And},
    {ReductionOp::Or, Instruction::Or},
    {ReductionOp::Xor, Instruction::Xor},
    {ReductionOp::FAdd, Instruction::FAdd},
    {ReductionOp::FMultiply, Instruction::FMul}};

static constexpr std::pair<ReductionOp, Intrinsic::ID> Intrinsics[] = {
    {ReductionOp::SMin, Intrinsic::smin},
    {ReductionOp::SMax, Intrinsic::smax},
    {ReductionOp::UMin, Intrinsic::umin},
    {ReductionOp::UMax, Intrinsic::umax},
    {ReductionOp::FMin, Intrinsic::minnum},
    {ReductionOp::FMax, Intrinsic::maxnum}};

static std::optional<Instruction::BinaryOps> opcodeFor(ReductionOp Op) {
  for (auto [Known, Opcode] : Opcodes)
    if (Known == Op)
      return Opcode;
  return std::nullopt;
}

static Intrinsic::ID intrinsicFor(ReductionOp Op) {
  for (auto [Known, Id] : Intrinsics)
    if (Known == Op)
      return Id;
  llvm_unreachable("the operation is no intrinsic");
}

bool offload::isModular(ReductionOp Op) { return opcodeFor(Op) && !rounds(Op); }

bool offload::rounds(ReductionOp Op) {
  return Op == ReductionOp::FAdd || Op == ReductionOp::FMultiply;
}

bool offload::isComparison(ReductionOp Op) {
  return Op == ReductionOp::Lesser || Op == ReductionOp::Greater;
}

bool offload::isFloatExtremum(ReductionOp Op) {
  return Op == ReductionOp::FMin || Op == ReductionOp::FMax || isComparison(Op);
}

std::optional<ReductionOp> offload::reductionOpOf(const Instruction &I,
                                                  const Value *Running) {
  if (count(I.operands(), Running) != 1)
    return std::nullopt;
  if (match(&I, m_LogicalAnd()))
    return ReductionOp::And;
  if (match(&I, m_LogicalOr()))
    return ReductionOp::Or;
  if (match(&I, m_Sub(m_Specific(Running), m_Value())))
    return ReductionOp::Add;
  if (match(&I, m_FSub(m_Specific(Running), m_Value())))
    return ReductionOp::FAdd;
  for (auto [Op, Opcode] : Opcodes)
    if (I.getOpcode() == Opcode)
      return Op;
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return std::nullopt;
  if (is_contained({Intrinsic::fma, Intrinsic::fmuladd},
                   Call->getIntrinsicID()) &&
      Call->getArgOperand(2) == Running)
    return ReductionOp::FAdd;
  for (auto [Op, Id] : Intrinsics)
    if (Call->getIntrinsicID() == Id)
      return Op;
  return std::nullopt;
}

Constant *offload::identityOf(ReductionOp Op, Type *T) {
  if (std::optional<Instruction::BinaryOps> Opcode = opcodeFor(Op))
    return ConstantExpr::getBinOpIdentity(*Opcode, T);
  if (isComparison(Op))
    return ConstantFP::getInfinity(T, /*Negative=*/Op == ReductionOp::Greater);
  if (isFloatExtremum(Op))
    return ConstantFP::getQNaN(T);
  return ConstantExpr::getIntrinsicIdentity(intrinsicFor(Op), T);
}

Value *offload::combine(IRBuilderBase &B, ReductionOp Op, Value *Left,
                        Value *Right) {
  if (std::optional<Instruction::BinaryOps> Opcode = opcodeFor(Op))
    return B.CreateBinOp(*Opcode, Left, Right);
  if (isComparison(Op))
    return B.CreateSelect(Op == ReductionOp::Lesser
                              ? B.CreateFCmpOLT(Right, Left)
                              : B.CreateFCmpOGT(Right, Left),
                          Right, Left);
  return B.CreateBinaryIntrinsic(intrinsicFor(Op), Left, Right);
}
