//===- Pipelining.h - Loads that do not wait behind stores ----------------===//
//
// A GPU thread stalls at the first use of a load, so in
//
//   for (j) p[j] = run = a[j] + f(run);
//
// each iteration waits for memory. Unrolled, and with its loads first, the loop
// waits once for several iterations.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TARGET_PIPELINING_H
#define OFFLOAD_PASSES_TARGET_PIPELINING_H

#include "llvm/IR/PassManager.h"

namespace offload {

/// Before the optimiser: asks it to unroll short serial loops that store.
void requestUnrolling(llvm::Function &F);

/// After it: moves the loads of those loops above the stores that they cannot
/// alias.
void hoistLoads(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

} // namespace offload

#endif // OFFLOAD_PASSES_TARGET_PIPELINING_H
