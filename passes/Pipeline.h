//===- Pipeline.h - From markers to offloaded loops -----------------------===//
//
// The passes that Plugin.cpp registers: one for the compiler and opt, and one
// for the linker. Pipeline.cpp has their stages in order.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_PIPELINE_H
#define OFFLOAD_PASSES_PIPELINE_H

#include "llvm/IR/PassManager.h"

namespace offload {

/// How far to go. All but the last leave the markers in place.
enum class Stage {
  Canonicalize, ///< Simplify functions with regions, and inline into them.
  PrintRegions,
  PrintScratch, ///< Each candidate nest, as rewritten for analysis.
  PrintModel,
  PrintPlan,
  PrintMapping,
  PrintKernels,
  All,
};

struct OffloadPass : llvm::PassInfoMixin<OffloadPass> {
  explicit OffloadPass(Stage Last, bool Optimizes = true)
      : Last(Last), Optimizes(Optimizes) {}

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

  Stage Last;
  bool Optimizes;
  /// Known only once the rest of the pipeline has been built.
  std::shared_ptr<const bool> IsForLto;
};

/// In the linker: offloads the regions that were left for it. See
/// Region/LinkTime.h.
struct OffloadLinkPass : llvm::PassInfoMixin<OffloadLinkPass> {
  /// The linker's own passes expect code that has been through Simplification.
  explicit OffloadLinkPass(llvm::FunctionPassManager Simplification)
      : Simplification(std::move(Simplification)) {}

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

  llvm::FunctionPassManager Simplification;
};

} // namespace offload

#endif // OFFLOAD_PASSES_PIPELINE_H
