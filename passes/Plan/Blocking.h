//===- Blocking.h - Several consecutive points for each thread ------------===//

#ifndef OFFLOAD_PASSES_PLAN_BLOCKING_H
#define OFFLOAD_PASSES_PLAN_BLOCKING_H

#include "Plan/Plan.h"

namespace offload {

/// For short kernels without loops, which only memory's bandwidth limits.
std::optional<BlockPlan> planBlocks(Plan &P, const KernelPlan &K);

} // namespace offload

#endif // OFFLOAD_PASSES_PLAN_BLOCKING_H
