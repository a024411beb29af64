//===- Cost.h - What a variant costs --------------------------------------===//
//
// The estimates only have to rank the variants of one kernel. They count what
// one thread does in the deepest loop, and what it does outside that; see
// abi/Cost.h for how the runtime uses them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_COST_H
#define OFFLOAD_PASSES_MAPPING_COST_H

#include "Mapping/Plan.h"

namespace offload {

/// Fills in the Issue and Latency of the variant's shape.
void estimateCost(const Plan &P, const Kernel &K, const TargetInfo &Target,
                  Variant &V);

/// Whether there are sizes at which the variant beats all that the kernel has.
bool canWin(const Variant &V, const Kernel &K, const TargetInfo &Target);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_COST_H
