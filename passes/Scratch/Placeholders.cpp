//===- Placeholders.cpp - Calls that stand for what is generated later ----===//

#include "Scratch/Placeholders.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace offload;

static constexpr std::pair<Placeholder, StringLiteral> Names[] = {
    {Placeholder::Check, "offload.check"},
    {Placeholder::Stay, "offload.stay"},
    {Placeholder::Iteration, "offload.iteration"},
    {Placeholder::Require, "offload.require"},
    {Placeholder::HoistedAccess, "offload.hoisted"},
    {Placeholder::Temporary, "offload.temporary"},
    {Placeholder::Output, "offload.output"},
    {Placeholder::Result, "offload.result"}};

std::optional<Placeholder> PlaceholderCall::kindOf(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (Callee && Callee->getName().starts_with("offload."))
    for (auto [Kind, Name] : Names)
      if (Callee->getName() == Name)
        return Kind;
  return std::nullopt;
}

CallInst *PlaceholderCall::createCall(IRBuilderBase &B, Placeholder Kind,
                                      Type *Result,
                                      ArrayRef<Value *> Arguments) {
  const auto *Named =
      find_if(Names, [&](auto &Each) { return Each.first == Kind; });
  assert(Named != std::end(Names) && "a placeholder without a name");
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      Named->second, FunctionType::get(Result, /*isVarArg=*/true));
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

CheckCall *CheckCall::create(IRBuilderBase &B, Value *Holds, CheckKind Kind) {
  assert(Holds->getType()->isIntegerTy(1));
  return cast<CheckCall>(createCall(B, Placeholder::Check, B.getVoidTy(),
                                    {Holds, B.getInt32(unsigned(Kind))}));
}

StayCall *StayCall::create(IRBuilderBase &B, Value *Holds) {
  assert(Holds->getType()->isIntegerTy(1));
  return cast<StayCall>(createCall(B, Placeholder::Stay, B.getVoidTy(), Holds));
}

IterationCall *IterationCall::create(IRBuilderBase &B) {
  return cast<IterationCall>(
      createCall(B, Placeholder::Iteration, B.getInt64Ty(), {}));
}

RequireCall *RequireCall::create(IRBuilderBase &B, Value *Holds,
                                 RequireKind Kind) {
  assert(B.GetInsertBlock()->isEntryBlock() &&
         "the guard runs before the nest");
  return cast<RequireCall>(createCall(B, Placeholder::Require, B.getVoidTy(),
                                      {Holds, B.getInt32(unsigned(Kind))}));
}

StringRef RequireCall::reason() const {
  switch (kind()) {
  case RequireKind::LoopStep:
    return "loop-step";
  case RequireKind::RarePath:
    return "rare-path";
  case RequireKind::Library:
    return "replaced-function";
  case RequireKind::Apart:
    return "overlapping-arrays";
  case RequireKind::Memory:
    return "out-of-memory";
  }
  llvm_unreachable("unknown requirement");
}

HoistedAccessCall *HoistedAccessCall::create(IRBuilderBase &B, Value *Address,
                                             uint64_t Bytes, bool IsWritten,
                                             Readable When) {
  assert(B.GetInsertBlock()->isEntryBlock() &&
         "the host runs only the prologue");
  return cast<HoistedAccessCall>(
      createCall(B, Placeholder::HoistedAccess, B.getVoidTy(),
                 {Address, B.getInt64(Bytes), B.getInt1(IsWritten),
                  B.getInt32(unsigned(When))}));
}

TemporaryCall *TemporaryCall::create(IRBuilderBase &B, Value *Bytes) {
  assert(B.GetInsertBlock()->isEntryBlock() && "the size must be invariant");
  return cast<TemporaryCall>(
      createCall(B, Placeholder::Temporary, B.getPtrTy(), Bytes));
}

OutputCall *OutputCall::create(IRBuilderBase &B, Function &Helper,
                               ArrayRef<Value *> Values) {
  SmallVector<Value *> Arguments{&Helper};
  append_range(Arguments, Values);
  return cast<OutputCall>(
      createCall(B, Placeholder::Output, B.getVoidTy(), Arguments));
}

ResultCall *ResultCall::create(IRBuilderBase &B, Value *Address,
                               bool IsPromoted, Value *Stored) {
  return cast<ResultCall>(createCall(B, Placeholder::Result, B.getVoidTy(),
                                     {Address, B.getInt1(IsPromoted), Stored}));
}
