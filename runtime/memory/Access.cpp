//===- Access.cpp - What a launch does to one stretch of memory -----------===//

#include "memory/Access.h"

namespace offload::rt {

RangeSet coverOf(const StridedRange &Runs) {
  if (Runs.Count[1] == 1 || Runs.Stride[1] - Runs.rowBytes() <= NearGap)
    return Runs.hull();
  RangeSet Rows;
  for (uint64_t J = 0; J < Runs.Count[1]; ++J)
    Rows.add(Range::sized(Runs.Begin + J * Runs.Stride[1], Runs.rowBytes()));
  return Rows;
}

Access Access::reading(Range R) {
  Access A;
  A.Hull = R;
  A.Touched = A.Needed = A.Readable = R;
  return A;
}

Access Access::storing(Range R) {
  Access A;
  A.Hull = R;
  A.Touched = A.Written = A.Stored = R;
  return A;
}

Access Access::withoutStoredRuns() const {
  Access A = *this;
  for (const StridedRange &Runs : StoredRuns)
    A.MaybeStored.add(coverOf(Runs) - Stored);
  A.Needed.add(A.MaybeStored);
  A.StoredRuns.clear();
  return A;
}

} // namespace offload::rt
