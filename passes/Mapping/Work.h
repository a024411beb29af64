//===- Work.h - How much work a nest is -----------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_WORK_H
#define OFFLOAD_PASSES_MAPPING_WORK_H

#include "Mapping/Plan.h"

namespace offload {

/// Roughly, what the instruction costs a processor, where an addition is one.
unsigned costOf(const llvm::Instruction &I);

/// Fills in Plan::Costs, Plan::Sizes and Plan::LastCount, and Kernel::IsUneven.
void estimateWork(Plan &P);

/// Whether the accesses that kernels test or stamp are a small part of the
/// work.
bool checksLightly(const Plan &P);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_WORK_H
