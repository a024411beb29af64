//===- Variants.h - Map each kernel for each target -----------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_VARIANTS_H
#define OFFLOAD_PASSES_MAPPING_VARIANTS_H

#include "Mapping/Plan.h"

namespace offload {

/// Fills in Kernel::Variants. The first for each target works at any size and
/// on any device. The others are there only if they win at some size.
void mapVariants(const Plan &P, Kernel &K);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_VARIANTS_H
