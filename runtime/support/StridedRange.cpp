//===- StridedRange.cpp - Equal runs of bytes at regular distances --------===//

#include "support/StridedRange.h"

#include <numeric>

namespace offload::rt {

bool StridedRange::normalise() {
  auto DropOuter = [this] {
    Stride[1] = 0;
    Count[1] = 1;
  };
  auto DropInner = [&] {
    Width = rowBytes();
    Stride[0] = Stride[1];
    Count[0] = Count[1];
    DropOuter();
  };
  for (size_t Level : {0, 1})
    if (Count[Level] == 1)
      Stride[Level] = 0;
  if (Stride[0] > Stride[1]) {
    std::swap(Stride[0], Stride[1]);
    std::swap(Count[0], Count[1]);
  }
  for (int Level = 0; Level < 2 && Stride[0] <= Width; ++Level)
    DropInner();
  if (Count[1] == 1)
    return true;
  if (Stride[1] % Stride[0] == 0 && Stride[1] / Stride[0] <= Count[0]) {
    Count[0] += (Count[1] - 1) * (Stride[1] / Stride[0]);
    DropOuter();
  } else if (Stride[1] < rowBytes()) {
    *this = solid(hull());
    return false;
  }
  return true;
}

bool StridedRange::overlaps(Range R) const {
  return !walk(R, [](Range) { return false; });
}

/// Whether A and B fall in different parts of every \p Period bytes.
static bool apartModulo(const StridedRange &A, const StridedRange &B,
                        uint64_t Period) {
  if (!Period)
    return false;
  auto Reach = [Period](const StridedRange &L) {
    uint64_t Bytes = L.Width;
    for (size_t Level : {0, 1})
      if (L.Stride[Level] % Period)
        Bytes += (L.Count[Level] - 1) * L.Stride[Level];
    return Bytes;
  };
  uint64_t Lead = (B.Begin % Period + Period - A.Begin % Period) % Period;
  return Reach(A) <= Lead && Lead + Reach(B) <= Period;
}

bool StridedRange::mayOverlap(const StridedRange &Other) const {
  if (!overlaps(Other.hull()) || !Other.overlaps(hull()))
    return false;
  for (uint64_t Mine : Stride)
    for (uint64_t Theirs : Other.Stride)
      if (apartModulo(*this, Other, std::gcd(Mine, Theirs)))
        return false;
  return true;
}

bool StridedRange::contains(const StridedRange &Other) const {
  if (!hull().contains(Other.hull()))
    return false;
  if (isSolid())
    return true;
  if (Stride != Other.Stride)
    return false;
  uint64_t Lead = Other.Begin - Begin;
  for (size_t Level : {1, 0}) {
    if (Count[Level] == 1)
      continue;
    if (Lead / Stride[Level] + Other.Count[Level] > Count[Level])
      return false;
    Lead %= Stride[Level];
  }
  return Lead + Other.Width <= Width;
}

std::optional<StridedRange>
StridedRange::joined(const StridedRange &Other) const {
  if (Other.Begin < Begin)
    return Other.joined(*this);
  if (Stride != Other.Stride || Count != Other.Count ||
      Other.Begin > Begin + Width)
    return std::nullopt;
  StridedRange Both = *this;
  Both.Width = std::max(Width, Other.Begin - Begin + Other.Width);
  if (!Both.normalise())
    return std::nullopt;
  return Both;
}

} // namespace offload::rt
