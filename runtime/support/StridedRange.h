//===- StridedRange.h - Equal runs of bytes at regular distances ----------===//
//
// A field in an array of structs, or the interior of a grid, has too many runs
// to list them, so it is kept in this form until bytes move.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_STRIDEDRANGE_H
#define OFFLOAD_RUNTIME_SUPPORT_STRIDEDRANGE_H

#include "support/RangeSet.h"

#include <array>
#include <optional>

namespace offload::rt {

/// Run (J, I) is the Width bytes at Begin + J * Stride[1] + I * Stride[0]. The
/// runs are in address order and apart. A level that is not used has a count of
/// one and a stride of zero, and level 1 is used only if level 0 is.
struct StridedRange {
  Address Begin = 0;
  uint64_t Width = 0;
  std::array<uint64_t, 2> Stride = {0, 0};
  std::array<uint64_t, 2> Count = {1, 1};

  static StridedRange solid(Range R) { return {R.Begin, R.size()}; }

  /// Restores the rules above, given any strides and positive counts. If the
  /// runs interleave so that it cannot, becomes their hull and returns false.
  bool normalise();

  bool isSolid() const { return Count[0] == 1; }
  uint64_t runs() const { return Count[0] * Count[1]; }
  /// From the first to the last byte of the runs that share one J.
  uint64_t rowBytes() const { return (Count[0] - 1) * Stride[0] + Width; }
  Range hull() const {
    return {Begin, Begin + (Count[1] - 1) * Stride[1] + rowBytes()};
  }

  bool overlaps(Range R) const;
  /// False only if no byte is in both.
  bool mayOverlap(const StridedRange &Other) const;
  /// True only if every byte of \p Other is in this.
  bool contains(const StridedRange &Other) const;
  /// The union, if the two differ only in that their runs lie side by side.
  std::optional<StridedRange> joined(const StridedRange &Other) const;

  /// Calls Visit with each part of a run in \p Within, until it returns false.
  template <typename Visitor> bool walk(Range Within, Visitor Visit) const {
    Within = Within & hull();
    if (Within.empty())
      return true;
    uint64_t Skipped = Within.Begin - Begin;
    uint64_t J = Count[1] > 1 ? Skipped / Stride[1] : 0;
    uint64_t I = Count[0] > 1 ? (Skipped - J * Stride[1]) / Stride[0] : 0;
    for (; J < Count[1]; ++J, I = 0)
      for (Address At = Begin + J * Stride[1] + I * Stride[0]; I < Count[0];
           ++I, At += Stride[0]) {
        if (At >= Within.End)
          return true;
        Range Part = Range{At, At + Width} & Within;
        if (!Part.empty() && !Visit(Part))
          return false;
      }
    return true;
  }

  template <typename Visitor> void forEach(Range Within, Visitor Visit) const {
    walk(Within, [&](Range Part) {
      Visit(Part);
      return true;
    });
  }
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_STRIDEDRANGE_H
