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
    std::string Symbol = (*Name + (IsSingle ? "f" : "")).str();
    // lround needs libm's round, even if the file has a static one of its own.
    if (GlobalValue *Own = Entry.getParent()->getNamedValue(Symbol);
        Own && Own->hasLocalLinkage())
      Own->setName(Symbol + ".local");
    Call->replaceAllUsesWith(callPure(B, Symbol, Call->getType(), Arguments));
    Call->eraseFromParent();
  }
}
