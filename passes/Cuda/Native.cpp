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
    if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
      Swap->setSyncScopeID(Device);
    auto *Update = dyn_cast<AtomicRMWInst>(&I);
    if (!Update)
      continue;
    Update->setSyncScopeID(Device);
    // clang's builtins for atomicInc and atomicDec ask for more.
    if (Update->getOperation() >= AtomicRMWInst::UIncWrap)
      Update->setOrdering(AtomicOrdering::Monotonic);
  }
}

/// The back end cannot invert a branch, so it ends most loops with two:
///
///   @%p bra done;  bra.uni loop;  done:     becomes     @!%p bra loop;  done:
static std::string mergeBranches(StringRef Ptx) {
  SmallVector<StringRef, 0> Lines;
  Ptx.split(Lines, '\n');
  std::string Merged;
  for (size_t N = 0; N < Lines.size(); ++N) {
    auto [Guard, Next] = Lines[N].split(" bra \t");
    StringRef Far = N + 2 < Lines.size() ? Lines[N + 1] : "";
    if (Guard.consume_front("\t@%") && Next.consume_back(";") &&
        Far.consume_front("\tbra.uni \t") &&
        Lines[N + 2].split(':').first == Next) {
      Merged += ("\t@!%" + Guard + " bra \t" + Far).str();
      ++N;
    } else {
      Merged += Lines[N];
    }
    Merged += '\n';
  }
  return Merged;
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
  Expected<std::string> Ptx =
      generateCode(M, **Machine, CodeGenFileType::AssemblyFile);
  if (!Ptx)
    return Ptx.takeError();
  Result.Ptx = mergeBranches(*Ptx);
  return Error::success();
}
