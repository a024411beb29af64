//===- LongDoubles.cpp - Fold constants of type long double ---------------===//
//
// Devices have no long double, but a constant of that type needs none.
// libstdc++'s distributions compute from the engine's range how often to call
// it:
//
//   size_t log2r = std::log(r) / std::log(2.0L);
//
// LLVM folds the arithmetic and leaves the calls. They are evaluated here, by
// the compiler's own libm, if its long double is the target's.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transforms.h"
#include "llvm/IR/IntrinsicInst.h"
#include <cmath>
#include <cstring>

using namespace llvm;
using namespace offload;

using Evaluator = long double (*)(long double);

static Evaluator evaluatorFor(CallInst &Call, Scratch &U) {
  LibFunc Which = NotLibFunc;
  Intrinsic::ID Id = Call.getIntrinsicID();
  if (!Id && !U.library().getLibFunc(Call, Which))
    return nullptr;
  if (Id == Intrinsic::log || Which == LibFunc_logl)
    return logl;
  if (Id == Intrinsic::log2 || Which == LibFunc_log2l)
    return log2l;
  if (Id == Intrinsic::sqrt || Which == LibFunc_sqrtl)
    return sqrtl;
  return nullptr;
}

Expected<bool> offload::foldLongDoubles(Scratch &U) {
  constexpr unsigned X87Digits = 64, X87Bytes = 10;
  if (std::numeric_limits<long double>::digits != X87Digits)
    return false;
  bool Changed = false;
  for (Instruction *I : U.body()) {
    auto *Call = dyn_cast<CallInst>(I);
    auto *Argument =
        Call && Call->getType()->isX86_FP80Ty() && Call->arg_size() == 1
            ? dyn_cast<ConstantFP>(Call->getArgOperand(0))
            : nullptr;
    // Anything else would set errno.
    if (!Argument || Argument->isNegative() || !Argument->getValue().isNormal())
      continue;
    Evaluator Evaluate = evaluatorFor(*Call, U);
    if (!Evaluate)
      continue;
    long double Number = 0;
    std::memcpy(&Number, Argument->getValue().bitcastToAPInt().getRawData(),
                X87Bytes);
    Number = Evaluate(Number);
    uint64_t Words[2] = {};
    std::memcpy(Words, &Number, X87Bytes);
    Call->replaceAllUsesWith(
        ConstantFP::get(Call->getType(), APFloat(APFloat::x87DoubleExtended(),
                                                 APInt(8 * X87Bytes, Words))));
    Call->eraseFromParent();
    Changed = true;
  }
  return Changed;
}
