//===- Backend.cpp - What the PTX and SPIR-V targets share ----------------===//

#include "Target/Backend.h"
#include "Support/Compat.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/LegacyPassManager.h"

using namespace llvm;
using namespace offload;

Expected<std::unique_ptr<TargetMachine>>
offload::selectTarget(Module &M, StringRef Triple, StringRef Processor,
                      StringRef Features, const TargetOptions &Options) {
  // The user asked for remarks about their code, not about ours.
  M.getContext().setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  M.getContext().setLLVMRemarkStreamer(nullptr);
  TripleName Name(Triple.str());
  std::string Problem;
  const Target *Found = TargetRegistry::lookupTarget(Name, Problem);
  if (!Found)
    return createStringError("this LLVM was built without " + Triple);
  std::unique_ptr<TargetMachine> Machine(Found->createTargetMachine(
      Name, Processor, Features, Options, std::nullopt));
  M.setTargetTriple(Name);
  M.setDataLayout(Machine->createDataLayout());
  return Machine;
}

Expected<std::string> offload::generateCode(Module &M, TargetMachine &Machine,
                                            CodeGenFileType Kind) {
  SmallString<0> Code;
  raw_svector_ostream Stream(Code);
  legacy::PassManager Passes;
  if (Machine.addPassesToEmitFile(Passes, Stream, nullptr, Kind))
    return createStringError("the back end cannot write this format");
  Passes.run(M);
  if (M.getContext().getDiagHandlerPtr()->HasErrors)
    return createStringError("the back end reported an error");
  return Code.str().str();
}

void offload::replaceCalls(
    Module &M, function_ref<Value *(IRBuilder<> &, CallInst &)> Lower) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Call = dyn_cast<CallInst>(&I);
      IRBuilder<> B(&I);
      if (Value *Result = Call ? Lower(B, *Call) : nullptr) {
        Call->replaceAllUsesWith(Result);
        Call->eraseFromParent();
      }
    }
  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && F.use_empty())
      F.eraseFromParent();
}

CallInst *offload::callPure(IRBuilder<> &B, const Twine &Name, Type *Result,
                            ArrayRef<Value *> Arguments) {
  SmallVector<Type *, 3> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  CallInst *Call =
      B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
                       Name.str(), FunctionType::get(Result, Types, false)),
                   Arguments);
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}
