//===- Tiling.h - Several points of the grid for each thread --------------===//

#ifndef OFFLOAD_PASSES_PLAN_TILING_H
#define OFFLOAD_PASSES_PLAN_TILING_H

#include "Plan/Plan.h"

namespace offload {

/// Sets KernelPlan::Tile where neighbouring points load the same elements in a
/// loop, as in any product of matrices. A thread then runs that loop once for a
/// block of points, and each load serves a row or column of the block.
void planTile(Plan &P, KernelPlan &K);

} // namespace offload

#endif // OFFLOAD_PASSES_PLAN_TILING_H
