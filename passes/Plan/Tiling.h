//===- Tiling.h - Tiles of the grid that share their loads ----------------===//

#ifndef OFFLOAD_PASSES_PLAN_TILING_H
#define OFFLOAD_PASSES_PLAN_TILING_H

#include "Plan/Plan.h"

namespace offload {

/// For a kernel in which neighbouring points load the same elements in a loop,
/// as in any product of matrices, or walk along rows or columns of one, or read
/// across the rows that they write. Each point still computes in its own order.
std::optional<TilePlan> planTiles(Plan &P, const KernelPlan &K);

} // namespace offload

#endif // OFFLOAD_PASSES_PLAN_TILING_H
