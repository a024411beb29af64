//===- DeviceCode.cpp - What the stages share -----------------------------===//

#include "Cuda/DeviceCode.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace offload;

void cuda::runPasses(Module &M, StringRef Pipeline, TargetMachine *Machine) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = Tuning.SLPVectorization = false;
  PassBuilder Builder(Machine, Tuning);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraph);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraph, Modules);
  ModulePassManager Passes;
  cantFail(Builder.parsePassPipeline(Passes, Pipeline));
  Passes.run(M, Modules);
}

Error cuda::linkLibrary(Module &M, const DeviceOptions &Opts) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> Library =
      getLazyIRFileModule(Opts.Library, Problem, M.getContext());
  if (!Library)
    return createStringError("cannot read " + Opts.Library + ": " +
                             Problem.getMessage());
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded))
    return createStringError("cannot link " + Opts.Library);
  return Error::success();
}

CallInst *cuda::callFunction(IRBuilder<> &B, const Twine &Name, Type *Result,
                             ArrayRef<Value *> Arguments) {
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  return B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
                          Name.str(), FunctionType::get(Result, Types, false)),
                      Arguments);
}

bool cuda::isKernel(const Function &F) {
  return F.getCallingConv() == CallingConv::PTX_Kernel && !F.isDeclaration();
}

static bool isOurHeader(StringRef File) {
  return File.contains("include/offload-cuda/") ||
         File.contains("/__clang_cuda");
}

std::string cuda::placeOf(const Instruction &I) {
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
    if (At->getLine() && !isOurHeader(At->getFilename()))
      return (At->getFilename() + ":" + Twine(At->getLine())).str();
  // Outside a kernel, this is a function of the headers or of the library.
  const Function &F = *I.getFunction();
  const DISubprogram *Own = F.getSubprogram();
  if (Own && !isOurHeader(Own->getFilename()))
    return (Own->getFilename() + ":" + Twine(Own->getLine())).str();
  for (const User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getFunction() != &F)
      return placeOf(*Call);
  return F.getParent()->getSourceFileName();
}

std::string cuda::sourceName(const GlobalValue &F) {
  // With -rdc, clang adds a suffix to the names of static symbols.
  StringRef Name =
      F.getName().split("__static__").first.split("__intern__").first;
  if (Name.consume_front("__nv_"))
    return Name.str();
  std::string Mangled = Name.str();
  ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Mangled.c_str()) || !Parts.isFunction())
    return demangle(Mangled);
  std::unique_ptr<char, void (*)(void *)> Text(
      Parts.getFunctionName(nullptr, nullptr), std::free);
  return Text.get();
}
