//===- Explain.h - Put a plan into the user's terms -----------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_EXPLAIN_H
#define OFFLOAD_PASSES_CODEGEN_HOST_EXPLAIN_H

#include "Mapping/Plan.h"
#include "Support/Remarks.h"

namespace offload {

/// Gives the loop, and each loop inside it, its remark.
void explainPlan(const Plan &P, const llvm::Loop &Original,
                 const Remarks &Tell);

/// Whether the nest's outermost loop runs in parallel, and does not only drive
/// launches.
bool runsInParallel(const Plan &P);

/// What the plans for Goal::Gpu, Goal::Threads and Goal::Fusion add.
std::string explainVersion(const Plan &P);
std::string explainSort();
std::string explainFusion(const Plan &P);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_EXPLAIN_H
