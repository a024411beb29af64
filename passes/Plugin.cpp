//===- Plugin.cpp - What clang and opt load -------------------------------===//

#include "Pipeline.h"
#include "Support/Compat.h"
#include "Target/RangeChecks.h"
#include "Target/Worker.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace offload;

static bool addNamedPass(StringRef Name, ModulePassManager &Passes,
                         ArrayRef<PassBuilder::PipelineElement>) {
  auto Last = StringSwitch<std::optional<Stage>>(Name)
                  .Case("offload", Stage::All)
                  .Case("offload-canonicalize", Stage::Canonicalize)
                  .Case("print<offload-regions>", Stage::PrintRegions)
                  .Case("print<offload-scratch>", Stage::PrintScratch)
                  .Case("print<offload-model>", Stage::PrintModel)
                  .Case("print<offload-plan>", Stage::PrintPlan)
                  .Case("print<offload-mapping>", Stage::PrintMapping)
                  .Case("print<offload-kernels>", Stage::PrintKernels)
                  .Default(std::nullopt);
  if (Last)
    Passes.addPass(OffloadPass(*Last));
  return Last.has_value();
}

static bool addNamedFunctionPass(StringRef Name, FunctionPassManager &Passes,
                                 ArrayRef<PassBuilder::PipelineElement>) {
  if (Name != "offload-range-checks")
    return false;
  Passes.addPass(HoistRangeChecksPass());
  return true;
}

/// What offload-codegen calls.
extern "C" __attribute__((visibility("default"))) void offloadServeJobs() {
  serveJobs();
}

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  PassPluginLibraryInfo Info{};
  Info.APIVersion = LLVM_PLUGIN_API_VERSION;
  Info.PluginName = "offload";
  Info.PluginVersion = OFFLOAD_VERSION;
  Info.RegisterPassBuilderCallbacks = [](PassBuilder &Builder) {
    Builder.registerPipelineParsingCallback(addNamedPass);
    Builder.registerPipelineParsingCallback(addNamedFunctionPass);
    auto IsForLto = std::make_shared<bool>();
    // Before the optimiser can unroll, vectorise or carry loads in registers.
    Builder.registerPipelineStartEPCallback(
        [IsForLto](ModulePassManager &Passes, OptimizationLevel Level) {
          OffloadPass Pass(Stage::All, Level != OptimizationLevel::O0);
          Pass.IsForLto = IsForLto;
          Passes.addPass(std::move(Pass));
        });
    // LLVM 19 gives no phase.
    Builder.registerPipelineEarlySimplificationEPCallback(
        [IsForLto](ModulePassManager &, OptimizationLevel, auto... Phase) {
          *IsForLto = ((Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
                        Phase == ThinOrFullLTOPhase::FullLTOPreLink) ||
                       ...);
        });
    Builder.registerVectorizerStartEPCallback(addRangeCheckHoisting);
    Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
        [&Builder](ModulePassManager &Passes, OptimizationLevel Level) {
          Passes.addPass(OffloadLinkPass(
              Level == OptimizationLevel::O0
                  ? FunctionPassManager()
                  : Builder.buildFunctionSimplificationPipeline(
                        Level, ThinOrFullLTOPhase::FullLTOPostLink)));
        });
  };
  return Info;
}
