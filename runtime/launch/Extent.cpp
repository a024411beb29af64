//===- Extent.cpp - The bytes of one array, for the overlap test ----------===//

#include "launch/Extent.h"

#include "support/HostMemory.h"

namespace offload::rt {

PlacedSpan place(const abi::Span &Span, Address Base) {
  if (Span.Width <= 0 || Span.Count[0] <= 0 || Span.Count[1] <= 0)
    return {};
  __extension__ using Wide = __int128;
  // A base of zero stands for offsets that are addresses.
  Wide Begin = Wide(Base) + Span.Offset, End = Begin + Span.Width;
  StridedRange Runs;
  Runs.Width = Span.Width;
  for (size_t Level : {0, 1}) {
    Wide Stride = Span.Stride[Level];
    Wide Reach =
        std::min((Stride < 0 ? -Stride : Stride) * (Span.Count[Level] - 1),
                 Wide(1) << 100);
    Stride < 0 ? Begin -= Reach : End += Reach;
    Runs.Stride[Level] = Stride < 0 ? -Stride : Stride;
    Runs.Count[Level] = Span.Count[Level];
  }
  if (Begin < 0 || End > AddressLimit) {
    auto Clamp = [](Wide A) {
      return Address(std::clamp<Wide>(A, 0, AddressLimit));
    };
    // Never empty, so that whoever needs it to be readable finds out.
    Range Rest{Clamp(Begin), Clamp(End)};
    return {StridedRange::solid(Rest.empty() ? Range{0, 1} : Rest), false};
  }
  Runs.Begin = Begin;
  bool Faithful = Runs.normalise();
  return {Runs, Faithful};
}

Range Extent::hull() const {
  Range Hull = Solid.hull();
  for (const StridedRange &Runs : Strided)
    Hull = Hull.hull(Runs.hull());
  return Hull;
}

static bool meets(const std::vector<StridedRange> &Strided,
                  const RangeSet &Solid) {
  for (const StridedRange &Runs : Strided)
    for (Range R : Solid &Runs.hull())
      if (Runs.overlaps(R))
        return true;
  return false;
}

bool Extent::mayOverlap(const Extent &Other) const {
  if (Solid.overlaps(Other.Solid) || meets(Strided, Other.Solid) ||
      meets(Other.Strided, Solid))
    return true;
  for (const StridedRange &Mine : Strided)
    for (const StridedRange &Theirs : Other.Strided)
      if (Mine.mayOverlap(Theirs))
        return true;
  return false;
}

} // namespace offload::rt
