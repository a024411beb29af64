//===- Extent.h - The bytes of one array, for the overlap test ------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_EXTENT_H
#define OFFLOAD_RUNTIME_LAUNCH_EXTENT_H

#include "abi/Abi.h"
#include "support/StridedRange.h"

namespace offload::rt {

/// A span at a base address.
struct PlacedSpan {
  StridedRange Runs; ///< Has no width if the span is empty.
  /// False if Runs had to include other bytes, or to leave out those beyond the
  /// ends of the address space.
  bool Faithful = true;
};

PlacedSpan place(const abi::Span &Span, Address Base);

struct Extent {
  RangeSet Solid;
  std::vector<StridedRange> Strided;

  Range hull() const;
  /// False only if no byte is in both.
  bool mayOverlap(const Extent &Other) const;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_EXTENT_H
