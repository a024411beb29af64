//===- Parameters.h - The invariants that a kernel takes ------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_PARAMETERS_H
#define OFFLOAD_PASSES_MAPPING_PARAMETERS_H

#include "Mapping/Plan.h"

namespace offload {

/// Splits an invariant into another and a constant that is added to it. The
/// offsets of `a[n][0]` to `a[n][99]` then take one argument.
std::pair<llvm::Value *, uint64_t> splitConstant(llvm::Value *Invariant);

/// Fills in Kernel::Parameters and Kernel::Arrays, for its variants so far.
void collectParameters(const Plan &P, Kernel &K);

/// Whether every device can pass the kernel its arguments.
bool fitsArguments(const Plan &P, const Kernel &K);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_PARAMETERS_H
