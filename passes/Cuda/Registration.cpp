//===- Registration.cpp - The host's side of a .cu file -------------------===//
//
// A plugin of its own. clang writes calls of NVIDIA's private functions, which
// register a file's "fat binary" and pass on a launch's configuration. This
// replaces them with calls of Offload's runtime.
//
// The file that clang takes for the fat binary is a bundle (abi/CudaBundle.h).
// With relocatable device code it is bitcode, which goes into a section, and
// the bundle is made when the program is linked.
//
//===----------------------------------------------------------------------===//

#include "Cuda/Relocatable.h"
#include "Support/Compat.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace offload;

/// Before the program's own constructors, which may launch kernels.
static constexpr int Priority = 101;

static Constant *bundleFor(GlobalVariable &Binary) {
  Module &M = *Binary.getParent();
  StringRef Bytes =
      cast<ConstantDataArray>(Binary.getInitializer())->getRawDataValues();
  if (!Bytes.starts_with("BC")) {
    Binary.setSection("");
    return &Binary;
  }
  // Bitcode is made of 32-bit words, and clang may have added a NUL.
  uint64_t Size = alignDown(Bytes.size(), 4);
  std::string Record(reinterpret_cast<char *>(&Size), sizeof Size);
  Record += Bytes.take_front(Size);
  Record.resize(alignTo(Record.size(), sizeof Size));
  Constant *Data = ConstantDataArray::getString(M.getContext(), Record, false);
  auto *Kept = new GlobalVariable(M, Data->getType(), /*isConstant=*/true,
                                  GlobalValue::InternalLinkage, Data,
                                  "offload.cuda.bitcode");
  Kept->setSection(cuda::BitcodeSection);
  Kept->setAlignment(Align(sizeof Size));
  appendToUsed(M, Kept);
  auto *Linked =
      new GlobalVariable(M, Type::getInt8Ty(M.getContext()),
                         /*isConstant=*/true, GlobalValue::ExternalWeakLinkage,
                         nullptr, "__offload_cuda_linked_bundle");
  Linked->setVisibility(GlobalValue::HiddenVisibility);
  return Linked;
}

static Function *createHook(Module &M, IRBuilder<> &B, StringRef Name) {
  Function *F = Function::Create(FunctionType::get(B.getVoidTy(), false),
                                 GlobalValue::InternalLinkage, Name, M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  B.SetInsertPoint(B.CreateRetVoid());
  return F;
}

static void registerSymbols(Module &M, Function &Theirs, Constant *Bundle) {
  IRBuilder<> B(M.getContext());
  Type *Void = B.getVoidTy(), *Pointer = B.getPtrTy();
  FunctionCallee Add = M.getOrInsertFunction("__offload_cuda_register", Void,
                                             Pointer, Pointer, Pointer);
  FunctionCallee Remove =
      M.getOrInsertFunction("__offload_cuda_unregister", Void, Pointer);
  appendToGlobalCtors(M, createHook(M, B, "offload.cuda.register"), Priority);
  // For kernels and variables alike: a handle, the host's address, the name.
  for (Instruction &I : Theirs.getEntryBlock())
    if (auto *Call = dyn_cast<CallInst>(&I))
      B.CreateCall(Add,
                   {Bundle, Call->getArgOperand(1), Call->getArgOperand(2)});
  appendToGlobalDtors(M, createHook(M, B, "offload.cuda.unregister"), Priority);
  B.CreateCall(Remove, Bundle);
}

/// Takes \p F off the module's list of constructors.
static void dropConstructor(Module &M, Function *F) {
  GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors");
  if (!F || !List)
    return;
  auto *Entries = cast<ConstantArray>(List->getInitializer());
  List->eraseFromParent();
  for (Value *Entry : Entries->operands()) {
    auto *Fields = cast<ConstantStruct>(Entry);
    if (Fields->getOperand(1) != F)
      appendToGlobalCtors(
          M, cast<Function>(Fields->getOperand(1)),
          cast<ConstantInt>(Fields->getOperand(0))->getSExtValue(),
          Fields->getOperand(2));
  }
}

/// Erases what clang wrote for NVIDIA's runtime, once nothing refers to it.
static void eraseUnused(Module &M, GlobalVariable *Binary) {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (GlobalValue *G : to_vector(make_pointer_range(M.global_values()))) {
      StringRef Name = G->getName();
      bool IsTheirs =
          G == Binary || Name.starts_with("__cuda_module_") ||
          Name.starts_with("__cudaRegister") ||
          Name.starts_with("__cudaUnregister") ||
          Name.starts_with("__fatbinwrap") ||
          is_contained({"__cuda_register_globals", "__cuda_fatbin_wrapper",
                        "__cuda_gpubin_handle"},
                       Name);
      G->removeDeadConstantUsers();
      if (!IsTheirs || !G->use_empty())
        continue;
      Binary = G == Binary ? nullptr : Binary;
      G->eraseFromParent();
      Changed = true;
    }
}

namespace {

struct RegistrationPass : PassInfoMixin<RegistrationPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (Function *F = M.getFunction("__cudaPushCallConfiguration"))
      F->setName("__offload_cuda_push_configuration");
    if (Function *F = M.getFunction("__cudaPopCallConfiguration"))
      F->setName("__offload_cuda_pop_configuration");
    GlobalVariable *Wrapper = M.getNamedGlobal("__cuda_fatbin_wrapper");
    if (!Wrapper)
      return PreservedAnalyses::none();
    auto *Binary =
        cast<GlobalVariable>(Wrapper->getInitializer()->getOperand(2));
    Constant *Bundle = bundleFor(*Binary);
    dropConstructor(M, M.getFunction("__cuda_module_ctor"));
    if (Function *Theirs = M.getFunction("__cuda_register_globals"))
      registerSymbols(M, *Theirs, Bundle);
    eraseUnused(M, Binary);
    return PreservedAnalyses::none();
  }
};

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  PassPluginLibraryInfo Info{};
  Info.APIVersion = LLVM_PLUGIN_API_VERSION;
  Info.PluginName = "offload-cuda";
  Info.PluginVersion = OFFLOAD_VERSION;
  Info.RegisterPassBuilderCallbacks = [](PassBuilder &Builder) {
    Builder.registerPipelineStartEPCallback(
        [](ModulePassManager &Passes, OptimizationLevel) {
          Passes.addPass(RegistrationPass());
        });
  };
  return Info;
}
