//===- RangeChecks.h - Take range checks out of inner loops ---------------===//
//
// A kernel compares each address that depends on data with its array's window:
//
//   for (k = start[i]; k < start[i + 1]; ++k)
//     check(&a[k]), check(&col[k]), check(&x[col[k]]), sum += a[k] * x[col[k]];
//
// The first two addresses move by a constant step, so they are inside at every
// iteration if they are at the first and the last. Then a copy of the loop runs
// without those checks. Otherwise the loop runs as it is, and notes the miss.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TARGET_RANGECHECKS_H
#define OFFLOAD_PASSES_TARGET_RANGECHECKS_H

#include "llvm/IR/PassManager.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace offload {

/// Runs late in LLVM's own pipeline, once addresses are plain recurrences.
struct HoistRangeChecksPass : llvm::PassInfoMixin<HoistRangeChecksPass> {
  /// It changes only the functions that have this attribute.
  static constexpr llvm::StringLiteral Wanted = "offload-range-checks";

  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

/// For PassBuilder's extension point before the vectoriser.
void addRangeCheckHoisting(llvm::FunctionPassManager &Passes,
                           llvm::OptimizationLevel Level);

} // namespace offload

#endif // OFFLOAD_PASSES_TARGET_RANGECHECKS_H
