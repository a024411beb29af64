//===- Placeholders.cpp - Calls that stand for what is generated later ----===//

#include "Analysis/Placeholders.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace offload;

static constexpr StringLiteral Names[] = {"",
                                          "offload.check",
                                          "offload.stay",
                                          "offload.iteration",
                                          "offload.require",
                                          "offload.cell",
                                          "offload.temporary",
                                          "offload.result"};

Placeholder offload::placeholderKind(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->getName().starts_with("offload."))
    return Placeholder::None;
  const auto *Name = find(Names, Callee->getName());
  return Name == std::end(Names) ? Placeholder::None
                                 : Placeholder(Name - Names);
}

CallInst *offload::createPlaceholder(IRBuilderBase &B, Placeholder Kind,
                                     ArrayRef<Value *> Arguments) {
  Type *Result = B.getVoidTy();
  if (Kind == Placeholder::Iteration)
    Result = B.getInt64Ty();
  if (Kind == Placeholder::Temporary)
    Result = B.getPtrTy();
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      Names[unsigned(Kind)], FunctionType::get(Result, /*isVarArg=*/true));
  auto *F = cast<Function>(Callee.getCallee());
  F->setDoesNotThrow();
  if (Kind == Placeholder::Iteration) {
    F->setDoesNotAccessMemory();
    F->setWillReturn();
  } else {
    F->setOnlyAccessesInaccessibleMemory();
  }
  return B.CreateCall(Callee, Arguments);
}

CallInst *offload::createCheck(IRBuilderBase &B, Value *Holds, CheckKind Kind) {
  return createPlaceholder(B, Placeholder::Check,
                           {Holds, B.getInt32(unsigned(Kind))});
}

CheckKind offload::checkKind(const CallInst &Check) {
  return CheckKind(cast<ConstantInt>(Check.getArgOperand(1))->getZExtValue());
}

SmallVector<CallInst *> offload::placeholders(Function &F, Placeholder Kind) {
  SmallVector<CallInst *> Result;
  for (Instruction &I : instructions(F))
    if (placeholderKind(I) == Kind)
      Result.push_back(cast<CallInst>(&I));
  return Result;
}
