//===- Choose.h - Find the best way to run a nest in parallel -------------===//

#ifndef OFFLOAD_PASSES_PLAN_CHOOSE_H
#define OFFLOAD_PASSES_PLAN_CHOOSE_H

#include "Plan/Plan.h"

namespace offload {

/// Fills in the statements, kernels and sharing of a plan.
llvm::Error chooseKernels(Plan &P, Plan::Goal Aim);

/// Whether the goal SplitSums would find a plan.
bool canSplitSums(Model &M);

} // namespace offload

#endif // OFFLOAD_PASSES_PLAN_CHOOSE_H
