//===- Parameters.h - The invariants that a kernel takes ------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_PARAMETERS_H
#define OFFLOAD_PASSES_MAPPING_PARAMETERS_H

#include "Mapping/Plan.h"

namespace offload {

/// Fills in Kernel::Parameters and Kernel::Arrays, for its variants so far.
void collectParameters(const Plan &P, Kernel &K);

/// Whether every device can pass the kernel its arguments.
bool fitsArguments(const Plan &P, const Kernel &K);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_PARAMETERS_H
