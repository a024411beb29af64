//===- Alternatives.h - Which nests deserve a second plan -----------------===//
//
// A nest's plan serves every device. A few shapes have a much better one for a
// GPU or for host threads, which is compiled too, and is tried first.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_ALTERNATIVES_H
#define OFFLOAD_PASSES_MAPPING_ALTERNATIVES_H

#include "Mapping/Plan.h"
#include "Support/Refusal.h"

namespace offload {

/// Whether a GPU may do better with the nest than with what has been planned,
/// and the nest is small enough to compile twice. If it has no plan, Why is the
/// reason.
bool wantsGpuVersion(const llvm::Loop &L, const Plan *Planned, Reason Why);

/// Whether the plan passes over a plain grid many times, with little to do at
/// each point.
bool wantsTimeTiles(const Plan &Planned);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_ALTERNATIVES_H
