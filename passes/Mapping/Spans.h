//===- Spans.h - The memory that a unit touches ---------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_SPANS_H
#define OFFLOAD_PASSES_MAPPING_SPANS_H

#include "Mapping/Plan.h"

namespace offload {

/// Fills in Plan::Spans, Plan::MustNest and Plan::MayEqual.
void planSpans(Plan &P);

/// Fills in Kernel::Slice, for the kernels that can be split among devices.
void planSlices(Plan &P);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_SPANS_H
