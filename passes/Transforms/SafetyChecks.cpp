//===- SafetyChecks.cpp - Tests that hardening adds to a loop -------------===//
//
// UndefinedBehaviorSanitizer and _FORTIFY_SOURCE wrap arithmetic and copies in
// calls. These are spelt out, so that the model sees the plain operation and
// the kernel still makes the test.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

/// Each signed operation has become a call with two results. With the plain
/// result on its own, bounds and subscripts are arithmetic again, and `sum +=
/// x` is a scan whose running value is tested for overflow.
static void separateResult(WithOverflowInst &Call) {
  Value *Plain = nullptr;
  for (User *Use : make_early_inc_range(Call.users())) {
    auto *Part = dyn_cast<ExtractValueInst>(Use);
    if (!Part || Part->getIndices()[0] != 0)
      continue;
    if (!Plain)
      Plain = IRBuilder<>(&Call).CreateBinOp(Call.getBinaryOp(), Call.getLHS(),
                                             Call.getRHS());
    Part->replaceAllUsesWith(Plain);
  }
}

/// __memcpy_chk and its kin take the size of the destination as well.
static void lowerFortified(CallInst &Call, LibFunc Which, Scratch &U) {
  IRBuilder<> B(&Call);
  Value *To = Call.getArgOperand(0), *From = Call.getArgOperand(1),
        *Bytes = Call.getArgOperand(2);
  CheckCall::create(B, B.CreateICmpULE(Bytes, Call.getArgOperand(3)),
                    CheckKind::Fatal);
  if (Which == LibFunc_memset_chk)
    B.CreateMemSet(To, B.CreateTrunc(From, B.getInt8Ty()), Bytes, Align(1));
  else if (Which == LibFunc_memcpy_chk)
    B.CreateMemCpy(To, Align(1), From, Align(1), Bytes);
  else
    B.CreateMemMove(To, Align(1), From, Align(1), Bytes);
  Call.replaceAllUsesWith(To);
  Call.eraseFromParent();
  U.Speculated.HasRarePaths = true;
}

Expected<bool> offload::lowerSafetyChecks(Scratch &U) {
  Function &F = U.function();
  const TargetLibraryInfo &Library = U.library();
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    auto *Call = dyn_cast<CallInst>(I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    LibFunc Which = NotLibFunc;
    if (!Callee)
      continue;
    if (auto *Checked = dyn_cast<WithOverflowInst>(Call)) {
      separateResult(*Checked);
    } else if (Callee->getIntrinsicID() == Intrinsic::objectsize) {
      Call->replaceAllUsesWith(lowerObjectSizeCall(cast<IntrinsicInst>(Call),
                                                   U.layout(), &Library,
                                                   /*MustSucceed=*/true));
      Call->eraseFromParent();
    } else if (Callee->isDeclaration() && Library.getLibFunc(*Callee, Which) &&
               is_contained({LibFunc_memcpy_chk, LibFunc_memmove_chk,
                             LibFunc_memset_chk},
                            Which)) {
      lowerFortified(*Call, Which, U);
    }
  }
  return true;
}
