//===- Native.cpp - CUDA kernels as PTX -----------------------------------===//

#include "Cuda/DeviceCode.h"
#include "Target/Backend.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace offload;
using namespace offload::cuda;

/// CUDA's atomics are relaxed, and ordered only within the device.
static void relaxAtomics(Function &F) {
  SyncScope::ID Device = F.getContext().getOrInsertSyncScopeID("device");
  for (Instruction &I : instructions(F)) {
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
        Update && Update->getOperation() >= AtomicRMWInst::UIncWrap)
      Update->setOrdering(AtomicOrdering::Monotonic);
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
      setAtomicSyncScopeID(&I, Device);
  }
}

Error cuda::compileNative(Module &M, const DeviceOptions &Opts,
                          BundleInfo &Result) {
  // Products and sums are fused where clang has marked them.
  auto Machine = selectTarget(M, "nvptx64-nvidia-cuda", Opts.Processor,
                              Opts.PtxVersion, TargetOptions());
  if (!Machine)
    return Machine.takeError();
  if (Error E = Opts.Libdevice.empty() ? linkLibrary(M, Opts)
                                       : linkLibdevice(M, Opts))
    return E;
  for (const VariableInfo &V : Result.Variables)
    M.getNamedGlobal(V.Entry)->setLinkage(GlobalValue::ExternalLinkage);
  for (Function &F : M) {
    if (F.isDeclaration() && F.getName().starts_with("__nv_") && !F.use_empty())
      return createStringError(placeOf(*cast<Instruction>(F.user_back())) +
                               ": error: '" + sourceName(F) +
                               "' needs libdevice.10.bc from the CUDA toolkit");
    if (!F.isDeclaration() && !isKernel(F))
      F.setLinkage(GlobalValue::InternalLinkage);
    F.removeFnAttr("target-cpu");
    F.removeFnAttr("target-features");
    relaxAtomics(F);
  }
  StripDebugInfo(M);
  runPasses(M, "default<O3>", Machine->get());
  return generateCode(M, **Machine, CodeGenFileType::AssemblyFile)
      .moveInto(Result.Ptx);
}
