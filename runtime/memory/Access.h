//===- Access.h - What a launch does to one stretch of memory -------------===//
//
// The host addresses that a unit reads and writes, in the forms that a device
// cache needs to load and commit them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_ACCESS_H
#define OFFLOAD_RUNTIME_MEMORY_ACCESS_H

#include "support/Arithmetic.h"
#include "support/StridedRange.h"

namespace offload::rt {

/// Across a gap up to this size, one copy costs less than two.
constexpr uint64_t NearGap = 32 * KiB;

/// A few ranges that hold every run of \p Runs.
RangeSet coverOf(const StridedRange &Runs);

/// The accesses of the arrays that share one device buffer.
struct Access {
  uint64_t Arrays = 0; ///< Bit I: array I is one of them.
  /// Stands for the first of them in its unit, whatever its base. May be null.
  const void *Owner = nullptr;
  Range Hull;       ///< What the buffer must span.
  RangeSet Touched; ///< Covers every access.
  RangeSet Written; ///< Covers every store.

  /// What must be current on the device first.
  RangeSet Needed;
  std::vector<StridedRange> NeededRuns;
  /// What is known to be readable, and may be copied without care.
  RangeSet Readable;

  /// Bytes that are certainly stored to, and bytes that may be.
  RangeSet Stored;
  std::vector<StridedRange> StoredRuns;
  RangeSet MaybeStored;

  /// Kernels may store where the serial code would not.
  bool StraysFromSerial = false;

  static Access reading(Range R);
  static Access storing(Range R);

  /// The same, with StoredRuns demoted to MaybeStored.
  Access withoutStoredRuns() const;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_ACCESS_H
