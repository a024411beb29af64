//===- Contraction.cpp - Fuse where the serial code fuses -----------------===//
//
// clang leaves fusing to the back end, in two ways. By default it writes
// `a * b + c` as llvm.fmuladd, which is fused if the processor can. Under
// -ffp-contract=fast it only flags the operations, and an optimising back end
// fuses the pairs that it finds. Each device would choose for itself, so strict
// mode makes the host's choice here, and removes the freedom.
//
//===----------------------------------------------------------------------===//

#include "Support/Refusal.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

static bool hostHasFma(const Function &F) {
  if (!Triple(F.getParent()->getTargetTriple()).isX86())
    return true;
  return any_of(
      split(F.getFnAttribute("target-features").getValueAsString(), ','),
      [](StringRef Feature) {
        return Feature == "+fma" || Feature == "+fma4";
      });
}

/// Whether the value changes with each iteration, even after LLVM has hoisted
/// all that it can.
static bool followsCounter(Value *Start, const Loop &L) {
  SetVector<Value *> Seen;
  Seen.insert(Start);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Seen[Next]);
    if (!I || !L.contains(I))
      continue;
    if (isa<PHINode>(I) && I->getParent() == L.getHeader())
      return true;
    Seen.insert(I->op_begin(), I->op_end());
  }
  return false;
}

/// The product, perhaps negated, that this operand of a sum is, unless the back
/// end is sure to round it: x86 does so if the product has another use.
static Instruction *fusibleProduct(Value *Term, const Loop &L) {
  match(Term, m_OneUse(m_FNeg(m_Value(Term))));
  auto *Product = dyn_cast<Instruction>(Term);
  return Product && Product->getOpcode() == Instruction::FMul &&
                 Product->hasAllowContract() && Product->hasOneUse() &&
                 L.contains(Product) && !L.hasLoopInvariantOperands(Product)
             ? Product
             : nullptr;
}

/// Does to a sum with the contract flag what the back end will.
static Error contract(Instruction &Sum, Scratch &U) {
  const Loop *L = U.Loops.getLoopFor(Sum.getParent());
  if (!L)
    return Error::success();
  Instruction *Products[2] = {fusibleProduct(Sum.getOperand(0), *L),
                              fusibleProduct(Sum.getOperand(1), *L)};
  unsigned Side = !Products[0];
  Instruction *Product = Products[Side];
  if (!Product)
    return Error::success();
  // The optimiser may swap two products, or move one to another block.
  if (Products[1 - Side] || Product->getParent() != Sum.getParent() ||
      !followsCounter(Product, *L))
    return refuse(Reason::StrictFusion, &Sum);

  IRBuilder<> B(&Sum);
  bool Subtracts = Sum.getOpcode() == Instruction::FSub;
  Value *Factor = Product->getOperand(0), *Addend = Sum.getOperand(1 - Side);
  if ((Sum.getOperand(Side) != Product) != (Subtracts && Side == 1))
    Factor = B.CreateFNeg(Factor);
  if (Subtracts && Side == 0)
    Addend = B.CreateFNeg(Addend);
  Sum.replaceAllUsesWith(
      B.CreateIntrinsic(Intrinsic::fma, {Sum.getType()},
                        {Factor, Product->getOperand(1), Addend}));
  return Error::success();
}

Expected<bool> offload::fuseLikeHost(Scratch &U) {
  if (!U.S.Opts.StrictFp)
    return false;
  Function &F = U.function();
  bool HasFma = hostHasFma(F);
  U.refresh();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (match(&I, m_Intrinsic<Intrinsic::fmuladd>())) {
      IRBuilder<> B(&I);
      Value *X = I.getOperand(0), *Y = I.getOperand(1), *Z = I.getOperand(2);
      I.replaceAllUsesWith(
          HasFma ? B.CreateIntrinsic(Intrinsic::fma, {I.getType()}, {X, Y, Z})
                 : B.CreateFAdd(B.CreateFMul(X, Y), Z));
      I.eraseFromParent();
    } else if (HasFma && U.S.Opts.Optimizes &&
               is_contained({Instruction::FAdd, Instruction::FSub},
                            I.getOpcode()) &&
               I.hasAllowContract()) {
      if (Error E = contract(I, U))
        return E;
    }
  }
  for (Instruction &I : instructions(F))
    if (isa<FPMathOperator>(I))
      I.copyFastMathFlags(FastMathFlags());
  U.Evolution.reset();
  return true;
}
