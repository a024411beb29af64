//===- Intrinsics.cpp - Calls of flang's runtime as plain loops -----------===//

#include "Region/Fortran/Intrinsics.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

bool offload::fortran::expandRuntimeCall(CallBase &Call, const Options &Opts) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || !isa<CallInst>(Call) ||
      Call.hasFnAttr(Attribute::Cold))
    return false;
  StringRef Name = Callee->getName();
  if (!Name.consume_front("_FortranA") ||
      !(expandAssignment(Call, Name) || expandRearrangement(Call, Name) ||
        expandReduction(Call, Name, Opts) || expandProduct(Call, Name, Opts)))
    return false;
  Call.eraseFromParent();
  return true;
}
