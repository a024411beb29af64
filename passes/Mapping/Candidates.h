//===- Candidates.h - Find the best way to run a nest in parallel ---------===//

#ifndef OFFLOAD_PASSES_MAPPING_CANDIDATES_H
#define OFFLOAD_PASSES_MAPPING_CANDIDATES_H

#include "Mapping/Plan.h"

namespace offload {

/// Fills in the schedule, kernels and privatizations of a plan.
llvm::Error chooseKernels(Plan &P);

/// Whether the goal SplitSums would find a plan.
bool canSplitSums(Model &M);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_CANDIDATES_H
