//===- Cpu.cpp - Kernels on host threads ----------------------------------===//

#include "Support/Math.h"
#include "Target/Backend.h"
#include "Target/Targets.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace offload;

void offload::lowerForHost(Function &Entry) {
  for (Instruction &I : make_early_inc_range(instructions(Entry))) {
    auto *Call = dyn_cast<CallInst>(&I);
    std::optional<StringRef> Name =
        Call ? neutralMathName(*Call->getCalledFunction()) : std::nullopt;
    if (!Name)
      continue;
    IRBuilder<> B(Call);
    SmallVector<Value *, 3> Arguments(Call->args());
    bool IsSingle = Arguments[0]->getType()->isFloatTy();
    Call->replaceAllUsesWith(
        callPure(B, *Name + (IsSingle ? "f" : ""), Call->getType(), Arguments));
    Call->eraseFromParent();
  }
}
